//! Lays points along a space-filling curve, by recursive halving between two far-apart points.

use crate::Result;
use crate::kernels::points::Query;
use crate::runtime::Context;
use crate::space::Lookup;

/// How much a point's rank shifts its keys, relative to the size of its cell. That is too little
/// to bend the curve, but far above rounding, so exact ties fall the same way in every copy. It is
/// π/400, which makes a new tie with a lattice's distances unlikely.
const TIE_BIAS: f64 = 0.007_853_981_6;

struct Halver<'a> {
    lookup: &'a dyn Lookup,
    /// Where the curve has got to. The next cell starts on the side nearest to it.
    last: u32,
    near: Vec<f64>,
    far: Vec<f64>,
    upper: Vec<u32>,
}

/// Reorders `points` so that every run is compact. Their present order breaks ties.
pub fn curve(lookup: &dyn Lookup, points: &mut [u32], context: &Context) -> Result<()> {
    let (near, far, upper) =
        (vec![0.0; points.len()], vec![0.0; points.len()], vec![0; points.len()]);
    Halver { lookup, last: points[0], near, far, upper }.arrange(points, context)
}

impl Halver<'_> {
    fn arrange(&mut self, cell: &mut [u32], context: &Context) -> Result<()> {
        if cell.len() == 1 {
            self.last = cell[0];
            return Ok(());
        }
        if cell.len() >= 256 {
            context.check()?;
        }
        let half = cell.len() / 2;
        self.halve(cell, half);
        let (lower, upper) = cell.split_at_mut(half);
        self.arrange(lower, context)?;
        self.arrange(upper, context)
    }

    /// Moves to the front the `half` points on the near side. Both sides keep their order.
    fn halve(&mut self, cell: &mut [u32], half: usize) {
        let (near, far) = (&mut self.near[..cell.len()], &mut self.far[..cell.len()]);
        let step = TIE_BIAS / cell.len() as f64;
        let farthest = |from: u32, distances: &mut [f64]| {
            self.lookup.answer(Query::From(from, cell), distances);
            let (mut winner, mut top, mut bias) = (0, 0.0, 1.0);
            for (rank, distance) in distances.iter().enumerate() {
                if distance * bias > top {
                    (winner, top) = (rank, distance * bias);
                }
                bias += step;
            }
            (cell[winner], top)
        };
        let (far_pole, _) = farthest(self.last, far);
        if cell.len() == 2 {
            // Half of all cells are pairs, whose other pole needs no search.
            if cell[0] == far_pole {
                cell.swap(0, 1);
            }
            return;
        }
        let (near_pole, span) = farthest(far_pole, far);
        self.lookup.answer(Query::From(near_pole, cell), near);

        for (rank, (near, far)) in (0..).zip(near.iter_mut().zip(far.iter_mut())) {
            *near += span * step * f64::from(rank) - *far;
            *far = *near;
        }
        let (below, &mut median, _) = far.select_nth_unstable_by(half, f64::total_cmp);
        let mut ties_wanted = below.iter().filter(|&&key| key == median).count();
        let (mut lower_len, mut upper_len) = (0, 0);
        for (index, &key) in near.iter().enumerate() {
            let is_wanted_tie = (key == median) & (ties_wanted > 0);
            ties_wanted -= usize::from(is_wanted_tie);
            let is_lower = (key < median) | is_wanted_tie;
            (cell[lower_len], self.upper[upper_len]) = (cell[index], cell[index]);
            lower_len += usize::from(is_lower);
            upper_len += usize::from(!is_lower);
        }
        cell[lower_len..].copy_from_slice(&self.upper[..upper_len]);
    }
}
