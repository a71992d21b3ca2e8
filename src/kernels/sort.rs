//! Sorts all the lanes of a tile at once, with one bitonic network run down its rows.
//!
//! Every comparator puts the smaller value in the earlier row. Rows past the end therefore act as
//! +∞ without being stored, and any length can be sorted. The network is walked depth first, to
//! stay in cache. Its speed is limited by stores, so each trip through the registers applies three
//! of its stages; with a fourth, the comparisons become the limit and nothing is gained.

use std::{array, mem};

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::network::{
    MAX_SHORT, compare, finish_merge, first_stages, lane_stages, sort_short, unrolled,
};
use super::tile::{MIN_ROWS, Shape, decode};
use crate::Result;

/// The keys in one register.
type Row<const WIDTH: usize> = [i32; WIDTH];

/// Merges of at least this many rows check for cancellation. Shorter ones end soon enough.
const CHECKED_SPAN: usize = 1 << 16;

/// A long sort calls this now and then, and stops if it returns an error.
pub type Check<'a> = &'a dyn Fn() -> Result<()>;

/// Sorts each list of a tile.
pub fn sort(shape: Shape, tile: &mut [f32], check: Check) -> Result<()> {
    let keys = sort_to_keys(shape, tile, 1, check)?;
    dispatch!(shape.level, simd => decode_all(simd, keys));
    Ok(())
}

#[simd]
fn decode_all<S: Simd>(simd: S, keys: &mut [i32]) {
    for row in keys.chunks_exact_mut(S::i32s::LEN) {
        decode(simd, row).store_slice(bytemuck::cast_slice_mut(row));
    }
}

/// Turns a tile into keys, and sorts each list just far enough that every run of `grain` rows holds
/// the right ones in some order. Returns the rows that are not scratch.
pub(super) fn sort_to_keys<'a>(
    shape: Shape,
    tile: &'a mut [f32],
    grain: usize,
    check: Check,
) -> Result<&'a mut [i32]> {
    assert_eq!(tile.len(), shape.size());
    let used = shape.count * shape.lists();
    tile[used..].fill(f32::INFINITY);
    let keys = bytemuck::cast_slice_mut(tile);
    let job = Job { is_folded: shape.is_folded, grain, check };
    dispatch!(shape.level, simd => sort_keys::<_, false>(simd, keys, job))?;
    Ok(&mut keys[..used])
}

/// [`sort_to_keys`] for rows of 16-bit keys, side by side, with two keys in each word. There are too
/// few rows to need a check.
pub(super) fn sort_narrow_keys(level: Level, words: &mut [i32], grain: usize) -> Result<()> {
    let job = Job { is_folded: false, grain, check: &|| Ok(()) };
    dispatch!(level, simd => sort_keys::<_, true>(simd, words, job))
}

/// How to sort, and how far.
#[derive(Clone, Copy)]
struct Job<'a> {
    is_folded: bool,
    grain: usize,
    check: Check<'a>,
}

#[inline(always)]
fn sort_keys<S: Simd, const NARROW: bool>(simd: S, keys: &mut [i32], job: Job) -> Result<()> {
    // The length of an array cannot depend on `S`, so the width becomes a parameter of its own.
    match const { S::i32s::LEN } {
        16 => sort_rows::<S, 16, NARROW>(simd, keys.as_chunks_mut().0, job),
        8 => sort_rows::<S, 8, NARROW>(simd, keys.as_chunks_mut().0, job),
        _ => sort_rows::<S, 4, NARROW>(simd, keys.as_chunks_mut().0, job),
    }
}

#[simd]
fn sort_rows<S: Simd, const WIDTH: usize, const NARROW: bool>(
    simd: S,
    rows: &mut [Row<WIDTH>],
    job: Job,
) -> Result<()> {
    if NARROW || !job.is_folded {
        return sort_lanes::<S, WIDTH, NARROW>(simd, rows, job);
    }
    sort_lanes::<S, WIDTH, NARROW>(simd, rows, Job { grain: 1, ..job })?;
    merge_lanes::<S, WIDTH, 2>(simd, rows, job)?;
    merge_lanes::<S, WIDTH, 4>(simd, rows, job)?;
    merge_lanes::<S, WIDTH, 8>(simd, rows, job)?;
    merge_lanes::<S, WIDTH, 16>(simd, rows, job)
}

#[simd]
fn sort_lanes<S: Simd, const WIDTH: usize, const NARROW: bool>(
    simd: S,
    rows: &mut [Row<WIDTH>],
    job: Job,
) -> Result<()> {
    if rows.len().is_power_of_two() && rows.len() <= MAX_SHORT {
        sort_short::<S, NARROW>(simd, rows.as_flattened_mut());
        return Ok(());
    }
    let span = rows.len().next_power_of_two();
    for half in rows.chunks_mut(span / 2) {
        sort_lanes::<S, WIDTH, NARROW>(simd, half, Job { grain: 1, ..job })?;
    }
    merge::<S, WIDTH, NARROW, true>(simd, rows, span, job)
}

/// Merges the two sorted halves of each `GROUP` lanes, if there are that many.
#[inline(always)]
fn merge_lanes<S: Simd, const WIDTH: usize, const GROUP: usize>(
    simd: S,
    rows: &mut [Row<WIDTH>],
    job: Job,
) -> Result<()> {
    if GROUP > WIDTH {
        return Ok(());
    }
    let span = rows.len();
    let (upper, lower) = rows.split_at_mut(span / 2);
    for (upper, lower) in upper.iter_mut().zip(lower.iter_mut().rev()) {
        let keys = [S::i32s::from_slice(simd, upper), S::i32s::from_slice(simd, lower)];
        let keys = lane_stages::<S, GROUP>(keys);
        keys[0].store_slice(upper);
        keys[1].store_slice(lower);
    }
    // Each lane is now a bitonic run. Only the last merge may stop early.
    let grain = if GROUP == WIDTH { job.grain } else { 1 };
    merge::<S, WIDTH, false, false>(simd, rows, span, Job { grain, ..job })
}

/// Sorts `span` rows that are two sorted halves (`MIRROR`) or one bitonic run.
#[simd]
fn merge<S: Simd, const WIDTH: usize, const NARROW: bool, const MIRROR: bool>(
    simd: S,
    rows: &mut [Row<WIDTH>],
    span: usize,
    job: Job,
) -> Result<()> {
    if span >= CHECKED_SPAN {
        (job.check)()?;
    }
    let part = match (span / MIN_ROWS, rows.len() == span) {
        (1, _) => MIN_ROWS,
        (2, true) => stages::<S, WIDTH, NARROW, MIRROR, 2>(simd, rows),
        (4 | 16, true) => stages::<S, WIDTH, NARROW, MIRROR, 4>(simd, rows),
        (_, true) => stages::<S, WIDTH, NARROW, MIRROR, 8>(simd, rows),
        (_, false) => ragged_stage::<S, WIDTH, NARROW, MIRROR>(simd, rows, span),
    };
    if job.grain.is_multiple_of(part) {
        return Ok(());
    }
    if part == MIN_ROWS {
        finish_merge::<S, NARROW>(simd, rows.as_flattened_mut());
    } else {
        for run in rows.chunks_mut(part) {
            merge::<S, WIDTH, NARROW, false>(simd, run, part, job)?;
        }
    }
    Ok(())
}

/// Applies the [`first_stages`] of a merge. Returns the length of the runs that they leave.
#[inline(always)]
fn stages<
    S: Simd,
    const WIDTH: usize,
    const NARROW: bool,
    const MIRROR: bool,
    const WAYS: usize,
>(
    simd: S,
    rows: &mut [Row<WIDTH>],
) -> usize {
    let part = rows.len() / WAYS;
    let mut rest = rows;
    let runs: [&mut [Row<WIDTH>]; WAYS] = array::from_fn(|_| {
        let run;
        (run, rest) = mem::take(&mut rest).split_at_mut(part);
        run
    });
    for (ahead, back) in (0..part).zip((0..part).rev()) {
        let offset = |way: usize| if MIRROR && way >= WAYS / 2 { back } else { ahead };
        let mut keys = [S::i32s::splat(simd, 0); WAYS];
        unrolled!(way in WAYS => keys[way] = S::i32s::from_slice(simd, &runs[way][offset(way)]));
        first_stages::<S, NARROW, MIRROR, WAYS>(&mut keys);
        unrolled!(way in WAYS => keys[way].store_slice(&mut runs[way][offset(way)]));
    }
    part
}

/// The first stage of a merge of `span` rows, of which only the first ones exist.
#[inline(always)]
fn ragged_stage<S: Simd, const WIDTH: usize, const NARROW: bool, const MIRROR: bool>(
    simd: S,
    rows: &mut [Row<WIDTH>],
    span: usize,
) -> usize {
    let half = span / 2;
    if let Some((lower, upper)) = rows.split_at_mut_checked(half) {
        for (offset, high) in upper.iter_mut().enumerate() {
            let low = &mut lower[if MIRROR { half - 1 - offset } else { offset }];
            let (a, b) = (S::i32s::from_slice(simd, low), S::i32s::from_slice(simd, high));
            let (lesser, greater) = compare::<S, NARROW>(a, b);
            lesser.store_slice(low);
            greater.store_slice(high);
        }
    }
    half
}
