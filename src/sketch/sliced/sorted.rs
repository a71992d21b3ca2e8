//! A tile of projections in full order, and the distance between two such tiles.
//!
//! A long tile is a merge sort by [`windows`], since any stretch of a sample has the same law.

use std::ops::Range;

use crate::Result;
use crate::kernels::sort::{Check, sort_to_keys};
use crate::kernels::tile::{BLOCK, Shape, decode_all};
use crate::kernels::windows::{self, place};
use crate::kernels::{Level, norms, width};
use crate::law::PowerSum;
use crate::runtime::Scratch;

/// The most blocks that one network sorts. On fewer, windows would save hardly a stage.
const NETWORK_BLOCKS: usize = 32;

/// The rows of a tile in order, as blocks of keys that may lie anywhere in it.
pub struct Sorted<'a> {
    level: Level,
    count: usize,
    keys: &'a [i32],
    blocks: Vec<usize>,
}

/// The most blocks in a window. The chance that two halves of `count` independent values need more
/// than 4√count rows is below 2e⁻³² (Smirnov), and their lengths may differ by two blocks.
fn max_window(count: usize) -> usize {
    ((4 * count.isqrt()).div_ceil(BLOCK) + 2).next_power_of_two()
}

impl<'a> Sorted<'a> {
    /// The shape of a tile for `count` values a list. A long one has blocks to spare.
    pub fn shape(level: Level, count: usize) -> Shape {
        let spare = if count > NETWORK_BLOCKS * BLOCK { 2 * max_window(count) } else { 0 };
        Shape::side_by_side(level, count + spare * BLOCK)
    }

    /// Sorts the first `count` rows of a tile of that [`shape`](Self::shape).
    pub fn new(level: Level, tile: &'a mut [f32], count: usize, check: Check) -> Result<Self> {
        let (used, all) = (count.div_ceil(BLOCK), tile.len() / (BLOCK * width(level)));
        // This has the same bits as its key.
        tile[count * width(level)..].fill(f32::INFINITY);
        let keys = bytemuck::cast_slice_mut(tile);
        let mut sorter = Sorter { level, keys, spare: (used..all).collect(), check };
        let blocks = match sorter.sort(0..used)? {
            Some(blocks) => blocks,
            None => {
                for block in 0..all {
                    let keys = &mut sorter.keys[place(block, width(level))];
                    decode_all(level, &keys.to_vec(), bytemuck::cast_slice_mut(keys));
                }
                sorter.by_network(0..all)?
            }
        };
        Ok(Self { level, count, keys: sorter.keys, blocks })
    }

    /// The ℓₚ distance between the values of two tiles, rank by rank.
    pub fn distance(&self, other: &Self, p: f64) -> Result<f64> {
        /// The blocks of each side that are decoded at a time. Together they stay in the L1 cache.
        const GROUP: usize = 4;
        let (mut scratch, mut total) = (Scratch::default(), PowerSum::new(p));
        let size = GROUP * BLOCK * width(self.level);
        let (x, y) = scratch.take(2 * size, "the projected values")?.split_at_mut(size);
        for first in (0..self.count).step_by(GROUP * BLOCK) {
            total.add(
                norms::distance(self.level, self.read(first, x), other.read(first, y), p),
                1.0,
            );
        }
        Ok(total.root())
    }

    /// As many rows as there are, or as fit in `out`, from the block that starts at row `first`.
    fn read<'b>(&self, first: usize, out: &'b mut [f32]) -> &'b [f32] {
        let width = width(self.level);
        for (out, &block) in out.chunks_mut(BLOCK * width).zip(&self.blocks[first / BLOCK..]) {
            decode_all(self.level, &self.keys[place(block, width)], out);
        }
        &out[..out.len().min((self.count - first) * width)]
    }
}

struct Sorter<'a, 'b> {
    level: Level,
    keys: &'a mut [i32],
    /// Blocks of +∞, which fill up the last window of a merge.
    spare: Vec<usize>,
    check: Check<'b>,
}

impl Sorter<'_, '_> {
    /// Turns some blocks into keys, and returns their order. There is none if two runs turn out to
    /// be unlike, as when the values came sorted.
    fn sort(&mut self, blocks: Range<usize>) -> Result<Option<Vec<usize>>> {
        if blocks.len() <= NETWORK_BLOCKS {
            return self.by_network(blocks).map(Some);
        }
        let middle = blocks.start.midpoint(blocks.end);
        match (self.sort(blocks.start..middle)?, self.sort(middle..blocks.end)?) {
            (Some(a), Some(b)) => self.merge(&a, &b),
            _ => Ok(None),
        }
    }

    fn by_network(&mut self, blocks: Range<usize>) -> Result<Vec<usize>> {
        (self.check)()?;
        let shape = Shape::side_by_side(self.level, blocks.len() * BLOCK);
        let tile = &mut self.keys[place(blocks.start, shape.lists()).start..][..shape.size()];
        sort_to_keys(shape, bytemuck::cast_slice_mut(tile), 1, self.check)?;
        Ok(blocks.collect())
    }

    /// Merges by the shortest windows that will do. `b` is as long as `a`, or one block longer.
    fn merge(&mut self, a: &[usize], b: &[usize]) -> Result<Option<Vec<usize>>> {
        let longest = self.spare.len() / 2;
        for window in (1..=longest.ilog2()).map(|power| 1 << power) {
            let len = b.len().next_multiple_of(window);
            let (for_a, rest) = self.spare.split_at(len - a.len());
            let runs = [[a, for_a].concat(), [b, &rest[..len - b.len()]].concat()];
            let runs = [&runs[0][..], &runs[1][..]];
            if windows::are_alike(self.level, self.keys, runs, window) {
                let mut merged = vec![0; 2 * len];
                windows::merge(self.level, self.keys, runs, window, &mut merged, self.check)?;
                // The blocks that now come last take the place of those that were borrowed.
                let last = merged.split_off(a.len() + b.len());
                self.spare[..last.len()].copy_from_slice(&last);
                return Ok(Some(merged));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernels::levels;
    use crate::random::Key;

    proptest! {
        #![proptest_config(crate::testing::seeded(40))]

        /// A drift makes the runs less alike, until it takes a network to merge them.
        #[test]
        fn rows_come_out_sorted(
            seed: u64,
            count in prop_oneof![1..100usize, 2047..2050usize, 2050..20_000usize],
            atoms in prop::sample::select(vec![3, 1 << 20]),
            drift in prop::sample::select(vec![0.0, 0.0, 0.05, -0.1, 0.3, -5.0]),
        ) {
            for level in levels() {
                let width = width(level);
                let value = |(index, bits): (usize, u64)| {
                    (bits % atoms) as f32 / atoms as f32 - 0.5 + drift * (index / width) as f32 / count as f32
                };
                let values: Vec<_> = Key(seed).uniforms(0).take(count * width).enumerate().map(value).collect();
                let mut tile = values.clone();
                tile.resize(Sorted::shape(level, count).size(), f32::NAN);
                let sorted = Sorted::new(level, &mut tile, count, &|| Ok(())).unwrap();
                let mut rows = vec![0.0; count.next_multiple_of(BLOCK) * width];
                let rows = sorted.read(0, &mut rows);
                for lane in [0, width - 1] {
                    let mut expected: Vec<_> = values[lane..].iter().step_by(width).collect();
                    expected.sort_by(|a, b| a.total_cmp(b));
                    prop_assert!(rows[lane..].iter().step_by(width).eq(expected));
                }
            }
        }
    }
}
