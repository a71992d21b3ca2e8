//! An order of the points that comes from the metric and the measure alone.
//!
//! It has two jobs. Isometric spaces get matching orders, so that shared random numbers pick
//! matching tuples; that is [`refine`]. And points close in the order are close in the space, so
//! that evenly spread numbers pick evenly spread tuples; that is [`curve()`].

mod certify;
mod curve;
mod refine;

pub use curve::curve;

use super::{Lookup, View};
use crate::Result;
use crate::runtime::Context;

/// What tells points apart besides their distances. Each list has a hash for each point, or is empty.
#[derive(Clone, Copy, Default)]
pub struct Colouring<'a> {
    /// Points of one group stand together in the order.
    pub groups: &'a [u64],
    /// Points of different colours are never taken as equivalent.
    pub colours: &'a [u64],
}

/// A sequence of the points that have mass.
pub(super) struct Order {
    pub points: Vec<u32>,
    /// Whether it is proved to be the same for every listing, up to an isometry.
    pub is_invariant: bool,
}

/// The support, in canonical order.
pub(super) fn canonical(
    view: &View,
    lookup: &dyn Lookup,
    Colouring { groups, colours }: Colouring,
    context: &Context,
) -> Result<Order> {
    let spreads = match lookup.spreads(view.measure()) {
        Some(spreads) => spreads,
        None => view.row_averages(&context.part(0.5), |distance| distance * distance)?,
    };
    let Order { mut points, is_invariant } =
        refine::rank(view, lookup, &spreads, colours, context)?;
    let group = |&point: &u32| groups.get(point as usize);
    points.sort_by_key(group);
    points
        .chunk_by_mut(|a, b| group(a) == group(b))
        .try_for_each(|run| curve(lookup, run, context))?;
    Ok(Order { points, is_invariant })
}
