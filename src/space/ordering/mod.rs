//! An order of the points that comes from the metric and the measure alone.
//!
//! It has two jobs. Isometric spaces get matching orders, so that shared random numbers pick
//! matching tuples; that is [`refine`]. And points close in the order are close in the space, so
//! that evenly spread numbers pick evenly spread tuples; that is [`curve`].

mod curve;
mod refine;

pub use curve::curve;

use super::{Lookup, View};
use crate::Result;
use crate::runtime::Context;

/// The support, in canonical order.
pub(super) fn canonical(view: &View, lookup: &dyn Lookup, context: &Context) -> Result<Vec<u32>> {
    let spreads = match lookup.spreads(view.measure()) {
        Some(spreads) => spreads,
        None => view.row_averages(&context.part(0.5), |distance| distance * distance)?,
    };
    let mut points = refine::rank(view, lookup, &spreads, context)?;
    curve(lookup, &mut points, context)?;
    Ok(points)
}
