//! A *tile* holds lists of `f32`s that are to be sorted, in rows as wide as a register.

use fearless_simd::{Level, prelude::*};

use super::{BATCH, width};

/// A tile has a multiple of this many rows, which is what one batch of tuples fills.
pub(super) const MIN_ROWS: usize = BATCH;

/// How the lists lie in a tile.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(super) level: Level,
    /// The values in each list.
    pub(super) count: usize,
    pub(super) is_folded: bool,
}

impl Shape {
    /// A list of `count` values in each lane: row `i` holds value `i` of every list.
    pub fn side_by_side(level: Level, count: usize) -> Self {
        Self { level, count, is_folded: false }
    }

    /// A single list that fills the whole tile, and once sorted runs down each lane in turn. That
    /// needs a power of two of rows, and a whole number of `blocks` in each lane.
    pub fn folded(level: Level, count: usize, blocks: usize) -> Option<Self> {
        let width = width(level);
        let fits =
            count.is_power_of_two() && count >= MIN_ROWS * width && blocks.is_multiple_of(width);
        fits.then_some(Self { level, count, is_folded: true })
    }

    /// How many lists a tile holds.
    pub fn lists(self) -> usize {
        if self.is_folded { 1 } else { width(self.level) }
    }

    /// The length of a tile. Whatever follows the lists' values is scratch.
    pub fn size(self) -> usize {
        self.count.next_multiple_of(MIN_ROWS) * self.lists()
    }
}

/// Integers that sort like the floats with these bits. Many CPUs run integer `min` and `max` at
/// twice the rate, or a quarter of the latency. Applied to keys, it gives the bits back.
#[inline(always)]
pub(super) fn flip_negatives<S: Simd>(bits: S::i32s) -> S::i32s {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The floats that a row of keys stands for.
#[inline(always)]
pub(super) fn decode<S: Simd>(simd: S, keys: &[i32]) -> S::f32s {
    flip_negatives::<S>(S::i32s::from_slice(simd, keys)).bitcast()
}
