//! Normalisation, and the range of distances that `f32` can carry.

use super::{Sampling, Tuples, tuples};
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

/// What one space's distances are multiplied by, and how far to trust that.
pub(crate) struct Scale {
    pub factor: f64,
    /// Whether it rests on no sample.
    pub is_exact: bool,
    /// Whether it would be the same however the points were listed.
    pub is_invariant: bool,
    /// The share by which it may be too large, where it can only err that way.
    pub inflation: f64,
}

impl Normalize {
    /// What to multiply this space's distances by.
    pub(crate) fn scale(self, view: &View, context: &Context) -> Result<f64> {
        Ok(self.estimate(view, context)?.factor)
    }

    /// The scale of this space. One with no extent is left as it is.
    pub(crate) fn estimate(self, view: &View, context: &Context) -> Result<Scale> {
        let exact = |size: f64| {
            let factor = if size.is_normal() && size > 0.0 { size.recip() } else { 1.0 };
            Scale { factor, is_exact: true, is_invariant: true, inflation: 0.0 }
        };
        match self {
            Self::No => Ok(exact(1.0)),
            Self::Diameter => {
                let bounds = view.diameter(&context.part(0.3))?;
                let is_exact = bounds.is_exact();
                let inflation = if is_exact { 0.0 } else { 1.0 - bounds.low / bounds.high };
                Ok(Scale { is_exact, is_invariant: is_exact, inflation, ..exact(bounds.low) })
            }
            Self::Mean => {
                let (context, is_exact) = (context.part(0.5), view.has_exact_mean());
                let mean = view.mean(&context, || estimate_mean(view, &context))?;
                let is_invariant = is_exact || view.has_invariant_order(&context)?;
                Ok(Scale { is_exact, is_invariant, ..exact(mean) })
            }
        }
    }
}

/// The mean over a sample that belongs to the space and the stream, and not to a method.
///
/// An outlier would be missed or far overcounted, so what it adds to each distance is taken out of
/// the sample, and the known mean of that is added back: a control variate.
fn estimate_mean(view: &View, context: &Context) -> Result<f64> {
    let tail = view.tail(&context.part(0.1))?;
    let sampling = Sampling { balanced: true, seed: 0, stream: !view.stream() };
    // Where a distance takes a search, one search serves all the pairs of a longer tuple.
    let (count, order) =
        if view.geometry().as_lookup().is_some() { (1 << 18, 2) } else { (4096, 6) };
    let Tuples { points, distances } = tuples(view, sampling, count, order, context)?;
    let mean = distances.iter().sum::<f64>() / distances.len() as f64;
    if tail.mean_excess == 0.0 {
        return Ok(mean);
    }
    let excess = points.iter().map(|&point| tail.excess(point)).sum::<f64>() / points.len() as f64;
    Ok(mean + 2.0 * (tail.mean_excess - excess))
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
