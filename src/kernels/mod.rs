//! The inner loops. They read and write slices, and neither allocate nor start threads.
//!
//! Each kernel is written once, generic over [`fearless_simd::Simd`], and takes the [`Level`] to
//! run at. Vectors have a fixed width, so sums add up in the same order on every CPU.

pub(crate) mod groups;
pub(crate) mod masked;
pub mod norms;
pub mod points;
pub mod project;
pub mod quantiles;
pub(crate) mod relax;
pub mod scramble;
pub mod sort;
pub(crate) mod transport;

use bytemuck::{Pod, Zeroable};
pub use fearless_simd::Level;
use fearless_simd::{f32x8, i32x8, prelude::*};

/// How many directions are projected and sorted side by side. Eight `f32`s fill an AVX2 register.
pub const LANES: usize = 8;

/// How many tuples are drawn, measured and projected together.
pub const BATCH: usize = 64;

/// The distance of one pair of positions, in each tuple of a batch.
pub type Column = [f32; BATCH];

/// One tuple's projections on [`LANES`] directions. A slice of rows is a *tile*.
///
/// The values are held as integers that sort like the floats they stand for, because many CPUs
/// run integer `min` and `max` at twice the rate, or a quarter of the latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Row([i32; LANES]);

impl Row {
    /// Fills the unused rows of a tile. It sorts after every number.
    const PADDING: Self = Self([i32::MAX; LANES]);

    #[inline(always)]
    fn encode<S: Simd>(values: f32x8<S>) -> Self {
        Self(flip_negatives(values.bitcast()).to_array())
    }

    #[inline(always)]
    fn decode<S: Simd>(&self, simd: S) -> f32x8<S> {
        flip_negatives(self.keys(simd)).bitcast()
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S) -> i32x8<S> {
        i32x8::load_array_ref(simd, &self.0)
    }
}

/// Maps sign-and-magnitude order to two's complement order, and back.
#[inline(always)]
fn flip_negatives<S: Simd>(bits: i32x8<S>) -> i32x8<S> {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// Every instruction set that this CPU can run, for tests and benchmarks.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let all = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let all = [Some(best)];
    all.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests;
