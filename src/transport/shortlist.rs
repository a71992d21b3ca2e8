//! The few cells of a square cost matrix that an optimal assignment is likely to use.
//!
//! An exact solver is many times faster on those alone, and its duals then tell whether any other
//! cell could do better.

use super::WHAT;
use super::sinkhorn::rough_potentials;
use crate::Result;
use crate::random::Key;
use crate::runtime::{Context, memory};

/// The cells listed in each row. More would slow the exact solver; with fewer, the list would have
/// to be extended more often. The optimal cost does not depend on it.
const WIDTH: usize = 24;

/// The rough nanoseconds to rank one cell.
const CELL_COST: f64 = 2.0;

struct Candidate {
    reduced_cost: f64,
    column: usize,
}

/// The positions of each row's cheapest cells, once `potentials` are taken off the columns.
///
/// Without potentials, Sinkhorn's algorithm supplies rough ones, and Gumbel noise of the size of
/// its regularisation draws the cells from its plan. Ties then spread over all the columns.
pub fn shortlist(costs: &[f64], potentials: Option<&[f64]>, context: &Context) -> Result<Vec<u64>> {
    let len = costs.len().isqrt();
    let (potentials, regularisation) = match potentials {
        Some(given) => (given.to_vec(), 0.0),
        None => rough_potentials(costs, context)?,
    };
    let uniform = |bits: u64| ((bits >> 12) as f64 + 0.5) / (1_u64 << 52) as f64;
    let gumbel = |bits: u64| -regularisation * (-uniform(bits).ln()).ln();
    let noise: Vec<_> = Key(0).uniforms(0).take(2 * len).map(gumbel).collect();

    let width = WIDTH.min(len);
    let mut cells = memory::zeroed(len * width, WHAT)?;
    let rows = cells.chunks_mut(width).zip(costs.chunks(len)).enumerate();
    let (work, scratch) = (CELL_COST * costs.len() as f64, || Ok(Vec::new()));
    context.for_each_with(work, rows, scratch, |best, (row, (cells, costs)), _| {
        // All rows share one list of noise, and each enters it at a random position.
        let noise = &noise[Key(1).with(row as u64).0 as usize % len..];
        let mut threshold = f64::INFINITY;
        best.clear();
        let terms = costs.iter().zip(&potentials).zip(noise);
        for (column, ((cost, potential), noise)) in terms.enumerate() {
            let reduced_cost = cost - potential - noise;
            if reduced_cost < threshold {
                best.push(Candidate { reduced_cost, column });
                // Letting candidates pile up spreads the cost of a selection over many of them.
                if best.len() == 4 * width {
                    threshold = keep_cheapest(best, width);
                }
            }
        }
        keep_cheapest(best, width);
        for (cell, candidate) in cells.iter_mut().zip(&*best) {
            *cell = (row * len + candidate.column) as u64;
        }
        Ok(())
    })?;
    Ok(cells)
}

/// Keeps the `count` cheapest candidates, and returns the highest cost among them.
fn keep_cheapest(candidates: &mut Vec<Candidate>, count: usize) -> f64 {
    candidates.select_nth_unstable_by(count - 1, |a, b| a.reduced_cost.total_cmp(&b.reduced_cost));
    candidates.truncate(count);
    candidates[count - 1].reduced_cost
}
