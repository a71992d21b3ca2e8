//! Distances that the caller's own function computes.

use super::Table;
use super::geometry::Geometry;
use super::measure::index_below;
use super::symmetry::Symmetry;
use crate::Result;
use crate::error::{ensure, ensure_magnitude, ensure_non_negative};
use crate::graph::RowVisitor;
use crate::kernels::points::{pair_count, pairs};
use crate::random::Key;
use crate::runtime::{Context, memory};

/// The most pairs in one call.
const BATCH: usize = 1 << 16;

/// Given two lists of points, returns the distance between each pair of entries.
pub type Callback = dyn Fn(&[u32], &[u32]) -> Result<Vec<f64>> + Send + Sync;

/// The function is called in batches, and from the calling thread only.
pub struct Oracle {
    len: usize,
    callback: Box<Callback>,
}

impl Oracle {
    /// The geometry that `callback` gives to the points `0..len`.
    pub fn new(len: usize, callback: Box<Callback>) -> Result<Self> {
        let limit = u32::MAX as usize;
        ensure!((1..=limit).contains(&len), "n_points is {len}; it must be from 1 to {limit}");
        Ok(Self { len, callback })
    }

    /// Fills `out` with the checked distances of the next pairs.
    fn ask(
        &self,
        mut pairs: impl Iterator<Item = (u32, u32)>,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let batches = out.len().div_ceil(BATCH);
        for (done, out) in out.chunks_mut(BATCH).enumerate() {
            let _step = context.part(1.0 / (batches - done) as f64);
            context.check()?;
            let (from, to): (Vec<_>, Vec<_>) = pairs.by_ref().take(out.len()).unzip();
            let found = (self.callback)(&from, &to)?;
            let (returned, asked) = (found.len(), out.len());
            ensure!(
                returned == asked,
                "distances(i, j) returned {returned} values for {asked} pairs"
            );
            ensure_non_negative(&found, "distances", |k| {
                format!("distances({}, {})", from[k], to[k])
            })?;
            ensure_magnitude(crate::law::range(&found).1.max(1.0), "a distance")?;
            out.copy_from_slice(&found);
        }
        Ok(())
    }

    /// Visits the distances from each source to `targets`.
    fn ask_rows(
        &self,
        sources: &[u32],
        targets: impl ExactSizeIterator<Item = u32> + Clone,
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        let (len, batch) = (targets.len(), BATCH.div_ceil(targets.len()));
        let mut rows = memory::zeroed(batch * len, "a row of distances")?;
        for (first, some) in (0..).step_by(batch).zip(sources.chunks(batch)) {
            let rows = &mut rows[..some.len() * len];
            let pairs = some.iter().flat_map(|&from| targets.clone().map(move |to| (from, to)));
            let share = some.len() as f64 / (sources.len() - first) as f64;
            self.ask(pairs, rows, &context.part(share))?;
            (first..).zip(rows.chunks(len)).for_each(|(position, row)| visit(position, row));
        }
        Ok(())
    }
}

impl Geometry for Oracle {
    fn point_count(&self) -> usize {
        self.len
    }

    /// Hashes a fixed probe, which also catches a function that is plainly not a distance.
    fn fingerprint(&self, context: &Context) -> Result<Key> {
        let ends: Vec<_> =
            Key(0).uniforms(0).take(256).map(|u| index_below(u, self.len) as u32).collect();
        let ends = ends.as_chunks::<2>().0;
        let mut probe = vec![0.0; 3 * ends.len()];
        self.ask(ends.iter().flat_map(|&[a, b]| [(a, b), (b, a), (a, a)]), &mut probe, context)?;
        let symmetry = Symmetry::from_sample(probe.iter().copied().step_by(3));
        for (&[a, b], &[there, back, stay]) in ends.iter().zip(probe.as_chunks().0) {
            ensure!(symmetry.is_zero(stay), "distances({a}, {a}) is {stay:?}; it must be zero");
            let name = |i, j| format!("distances({i}, {j})");
            symmetry.check([a as usize, b as usize], [there, back], name)?;
        }
        Ok(Key(self.len as u64).hashing(&probe))
    }

    fn row_cost(&self) -> f64 {
        // A guess at the nanoseconds that a vectorised Python function takes for a pair.
        50.0 * self.len as f64
    }

    fn tuples(
        &self,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        debug_assert_eq!(out.len(), points.len() / order * pair_count(order));
        let within =
            points.chunks(order).flat_map(|tuple| pairs(order).map(|(i, j)| (tuple[i], tuple[j])));
        self.ask(within, out, context)
    }

    fn rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        self.ask_rows(sources, 0..self.len as u32, context, visit)
    }

    fn block(
        &self,
        sources: &[u32],
        targets: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        self.ask_rows(sources, targets.iter().copied(), context, visit)
    }

    fn tabulate(&self, context: &Context) -> Result<Option<Table>> {
        let fits_one_call = self.len.saturating_mul(self.len) <= BATCH;
        let table = || Table::from_square(&self.matrix(context)?, self.len, context);
        fits_one_call.then(table).transpose()
    }

    fn is_foreign(&self) -> bool {
        true
    }
}
