//! Sorts the eight columns of a tile at once, with one bitonic network run down its rows.
//!
//! Every comparator puts the smaller value in the earlier row. Rows past the end therefore act as
//! +∞ without being stored, and any length can be sorted. The network is walked depth first, to
//! stay in cache, and up to three of its stages are applied per trip through the registers.

use std::{array, mem};

use fearless_simd::{Level, dispatch, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{BATCH, Row};
use crate::Result;

/// Runs of this many rows are handled by straight-line code.
const LEAF: usize = BATCH;

/// The rows that a tile needs in order to sort `count` values a column.
pub const fn tile_len(count: usize) -> usize {
    count.next_multiple_of(LEAF)
}

/// Asked now and then during a long sort, which an error from it ends.
pub type Check<'a> = &'a dyn Fn() -> Result<()>;

/// Sorts each column of `tile[..count]`, just far enough that every run of `grain` rows holds the
/// right values in some order. `tile` has [`tile_len`] rows, and those past `count` are scratch.
pub fn sort(
    level: Level,
    tile: &mut [Row],
    count: usize,
    grain: usize,
    check: Check,
) -> Result<()> {
    assert_eq!(tile.len(), tile_len(count));
    tile[count..].fill(Row::PADDING);
    let aligned_grain = 1 << grain.trailing_zeros();
    dispatch!(level, simd => sort_rows(simd, tile, aligned_grain, check))
}

#[simd]
fn sort_rows<S: Simd>(simd: S, rows: &mut [Row], grain: usize, check: Check) -> Result<()> {
    if let Ok(leaf) = rows.try_into() {
        sort_leaf(simd, leaf);
        return Ok(());
    }
    let span = rows.len().next_power_of_two();
    for half in rows.chunks_mut(span / 2) {
        sort_rows(simd, half, 1, check)?;
    }
    merge::<S, true>(simd, rows, span, grain, check)
}

/// Sorts `span` rows that are two sorted halves (`MIRROR`) or one bitonic run.
#[simd]
fn merge<S: Simd, const MIRROR: bool>(
    simd: S,
    rows: &mut [Row],
    span: usize,
    grain: usize,
    check: Check,
) -> Result<()> {
    if span >= 1 << 16 {
        check()?;
    }
    let part = match (span / LEAF, rows.len() == span) {
        (2, true) => stages::<S, 2, MIRROR>(simd, rows),
        (4 | 16, true) => stages::<S, 4, MIRROR>(simd, rows),
        (_, true) => stages::<S, 8, MIRROR>(simd, rows),
        (_, false) => ragged_stage::<S, MIRROR>(simd, rows, span),
    };
    if part <= grain {
        return Ok(());
    }
    if part == LEAF {
        for leaf in rows.as_chunks_mut::<LEAF>().0 {
            stages::<S, 8, false>(simd, leaf);
            finish_runs_of_8(simd, leaf);
        }
    } else {
        for run in rows.chunks_mut(part) {
            merge::<S, false>(simd, run, part, grain, check)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn sort_leaf<S: Simd>(simd: S, leaf: &mut [Row; LEAF]) {
    for run in leaf.as_chunks_mut::<16>().0 {
        let mut keys: [_; 16] = array::from_fn(|row| run[row].keys(simd));
        sort_16(&mut keys);
        *run = keys.map(|key| Row(key.to_array()));
    }
    for run in leaf.as_chunks_mut::<32>().0 {
        stages::<S, 4, true>(simd, run);
    }
    finish_runs_of_8(simd, leaf);
    stages::<S, 8, true>(simd, leaf);
    finish_runs_of_8(simd, leaf);
}

#[inline(always)]
fn finish_runs_of_8<S: Simd>(simd: S, leaf: &mut [Row; LEAF]) {
    for run in leaf.as_chunks_mut::<8>().0 {
        stages::<S, 8, false>(simd, run);
    }
}

/// Applies the first log₂ `WAYS` stages of a merge, which leaves `WAYS` bitonic runs in the right
/// order. Returns their length.
#[inline(always)]
fn stages<S: Simd, const WAYS: usize, const MIRROR: bool>(simd: S, rows: &mut [Row]) -> usize {
    let part = rows.len() / WAYS;
    let mut rest = rows;
    let runs: [&mut [Row]; WAYS] = array::from_fn(|_| {
        let run;
        (run, rest) = mem::take(&mut rest).split_at_mut(part);
        run
    });
    for (ahead, back) in (0..part).zip((0..part).rev()) {
        let offset = |way: usize| if MIRROR && way >= WAYS / 2 { back } else { ahead };
        let mut keys: [_; WAYS] = array::from_fn(|way| runs[way][offset(way)].keys(simd));
        merge_registers::<S, MIRROR>(&mut keys);
        for way in 0..WAYS {
            runs[way][offset(way)] = Row(keys[way].to_array());
        }
    }
    part
}

/// The first stage of a merge of `span` rows, of which only the first ones exist.
#[inline(always)]
fn ragged_stage<S: Simd, const MIRROR: bool>(simd: S, rows: &mut [Row], span: usize) -> usize {
    let half = span / 2;
    if let Some((lower, upper)) = rows.split_at_mut_checked(half) {
        for (offset, high) in upper.iter_mut().enumerate() {
            let low = &mut lower[if MIRROR { half - 1 - offset } else { offset }];
            let (a, b) = (low.keys(simd), high.keys(simd));
            (*low, *high) = (Row(a.min(b).to_array()), Row(a.max(b).to_array()));
        }
    }
    half
}

/// Orders each listed pair of registers. Spelled out, because loops of this shape stay rolled.
macro_rules! exchange {
    ($keys:ident: $($low:literal $high:literal),+) => {{
        $(($keys[$low], $keys[$high]) =
            ($keys[$low].min($keys[$high]), $keys[$low].max($keys[$high]));)+
    }};
}

#[inline(always)]
fn merge_registers<S: Simd, const MIRROR: bool>(keys: &mut [i32x8<S>]) {
    match (keys.len(), MIRROR) {
        (2, _) => exchange!(keys: 0 1),
        (4, true) => exchange!(keys: 0 3, 1 2, 0 1, 2 3),
        (4, false) => exchange!(keys: 0 2, 1 3, 0 1, 2 3),
        (_, true) => exchange!(keys: 0 7, 1 6, 2 5, 3 4),
        (_, false) => exchange!(keys: 0 4, 1 5, 2 6, 3 7),
    }
    if keys.len() == 8 {
        exchange!(keys: 0 2, 1 3, 4 6, 5 7, 0 1, 2 3, 4 5, 6 7);
    }
}

/// Batcher's odd-even merge sort: 63 comparators, against 80 for the bitonic network.
#[inline(always)]
fn sort_16<S: Simd>(keys: &mut [i32x8<S>; 16]) {
    let (lower, upper) = keys.split_at_mut(8);
    sort_8(lower);
    sort_8(upper);
    exchange!(keys: 0 8, 4 12, 4 8, 2 10, 6 14, 6 10, 2 4, 6 8, 10 12);
    exchange!(keys: 1 9, 5 13, 5 9, 3 11, 7 15, 7 11, 3 5, 7 9, 11 13);
    exchange!(keys: 1 2, 3 4, 5 6, 7 8, 9 10, 11 12, 13 14);
}

#[inline(always)]
fn sort_8<S: Simd>(keys: &mut [i32x8<S>]) {
    exchange!(keys: 0 1, 2 3, 0 2, 1 3, 1 2);
    exchange!(keys: 4 5, 6 7, 4 6, 5 7, 5 6);
    exchange!(keys: 0 4, 2 6, 2 4, 1 5, 3 7, 3 5, 1 2, 3 4, 5 6);
}
