//! The diameter by pruning, without all pairs.
//!
//! Both ends of any pair longer than the best so far are kept among the *candidates*. After the
//! distances from a source `s` are known, no pair through `v` exceeds `d(s, v)` plus the greatest
//! `d(s, ·)` over the candidates, which rules most points out within a few rounds. Sources are
//! alternately peripheral, to raise the best, and central, to tighten the bounds.

use std::sync::OnceLock;

use super::Measure;
use super::geometry::{Geometry, pair_cost};
use crate::Result;
use crate::error::ensure;
use crate::graph::{Paths, Search};
use crate::law::{greater, lesser, range};
use crate::random::Key;
use crate::runtime::{Context, cached, memory};

const WHAT: &str = "the diameter";

/// The work, in nanoseconds, after which the best pair so far is taken as an estimate.
const BUDGET: f64 = 1e9;

/// The same on each further stream. Error bars and tests take dozens of those.
const REDRAW_BUDGET: f64 = 1e8;

/// The most points in a cloud or an oracle. Pruning holds 28 bytes for each.
const POINT_LIMIT: usize = 200_000_000;

/// Rounds that are run even with no budget left. The first alone gives half the diameter.
const MIN_ROUNDS: usize = 4;

/// The nanoseconds that updating one candidate's bounds takes.
const UPDATE_COST: f64 = 3.0;

/// What is known of a largest distance.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The largest that was seen, which serves as the estimate.
    pub low: f64,
    /// The largest that could not be ruled out.
    pub high: f64,
}

impl Bounds {
    pub(super) fn exactly(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub fn is_exact(self) -> bool {
        self.high <= self.low
    }
}

/// How hard to look, and the random numbers that break ties, so that the listing does not.
#[derive(Clone, Copy)]
pub struct Effort {
    pub budget: f64,
    pub ties: Key,
}

/// The bounds that `find` gives on one stream. Those of stream 0 are kept in `first`, and serve
/// every stream if they are exact. `content` is the space's fingerprint.
pub(super) fn on_stream(
    first: &OnceLock<Bounds>,
    stream: u64,
    content: Key,
    find: impl Fn(Effort) -> Result<Bounds>,
) -> Result<Bounds> {
    let effort = |budget, stream| Effort { budget, ties: content.named("diameter").with(stream) };
    let first = *cached(first, || find(effort(BUDGET, 0)))?;
    if stream == 0 || first.is_exact() {
        return Ok(first);
    }
    let own = find(effort(REDRAW_BUDGET, stream))?;
    Ok(Bounds { high: own.high.min(first.high), ..own })
}

struct Pruning {
    found: Bounds,
    effort: Effort,
}

impl Pruning {
    fn new(effort: Effort) -> Self {
        Self { found: Bounds::exactly(0.0), effort }
    }

    /// A random rank for a point. Multiplying by an odd number twice is a cheap hash.
    fn tie_break(&self, point: u32) -> u64 {
        let (key, odd) = (self.effort.ties.0, self.effort.ties.0.rotate_left(32) | 1);
        let mixed = (u64::from(point) ^ key).wrapping_mul(odd);
        (mixed ^ (mixed >> 32)).wrapping_mul(odd)
    }

    /// Widens the bounds by the diameter of `candidates`, starting at the one of most `centrality`.
    /// `measure` writes the distances from a source to the candidates, and returns what that cost.
    fn run(
        &mut self,
        mut candidates: Vec<u32>,
        centrality: impl Fn(u32) -> usize,
        mut measure: impl FnMut(u32, &[u32], &mut [f64]) -> Result<f64>,
    ) -> Result<()> {
        let mut distances = memory::zeroed(candidates.len(), WHAT)?;
        // For each candidate: its farthest source so far, and a bound on its longest open pair.
        let unknown = Bounds { low: 0.0, high: f64::INFINITY };
        let mut bounds = memory::filled(candidates.len(), unknown, WHAT)?;
        let merit = |&at: &usize| (centrality(candidates[at]), self.tie_break(candidates[at]));
        let mut source = (0..candidates.len()).max_by_key(merit).unwrap_or(0);
        for round in 0_usize.. {
            if candidates.len() < 2 {
                break;
            }
            if round >= MIN_ROUNDS && self.effort.budget < 0.0 {
                let open = bounds[..candidates.len()].iter().map(|bounds| bounds.high);
                self.found.high = open.fold(self.found.high, greater);
                break;
            }
            let distances = &mut distances[..candidates.len()];
            self.effort.budget -= measure(candidates[source], &candidates, distances)?;
            self.effort.budget -= UPDATE_COST * candidates.len() as f64;
            let reach = range(distances).1;
            self.found =
                Bounds { low: self.found.low.max(reach), high: self.found.high.max(reach) };

            let (previous, mut kept, mut top) = (source, 0, (f64::NEG_INFINITY, 0));
            for (index, &distance) in distances.iter().enumerate() {
                let Bounds { low, high } = bounds[index];
                let (low, high) = (greater(low, distance), lesser(high, distance + reach));
                if high > self.found.low && index != previous {
                    // Two peripheral sources come first: the centre lies between them.
                    let score = match round {
                        1 => distance,
                        2.. if round % 2 == 0 => -low,
                        _ => high,
                    };
                    if score >= top.0 && (score, self.tie_break(candidates[index])) > top {
                        (source, top) = (kept, (score, self.tie_break(candidates[index])));
                    }
                    (candidates[kept], bounds[kept]) = (candidates[index], Bounds { low, high });
                    kept += 1;
                }
            }
            candidates.truncate(kept);
        }
        Ok(())
    }
}

/// Refuses a cloud or an oracle that is too large to prune.
pub(super) fn check_size(geometry: &dyn Geometry) -> Result<()> {
    let len = geometry.point_count();
    ensure!(
        len <= POINT_LIMIT || geometry.graph().is_some(),
        "it has {len} points; the diameter is limited to {POINT_LIMIT}"
    );
    Ok(())
}

/// Of the points that have mass, where the cost of distances is proportional to their number.
pub(super) fn of_points(
    geometry: &dyn Geometry,
    measure: &Measure,
    effort: Effort,
    context: &Context,
) -> Result<Bounds> {
    const BATCH: usize = 1 << 16;
    let mut pruning = Pruning::new(effort);
    let distances = |source, targets: &[u32], out: &mut [f64]| {
        for (targets, out) in targets.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            let pairs: Vec<_> = targets.iter().map(|&target| [source, target]).collect();
            geometry.tuples(pairs.as_flattened(), 2, out, context)?;
        }
        Ok(targets.len() as f64 * pair_cost(geometry))
    };
    pruning.run(measure.support()?, |_| 0, distances)?;
    Ok(pruning.found)
}

/// The largest finite distance between two nodes that have mass, in the graph's units.
pub(super) fn of_components(
    paths: &Paths,
    measure: &Measure,
    effort: Effort,
    context: &Context,
) -> Result<Bounds> {
    let (graph, mut pruning) = (paths.graph(), Pruning::new(effort));
    let (mut components, mut search) = (paths.components().members(), Search::new(graph)?);
    components.sort_by_key(|members| std::cmp::Reverse(members.len()));
    for mut members in components {
        if !graph.is_weighted() && (members.len() - 1) as f64 <= pruning.found.low {
            break;
        }
        // In a small world the biggest hub is central, and so the best source to start from.
        let degree = |node| graph.neighbours(node).len();
        let cost = Search::cost(graph, members.len(), members.iter().copied().map(degree).sum());
        members.retain(|&node| measure.mass(node) > 0.0);
        pruning.run(members, degree, |source, targets, out| {
            context.check()?;
            let row = search.run(source, context)?;
            out.iter_mut().zip(targets).for_each(|(slot, &target)| *slot = row[target as usize]);
            Ok(cost)
        })?;
    }
    Ok(pruning.found)
}
