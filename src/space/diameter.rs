//! The diameter by pruning, without all pairs.
//!
//! Both ends of any pair longer than the best so far are kept among the *candidates*. After the
//! distances from a source `s` are known, no pair through `v` exceeds `d(s, v)` plus the greatest
//! `d(s, ·)` over the candidates, which rules most points out within a few rounds. Sources are
//! alternately peripheral, to raise the best, and central, to tighten the bounds.

use super::geometry::{Geometry, pair_cost};
use crate::Result;
use crate::error::ensure;
use crate::graph::{Paths, Search};
use crate::law::{greater, lesser, range};
use crate::runtime::{Context, memory};

const WHAT: &str = "the diameter";

/// The work, in nanoseconds, after which the best pair so far is taken as an estimate.
const BUDGET: f64 = 1e9;

/// The most points in a cloud or an oracle. Pruning holds 28 bytes for each.
const POINT_LIMIT: usize = 200_000_000;

/// Rounds that are run even with no budget left. The first alone gives half the diameter.
const MIN_ROUNDS: usize = 4;

/// The nanoseconds that updating one candidate's bounds takes.
const UPDATE_COST: f64 = 3.0;

#[derive(Clone, Copy)]
struct Bounds {
    /// The distance to the farthest source so far.
    low: f64,
    /// No pair of this candidate and another is longer.
    high: f64,
}

struct Pruning {
    best: f64,
    budget: f64,
}

impl Pruning {
    /// Raises `best` to the diameter of `candidates`. `measure` writes the distances from a source
    /// to the candidates, and returns what that cost.
    fn run(
        &mut self,
        mut candidates: Vec<u32>,
        mut measure: impl FnMut(u32, &[u32], &mut [f64]) -> Result<f64>,
    ) -> Result<()> {
        let mut distances = memory::zeroed(candidates.len(), WHAT)?;
        let unknown = Bounds { low: 0.0, high: f64::INFINITY };
        let mut bounds = memory::filled(candidates.len(), unknown, WHAT)?;
        let mut source = 0;
        for round in 0_usize.. {
            if candidates.len() < 2 || (round >= MIN_ROUNDS && self.budget < 0.0) {
                break;
            }
            let distances = &mut distances[..candidates.len()];
            self.budget -= measure(candidates[source], &candidates, distances)?;
            self.budget -= UPDATE_COST * candidates.len() as f64;
            let reach = range(distances).1;
            self.best = self.best.max(reach);

            let (previous, mut kept, mut top_score) = (source, 0, f64::NEG_INFINITY);
            for (index, &distance) in distances.iter().enumerate() {
                let Bounds { low, high } = bounds[index];
                let (low, high) = (greater(low, distance), lesser(high, distance + reach));
                if high > self.best && index != previous {
                    // Two peripheral sources come first: the centre lies between them.
                    let score = match round {
                        1 => distance,
                        2.. if round % 2 == 0 => -low,
                        _ => high,
                    };
                    if score > top_score {
                        (source, top_score) = (kept, score);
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

/// For a geometry in which the cost of distances is proportional to their number.
pub(super) fn of_points(geometry: &dyn Geometry, context: &Context) -> Result<f64> {
    const BATCH: usize = 1 << 16;
    let len = geometry.point_count();
    ensure!(len <= POINT_LIMIT, "it has {len} points; the diameter is limited to {POINT_LIMIT}");
    let mut pruning = Pruning { best: 0.0, budget: BUDGET };
    let all = memory::collected(0..len as u32, WHAT)?;
    pruning.run(all, |source, targets, out| {
        for (targets, out) in targets.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            let pairs: Vec<_> = targets.iter().map(|&target| [source, target]).collect();
            geometry.tuples(pairs.as_flattened(), 2, out, context)?;
        }
        Ok(targets.len() as f64 * pair_cost(geometry))
    })?;
    Ok(pruning.best)
}

/// The largest finite distance in a graph, in its units.
pub(super) fn of_components(paths: &Paths, context: &Context) -> Result<f64> {
    let (graph, mut pruning) = (paths.graph(), Pruning { best: 0.0, budget: BUDGET });
    let (mut components, mut search) = (paths.components().members(), Search::new(graph)?);
    components.sort_by_key(|members| std::cmp::Reverse(members.len()));
    for mut members in components {
        if !graph.is_weighted() && (members.len() - 1) as f64 <= pruning.best {
            break;
        }
        // In a small world the biggest hub is central, and so the best source to start from.
        let hub = (0..members.len()).max_by_key(|&index| graph.neighbours(members[index]).len());
        members.swap(0, hub.unwrap_or(0));
        let arcs = members.iter().map(|&node| graph.neighbours(node).len()).sum();
        let cost = Search::cost(graph, members.len(), arcs);
        pruning.run(members, |source, targets, out| {
            context.check()?;
            let row = search.run(source, context)?;
            out.iter_mut().zip(targets).for_each(|(slot, &target)| *slot = row[target as usize]);
            Ok(cost)
        })?;
    }
    Ok(pruning.best)
}
