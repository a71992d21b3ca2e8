//! Merges two sorted runs that were drawn from one law, a window at a time.
//!
//! In two such runs of n values, a value has about the same rank, give or take √n. So the first
//! stages of a bitonic merge, which compare distant rows, change almost nothing. All that they do
//! is exchange a few rows across the ends of the *windows*, the stretches of equal rank in both
//! runs. Each window can then be merged on its own, in cache, with about half of the stages.
//!
//! A run lists the numbers of its blocks within a tile, so lining windows up moves no keys.

use std::array;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::network::{finish_blocks, first_stages, unrolled};
use super::tile::BLOCK;
use super::width;

/// Where a block lies in a tile whose rows have `width` keys.
#[inline(always)]
pub fn place(block: usize, width: usize) -> Range<usize> {
    block * BLOCK * width..(block + 1) * BLOCK * width
}

/// Whether two runs of equal length are alike enough for windows of `window` blocks, an even number.
/// They are if no lane has more than half a window to exchange across any end.
pub fn are_alike(level: Level, keys: &[i32], [a, b]: [&[usize]; 2], window: usize) -> bool {
    let width = width(level);
    let is_in_order = |earlier: usize, later: usize| {
        let last_row = &keys[place(earlier, width)][(BLOCK - 1) * width..];
        last_row.iter().zip(&keys[place(later, width)]).all(|(low, high)| low <= high)
    };
    (window..a.len()).step_by(window).all(|end| {
        let (earlier, later) = (end - window / 2 - 1, end + window / 2);
        is_in_order(a[earlier], b[later]) && is_in_order(b[earlier], a[later])
    })
}

/// Merges two runs that [`are_alike`], and whose length is a multiple of `window`, a power of two.
/// `merged` gets the numbers of the blocks in their new order.
pub fn merge(
    level: Level,
    keys: &mut [i32],
    runs: [&[usize]; 2],
    window: usize,
    merged: &mut [usize],
    check: super::sort::Check,
) -> crate::Result<()> {
    let [a, b] = runs;
    for (start, blocks) in (0..).step_by(window).zip(merged.chunks_mut(2 * window)) {
        /// Between two checks, this many blocks of each run are merged, in about a millisecond.
        const CHECKED_BLOCKS: usize = 1024;
        let end = start + window;
        if end.is_multiple_of(CHECKED_BLOCKS) {
            check()?;
        }
        blocks[..window].copy_from_slice(&a[start..end]);
        blocks[window..].copy_from_slice(&b[start..end]);
        dispatch!(level, simd => {
            exchange(simd, keys, &a[start..end], &b[end..]);
            exchange(simd, keys, &b[start..end], &a[end..]);
            merge_blocks::<_, true>(simd, keys, blocks);
        });
    }
    Ok(())
}

/// Orders the last rows before an end, in one run, with the first rows after it in the other.
#[simd]
fn exchange<S: Simd>(simd: S, keys: &mut [i32], before: &[usize], after: &[usize]) {
    /// The rows between two looks at whether anything is left to exchange.
    const STEP: usize = 16;
    let width = S::i32s::LEN;
    for (&lower, &upper) in before[before.len() / 2..].iter().rev().zip(after) {
        let [lower, upper] = blocks_of::<S, 2>(keys, [lower, upper]);
        let steps = lower.rchunks_exact_mut(STEP * width).zip(upper.chunks_exact_mut(STEP * width));
        for (lower, upper) in steps {
            let last = S::i32s::from_slice(simd, &lower[(STEP - 1) * width..]);
            if last.simd_le(S::i32s::from_slice(simd, &upper[..width])).all_true() {
                return;
            }
            for (low, high) in lower.rchunks_exact_mut(width).zip(upper.chunks_exact_mut(width)) {
                let (a, b) = (S::i32s::from_slice(simd, low), S::i32s::from_slice(simd, high));
                a.min(b).store_slice(low);
                a.max(b).store_slice(high);
            }
        }
    }
}

/// Sorts two halves that are bitonic once the second is reversed (`MIRROR`), or one bitonic run.
#[simd]
fn merge_blocks<S: Simd, const MIRROR: bool>(simd: S, keys: &mut [i32], blocks: &[usize]) {
    let part = match blocks.len() {
        2 => stages::<S, MIRROR, 2>(simd, keys, blocks),
        4 | 16 => stages::<S, MIRROR, 4>(simd, keys, blocks),
        _ => stages::<S, MIRROR, 8>(simd, keys, blocks),
    };
    for run in blocks.chunks(part) {
        match *run {
            [block] => finish_blocks::<S, false>(simd, &mut keys[place(block, S::i32s::LEN)]),
            _ => merge_blocks::<S, false>(simd, keys, run),
        }
    }
}

/// Applies the [`first_stages`] of a merge. Returns the blocks in each of the runs that they leave.
#[inline(always)]
fn stages<S: Simd, const MIRROR: bool, const WAYS: usize>(
    simd: S,
    keys: &mut [i32],
    blocks: &[usize],
) -> usize {
    let (width, part) = (S::i32s::LEN, blocks.len() / WAYS);
    let turned = |way: usize, index: usize, len: usize| {
        if MIRROR && way >= WAYS / 2 { len - 1 - index } else { index }
    };
    for index in 0..part {
        let numbers = array::from_fn(|way| blocks[way * part + turned(way, index, part)]);
        let picked = blocks_of::<S, WAYS>(keys, numbers);
        for row in 0..BLOCK {
            let start = |way| width * turned(way, row, BLOCK);
            let mut rows = [S::i32s::splat(simd, 0); WAYS];
            unrolled!(way in WAYS => {
                rows[way] = S::i32s::from_slice(simd, &picked[way][start(way)..][..width]);
            });
            first_stages::<S, false, MIRROR, WAYS>(&mut rows);
            unrolled!(way in WAYS => rows[way].store_slice(&mut picked[way][start(way)..][..width]));
        }
    }
    part
}

#[inline(always)]
fn blocks_of<S: Simd, const N: usize>(keys: &mut [i32], numbers: [usize; N]) -> [&mut [i32]; N] {
    let places = array::from_fn(|index| place(numbers[index], S::i32s::LEN));
    let mut blocks = keys.get_disjoint_mut(places).expect("no block is listed twice");
    // A length that the compiler knows spares the loops their bounds checks.
    unrolled!(index in N => {
        blocks[index] = &mut std::mem::take(&mut blocks[index])[..BLOCK * S::i32s::LEN];
    });
    blocks
}
