//! The few cells of a square cost matrix that an optimal assignment is likely to use.
//!
//! An exact solver is many times faster on those alone, and its duals then tell whether any other
//! cell could do better.

use super::sinkhorn::rough_potentials;
use crate::Result;
use crate::random::Key;
use crate::runtime::{Context, memory};

/// The cells listed in each row.
const WIDTH: usize = 24;

/// The positions of each row's cheapest cells, once `potentials` are taken off the columns.
///
/// Without potentials, Sinkhorn's algorithm supplies rough ones, and Gumbel noise of the size of
/// its regularisation draws the cells from its plan. Ties then spread over all the columns.
pub fn shortlist(costs: &[f64], potentials: Option<&[f64]>, context: &Context) -> Result<Vec<u64>> {
    let len = costs.len().isqrt();
    let (potentials, blur) = match potentials {
        Some(given) => (given.to_vec(), 0.0),
        None => rough_potentials(costs, context)?,
    };
    let gumbel =
        |bits: u64| -blur * (-(((bits >> 12) as f64 + 0.5) / (1_u64 << 52) as f64).ln()).ln();
    let noise: Vec<_> = Key(0).uniforms(0).take(2 * len).map(gumbel).collect();

    let width = WIDTH.min(len);
    let mut cells = memory::zeroed(len * width, "the transport costs")?;
    let rows = cells.chunks_mut(width).zip(costs.chunks(len)).enumerate();
    context.for_each_with(
        2.0 * costs.len() as f64,
        rows,
        || Ok(Vec::new()),
        |best, (row, (cells, costs)), _| {
            let noise = &noise[Key(1).with(row as u64).0 as usize % len..];
            let keys = costs
                .iter()
                .zip(&potentials)
                .zip(noise)
                .map(|((cost, potential), noise)| cost - potential - noise);
            let mut bar = f64::INFINITY;
            let trim = |best: &mut Vec<(f64, usize)>| {
                let worst = best.select_nth_unstable_by(width - 1, |a, b| a.0.total_cmp(&b.0)).1.0;
                best.truncate(width);
                worst
            };
            best.clear();
            for (column, key) in keys.enumerate() {
                if key < bar {
                    best.push((key, column));
                    if best.len() == 4 * width {
                        bar = trim(best);
                    }
                }
            }
            trim(best);
            cells
                .iter_mut()
                .zip(&*best)
                .for_each(|(cell, best)| *cell = (row * len + best.1) as u64);
            Ok(())
        },
    )?;
    Ok(cells)
}
