//! The remote points of a space, as one full row of distances shows them.
//!
//! A sample of tuples may miss a light point that lies far from the rest, although it moves every
//! mean. By the triangle inequality, such a point is also far from a typical point, the *pivot*.

use hashbrown::HashMap;

use super::View;
use crate::Result;
use crate::law::{self, Atom};
use crate::random::Key;
use crate::runtime::Context;

/// The points drawn to find where the bulk of a space ends, and how many of them lie beyond it.
const PROBES: usize = 256;
const PROBES_BEYOND: usize = 25;

/// The most points of an oracle that are all asked about: a second's work or so.
const ORACLE_ROW_LIMIT: usize = 1 << 24;

/// The random points that stand for the row of a larger oracle.
const PARTIAL_ROW: usize = 1 << 20;

/// A part that a sample hits this often is seen well enough for resampling to measure its noise.
const ENOUGH_HITS: f64 = 10.0;

/// The tenth of a space, or so, that is farthest from the pivot.
pub struct Tail {
    /// Where the bulk ends.
    cutoff: f64,
    /// The distance and the share of the mass of each point beyond the cutoff.
    atoms: Vec<Atom>,
    /// By how much each outlier is farther than twice the cutoff.
    excesses: HashMap<u32, f64>,
    /// The mean of [`excess`](Self::excess) over the space.
    pub mean_excess: f64,
}

impl Tail {
    /// It belongs to the space, whatever stream `view` is on.
    pub(super) fn new(view: &View, context: &Context) -> Result<Self> {
        let (space, measure) = (view.space(), view.measure());
        let (cdf, key) = match view.canonical_cdf(context)? {
            Some(cdf) => (cdf, Key(0)),
            None => (view.listed_cdf()?, space.fingerprint(context)?),
        };
        let mut draws = key.named("tail").uniforms(0).map(|uniform| cdf.pick(uniform));
        let (pivot, geometry) = (draws.next().unwrap_or_default(), space.geometry());

        if geometry.is_foreign() && geometry.point_count() > ORACLE_ROW_LIMIT {
            let pairs: Vec<_> = draws.take(PARTIAL_ROW).map(|point| [pivot, point]).collect();
            let mut row = vec![0.0; PARTIAL_ROW];
            geometry.tuples(pairs.as_flattened(), 2, &mut row, context)?;
            let mut tail = Self::beyond(row[..PROBES].to_vec());
            let remote = row.into_iter().filter(|&value| value > tail.cutoff);
            tail.atoms =
                remote.map(|value| Atom { value, mass: 1.0 / PARTIAL_ROW as f64 }).collect();
            return Ok(tail);
        }
        let (row, total) = (view.row(pivot, context)?, measure.total());
        let mut tail = Self::beyond(draws.take(PROBES).map(|point| row[point as usize]).collect());
        for (&value, point) in row.iter().zip(0..) {
            if value > tail.cutoff && measure.mass(point) > 0.0 {
                tail.add(point, Atom { value, mass: measure.mass(point) / total });
            }
        }
        Ok(tail)
    }

    /// An empty tail, from the distances of the probes.
    fn beyond(mut probes: Vec<f64>) -> Self {
        let cutoff = *probes.select_nth_unstable_by(PROBES - PROBES_BEYOND, f64::total_cmp).1;
        Self { cutoff, atoms: Vec::new(), excesses: HashMap::new(), mean_excess: 0.0 }
    }

    fn add(&mut self, point: u32, atom: Atom) {
        self.atoms.push(atom);
        let excess = atom.value - 2.0 * self.cutoff;
        if excess > 0.0 {
            self.excesses.insert(point, excess);
            self.mean_excess += atom.mass * excess;
        }
    }

    /// What a point adds to nearly all its distances by being an outlier, or else 0.
    pub fn excess(&self, point: u32) -> f64 {
        self.excesses.get(&point).copied().unwrap_or(0.0)
    }

    /// The points that a sample of `draws` points hits too seldom, each with how much farther it is
    /// than all the others; and how far those others reach.
    pub fn rare(&self, draws: f64) -> (Vec<Atom>, f64) {
        let mut atoms = self.atoms.clone();
        law::sort(&mut atoms);
        let (mut rare, mut hits) = (Vec::new(), 0.0);
        while let Some(atom) = atoms.pop_if(|atom| hits + atom.mass * draws < ENOUGH_HITS) {
            hits += atom.mass * draws;
            rare.push(atom);
        }
        let reach = atoms.last().map_or(self.cutoff, |atom| atom.value);
        rare.iter_mut().for_each(|atom| atom.value -= reach);
        (rare, reach)
    }
}
