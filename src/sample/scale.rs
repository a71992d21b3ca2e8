//! Normalisation, and the range of distances that `f32` can carry.

use super::{Sampling, tuples};
use crate::Result;
use crate::error::ensure;
use crate::runtime::Context;
use crate::space::View;

/// What distances are divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normalize {
    /// Nothing.
    No,
    /// The largest distance.
    Diameter,
    /// The mean distance between two independent points.
    Mean,
}

impl Normalize {
    /// What to multiply this space's distances by. A space with no extent is left as it is.
    pub(crate) fn scale(self, view: &View, context: &Context) -> Result<f64> {
        let size = match self {
            Self::No => return Ok(1.0),
            Self::Diameter => view.diameter(&context.part(0.3))?,
            Self::Mean => {
                let context = context.part(0.5);
                view.mean(&context, || estimate_mean(view, &context))?
            }
        };
        Ok(if size.is_normal() { size.recip() } else { 1.0 })
    }
}

/// The mean over a fixed sample, so that it belongs to the space and not to a method.
fn estimate_mean(view: &View, context: &Context) -> Result<f64> {
    let sampling = Sampling { balanced: true, seed: 0, stream: u64::MAX };
    // Where a distance takes a search, one search serves all the pairs of a longer tuple.
    let (count, order) =
        if view.geometry().as_lookup().is_some() { (1 << 18, 2) } else { (4096, 6) };
    let distances = tuples(view, sampling, count, order, context)?.distances;
    Ok(distances.iter().sum::<f64>() / distances.len() as f64)
}

/// Checks that the largest scaled distance leaves room in an `f32` for sums and for weights.
pub fn check_range(largest: f64) -> Result<()> {
    ensure!(
        largest == 0.0 || (1e-33..=1e35).contains(&largest),
        "distances reach {largest:e}, outside the range of 1e-33 to 1e35 that float32 sketches \
         can hold; change the unit, or set normalize"
    );
    Ok(())
}
