//! Unsliced transport between two laws of distance vectors.

mod shortlist;
mod sinkhorn;

pub use shortlist::shortlist;
pub use sinkhorn::entropic_cost;

use crate::Result;
use crate::error::ensure;
use crate::kernels::Level;
use crate::kernels::transport::cost_row;
use crate::law::is_residue;
use crate::runtime::{Context, memory};

const WHAT: &str = "the transport costs";

/// The most entries in a cost matrix, which then takes 2 GiB.
const LIMIT: usize = 1 << 28;

/// The rough speed of `cost_row`, which only decides how many threads it gets.
const TERMS_PER_NANOSECOND: f64 = 3.0;

/// The cost of a `plan` between rows and columns of these `masses`, and its dearest cell. Flows that
/// are only rounding are left out.
pub fn plan_cost(plan: &[f64], costs: &[f64], [rows, columns]: [&[f64]; 2]) -> (f64, f64) {
    let (mut total, mut dearest) = (0.0, 0.0_f64);
    for (cell, (&flow, &cost)) in plan.iter().zip(costs).enumerate() {
        let whole = || rows[cell / columns.len()].min(columns[cell % columns.len()]);
        if flow > 0.0 && !is_residue(flow, whole()) {
            total += flow * cost;
            dearest = dearest.max(cost);
        }
    }
    (total, dearest)
}

/// The mean of |x − y|ᵖ for each of `xs` (rows) and `ys` (columns), which have `len` entries each.
pub fn costs(xs: &[f64], ys: &[f64], len: usize, p: f64, context: &Context) -> Result<Vec<f64>> {
    let (rows, columns) = (xs.len() / len, ys.len() / len);
    ensure!(
        rows.saturating_mul(columns) <= LIMIT,
        "transport between {rows} and {columns} distinct vectors is past the limit of {LIMIT} \
         pairs; lower n_samples or the order, or use Sliced"
    );
    // The kernel reads `ys` transposed: all first entries, then all second entries, and so on.
    let by_entry =
        memory::collected((0..ys.len()).map(|at| ys[at % columns * len + at / columns]), WHAT)?;
    let mut costs = memory::zeroed(rows * columns, WHAT)?;
    let work = (rows * ys.len()) as f64 / TERMS_PER_NANOSECOND;
    let jobs = costs.chunks_mut(columns).zip(xs.chunks(len));
    context.for_each(work, jobs, |(row, x), _| {
        cost_row(Level::new(), x, &by_entry, p, row);
        Ok(())
    })?;
    Ok(costs)
}

#[cfg(test)]
mod tests {
    #[test]
    fn costs_are_mean_powers() {
        let (xs, ys) = ([0.0, 0.0], [1.0, 3.0, 0.0, 2.0]);
        let costs = crate::runtime::unwatched(1, |context| super::costs(&xs, &ys, 2, 2.0, context));
        assert_eq!(costs.unwrap(), [5.0, 2.0]);
    }
}
