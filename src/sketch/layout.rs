//! How the dense parts of two sketches are compared.

use std::ops::Range;

use crate::kernels::{Level, norms};

/// The distance is the sum, over consecutive segments, of the ℓₚ distance. Weights are already
/// folded into the vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The exponent.
    pub p: f64,
    /// The length of each segment.
    pub segments: Vec<usize>,
}

impl Layout {
    /// The length of a sketch.
    pub fn width(&self) -> usize {
        self.segments.iter().sum()
    }

    /// Where each segment lies.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.segments.iter().scan(0, |end, len| {
            *end += len;
            Some(*end - len..*end)
        })
    }

    /// Each segment's part of the distance between two sketches.
    pub fn terms(&self, x: &[f32], y: &[f32]) -> Vec<f64> {
        self.ranges()
            .map(|run| norms::distance(Level::new(), &x[run.clone()], &y[run], self.p))
            .collect()
    }
}
