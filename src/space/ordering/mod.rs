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

/// The support, in canonical order. `groups` and `marks` have a number for each point, or none.
pub(super) fn canonical(
    view: &View,
    lookup: &dyn Lookup,
    (groups, marks): (&[u64], &[u64]),
    context: &Context,
) -> Result<Vec<u32>> {
    let spreads = match lookup.spreads(view.measure()) {
        Some(spreads) => spreads,
        None => view.row_averages(&context.part(0.5), |distance| distance * distance)?,
    };
    let mut points = refine::rank(view, lookup, &spreads, marks, context)?;
    let group = |&point: &u32| groups.get(point as usize);
    points.sort_by_key(group);
    points
        .chunk_by_mut(|a, b| group(a) == group(b))
        .try_for_each(|run| curve(lookup, run, context))?;
    Ok(points)
}
