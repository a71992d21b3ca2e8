//! Unsliced transport between two laws of distance vectors.

mod shortlist;
mod sinkhorn;

pub use shortlist::shortlist;
pub use sinkhorn::entropic_cost;

use crate::Result;
use crate::error::ensure;
use crate::kernels::Level;
use crate::kernels::transport::cost_row;
use crate::runtime::{Context, memory};

const WHAT: &str = "the transport costs";

/// The most entries in a cost matrix.
const LIMIT: usize = 1 << 28;

/// The mean of |x − y|ᵖ for each of `xs` (rows) and `ys` (columns), which have `len` entries each.
///
/// ```
/// let costs = dmw::runtime::unwatched(1, |context| dmw::transport::costs(&[0.0, 0.0], &[1.0, 3.0, 0.0, 2.0], 2, 2.0, context));
/// assert_eq!(costs.unwrap(), [5.0, 2.0]);
/// ```
pub fn costs(xs: &[f64], ys: &[f64], len: usize, p: f64, context: &Context) -> Result<Vec<f64>> {
    let (rows, columns) = (xs.len() / len, ys.len() / len);
    ensure!(
        rows.saturating_mul(columns) <= LIMIT,
        "transport between {rows} and {columns} distinct vectors is past the limit of {LIMIT} \
         pairs; lower n_samples or the order, or use Sliced"
    );
    let by_entry =
        memory::collected((0..ys.len()).map(|at| ys[at % columns * len + at / columns]), WHAT)?;
    let mut costs = memory::zeroed(rows * columns, WHAT)?;
    let (work, jobs) =
        ((rows * ys.len()) as f64 / 3.0, costs.chunks_mut(columns).zip(xs.chunks(len)));
    context.for_each(work, jobs, |(row, x), _| {
        cost_row(Level::new(), x, &by_entry, p, row);
        Ok(())
    })?;
    Ok(costs)
}
