//! A whole sample, asked of the geometry in one batch.

use super::{Draws, Sampling, WHAT, pools};
use crate::Result;
use crate::error::ensure;
use crate::kernels::points::pair_count;
use crate::runtime::{Context, memory};
use crate::space::View;

/// The most distances in such a sample.
const LIMIT: usize = 1 << 27;

/// Tuples of points, and their unscaled distance vectors.
pub struct Tuples {
    /// The tuples, one after another.
    pub points: Vec<u32>,
    /// Their distance vectors, likewise.
    pub distances: Vec<f64>,
}

impl Tuples {
    /// Finds the distances within each tuple of `order` points.
    pub(crate) fn measure(
        view: &View,
        points: Vec<u32>,
        order: usize,
        context: &Context,
    ) -> Result<Self> {
        let mut distances = memory::zeroed(points.len() / order * pair_count(order), WHAT)?;
        view.geometry().tuples(&points, order, &mut distances, context)?;
        Ok(Self { points, distances })
    }
}

/// Draws and measures `count` tuples of `order` points.
pub fn tuples(
    view: &View,
    sampling: Sampling,
    count: usize,
    order: usize,
    context: &Context,
) -> Result<Tuples> {
    let total = count * pair_count(order);
    ensure!(
        total <= LIMIT,
        "{count} tuples of {order} points need {total} distances; for a large graph or an oracle \
         the limit is {LIMIT}, so lower n_samples or the highest order"
    );
    let rows = pools::row_count(count, order);
    if view.geometry().prefers_rows(count, order, rows, &context.part(0.2))? {
        return pools::tuples(view, sampling, count, order, context);
    }
    let points = Draws::new(view, sampling, order, &context.part(0.0))?.tuples(count, order)?;
    Tuples::measure(view, points, order, context)
}
