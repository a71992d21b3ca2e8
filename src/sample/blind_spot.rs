//! The errors that resampling cannot measure, because every sampling is likely to share them.

use super::Normalize;
use crate::Result;
use crate::law::{Atom, PowerSum};
use crate::runtime::Context;
use crate::space::View;

/// How far one space's sketch may be off, beyond its sampling noise.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlindSpot {
    /// A bound on what is missed, in the units of the distance.
    pub missed: f64,
    /// The share by which the whole sketch may be too large, because its scale is too small.
    pub inflation: f64,
    /// Whether the space's distances or its scale rest on an estimate.
    pub is_estimated: bool,
}

/// Light parts of a space, each with how far from its true place a sample may put it.
pub struct Unseen {
    atoms: Vec<Atom>,
    spot: BlindSpot,
}

impl Unseen {
    /// What is left unseen by `draws` random points, or with `None` by all points.
    pub fn new(
        view: &View,
        normalize: Normalize,
        draws: Option<f64>,
        context: &Context,
    ) -> Result<Self> {
        let mut atoms = Vec::new();
        if let Some(draws) = draws {
            let reach;
            (atoms, reach) = view.tail(context)?.rare(draws);
            // Nearer points that are too light to be drawn can hide only about one draw's worth.
            let light = view.measure().share_lighter_than(draws.recip());
            atoms.push(Atom { value: reach, mass: light.min(draws.recip()) });
        }
        if let Some(gap) = view.geometry().gap(context)? {
            // Each unreachable pair has two ends.
            atoms.push(Atom { value: gap.shortfall, mass: gap.share / 2.0 });
        }
        let scale = normalize.estimate(view, context)?;
        atoms.iter_mut().for_each(|atom| atom.value *= scale.factor);
        let is_estimated = !(scale.is_exact && view.is_exact(context)?);
        Ok(Self {
            atoms,
            spot: BlindSpot { missed: 0.0, inflation: scale.inflation, is_estimated },
        })
    }

    /// A bound on the Wₚ distance by which they move the law of a value that depends on `points`
    /// random points, and moves no faster than any of them. The law is cut into any `blocks`.
    pub fn shift(&self, points: usize, p: f64, blocks: Option<usize>) -> f64 {
        let norm = |p| {
            let mut sum = PowerSum::new(p);
            self.atoms.iter().for_each(|atom| sum.add(atom.value, points as f64 * atom.mass));
            sum.root()
        };
        // At worst the whole change of the mean falls into one block.
        blocks.map_or(norm(p), |blocks| {
            norm(p).min(norm(1.0) * (blocks as f64).powf(1.0 - p.recip()))
        })
    }

    /// The blind spot of a method whose distance they move by at most `missed`.
    pub fn blind_spot(&self, missed: f64) -> BlindSpot {
        BlindSpot { missed, ..self.spot }
    }
}
