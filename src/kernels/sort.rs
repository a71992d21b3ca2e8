//! Sorts the eight columns of a tile at once, with one bitonic network run down its rows.
//!
//! Every comparator puts the smaller value in the earlier row. Rows past the end therefore act as
//! +∞ without being stored, and any length can be sorted. The network is walked depth first, to
//! stay in cache, and three of its stages are applied per trip through the registers. Its speed is
//! limited by stores, and a fourth stage would need more registers than there are.

use std::{array, mem};

use fearless_simd::{Level, dispatch, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{BATCH, Row};
use crate::Result;

/// `for $index in 0..$count`, for a count of up to 8. The compiler does not unroll these loops by
/// itself, and only constant indices let it keep an array of keys in registers.
macro_rules! unrolled {
    ($index:ident in $count:expr => $body:expr) => {
        unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7)
    };
    ($index:ident, $count:expr, $body:expr, $($value:literal)+) => {
        $(if $value < $count {
            // The remainder changes no index that runs. It keeps those that do not run in bounds.
            let $index: usize = $value % $count;
            $body;
        })+
    };
}

/// The shortest run that is sorted or merged as one block.
const LEAF: usize = BATCH;

/// The longest run that is sorted without recursion. It takes 32 KiB, the size of a common L1
/// cache.
const MAX_BLOCK: usize = 1024;

/// Merges of at least this many rows check for cancellation. Shorter ones end soon enough.
const CHECKED_SPAN: usize = 1 << 16;

/// The rows that a tile needs in order to sort `count` values a column.
pub const fn tile_len(count: usize) -> usize {
    count.next_multiple_of(LEAF)
}

/// A long sort calls this now and then, and stops if it returns an error.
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
    // The network splits runs at powers of two, so it stops at the largest that divides `grain`.
    let aligned_grain = 1 << grain.trailing_zeros();
    dispatch!(level, simd => sort_rows(simd, tile, aligned_grain, check))
}

#[simd]
fn sort_rows<S: Simd>(simd: S, rows: &mut [Row], grain: usize, check: Check) -> Result<()> {
    if rows.len().is_power_of_two() && rows.len() <= MAX_BLOCK {
        sort_block(simd, rows);
        return Ok(());
    }
    let span = rows.len().next_power_of_two();
    for half in rows.chunks_mut(span / 2) {
        sort_rows(simd, half, 1, check)?;
    }
    merge::<S, true>(simd, rows, span, grain, check)
}

/// Sorts a power of two of rows, from 64 to 1,024.
///
/// Merging runs of n rows takes the masks n − 1, n/4, n/8, …, 1. The passes below list those for
/// n = 32, 64 and so on, three at a time, so one pass may end a merge and begin the next.
#[simd]
fn sort_block<S: Simd>(simd: S, rows: &mut [Row]) {
    for run in rows.as_chunks_mut::<16>().0 {
        let mut keys: [_; 16] = array::from_fn(|row| run[row].keys(simd));
        sort_16(&mut keys);
        *run = keys.map(|key| Row(key.to_array()));
    }
    pass::<S, 32>(simd, rows, const { Plan::new([31, 8, 4]) });
    pass::<S, 64>(simd, rows, const { Plan::new([2, 1, 63]) });
    pass::<S, 32>(simd, rows, const { Plan::new([16, 8, 4]) });
    if rows.len() >= 128 {
        pass::<S, 128>(simd, rows, const { Plan::new([2, 1, 127]) });
        pass::<S, 64>(simd, rows, const { Plan::new([32, 16, 8]) });
    }
    if rows.len() >= 256 {
        pass::<S, 8>(simd, rows, const { Plan::new([4, 2, 1]) });
        pass::<S, 256>(simd, rows, const { Plan::new([255, 64, 32]) });
        pass::<S, 32>(simd, rows, const { Plan::new([16, 8, 4]) });
    }
    if rows.len() >= 512 {
        pass::<S, 512>(simd, rows, const { Plan::new([2, 1, 511]) });
        pass::<S, 256>(simd, rows, const { Plan::new([128, 64, 32]) });
        pass::<S, 32>(simd, rows, const { Plan::new([16, 8, 4]) });
    }
    if rows.len() == 1024 {
        pass::<S, 1024>(simd, rows, const { Plan::new([2, 1, 1023]) });
        pass::<S, 512>(simd, rows, const { Plan::new([256, 128, 64]) });
        pass::<S, 64>(simd, rows, const { Plan::new([32, 16, 8]) });
    }
    pass::<S, 8>(simd, rows, const { Plan::new([4, 2, 1]) });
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
    if span >= CHECKED_SPAN {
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
        pass::<S, 64>(simd, rows, const { Plan::new([32, 16, 8]) });
        pass::<S, 8>(simd, rows, const { Plan::new([4, 2, 1]) });
    } else {
        for run in rows.chunks_mut(part) {
            merge::<S, false>(simd, run, part, grain, check)?;
        }
    }
    Ok(())
}

/// Three stages of the network, applied to eight rows at a time, one in each register.
///
/// The stage of a mask orders each row with the one whose position differs in the bits of that
/// mask. The highest bits of the three masks say which register a row goes to.
struct Plan {
    /// The highest bit of each of the three masks.
    picked: usize,
    places: [Place; 8],
    /// The masks, as they act on the indices of the registers.
    masks: [usize; 3],
}

/// Which row goes to one register.
#[derive(Clone, Copy)]
struct Place {
    /// The values of the picked bits in the row's position.
    picked: usize,
    /// The other bits of the position, if a mirror stage flips them for this register.
    flipped: usize,
}

impl Plan {
    const fn new([a, b, c]: [usize; 3]) -> Self {
        let picked = 1 << a.ilog2() | 1 << b.ilog2() | 1 << c.ilog2();
        let mut places = [Place { picked: 0, flipped: 0 }; 8];
        let (mut masks, mut way, mut bits) = ([0; 3], 0, 0);
        while way < 8 {
            let flipped = if way < 4 { 0 } else { (a | b | c) & !picked };
            places[way] = Place { picked: bits, flipped };
            unrolled!(stage in 3 => if [a, b, c][stage] & picked == bits {
                masks[stage] = way;
            });
            // This counts up in the picked bits alone: setting the others lets the carry pass.
            (way, bits) = (way + 1, (bits | !picked).wrapping_add(1) & picked);
        }
        Self { picked, places, masks }
    }
}

/// Applies the stages of a [`Plan`] to each run of `SPAN` rows, in one trip through the registers.
#[inline(always)]
fn pass<S: Simd, const SPAN: usize>(simd: S, rows: &mut [Row], plan: Plan) {
    for run in rows.as_chunks_mut::<SPAN>().0 {
        let mut next = 0;
        for _ in 0..SPAN / 8 {
            let (rest, mut keys) = (next & !plan.picked & (SPAN - 1), [i32x8::splat(simd, 0); 8]);
            let row = |way: usize| (rest ^ plan.places[way].flipped) | plan.places[way].picked;
            unrolled!(way in 8 => keys[way] = run[row(way)].keys(simd));
            unrolled!(index in 3 => stage(&mut keys, plan.masks[index]));
            unrolled!(way in 8 => run[row(way)] = Row(keys[way].to_array()));
            // This counts up in the bits that are not picked.
            next = (rest | plan.picked) + 1;
        }
    }
}

/// Orders each register with the one whose index differs in the bits of `mask`.
#[inline(always)]
fn stage<S: Simd, const WAYS: usize>(keys: &mut [i32x8<S>; WAYS], mask: usize) {
    unrolled!(low in WAYS => if low < low ^ mask {
        let high = low ^ mask;
        (keys[low], keys[high]) = (keys[low].min(keys[high]), keys[low].max(keys[high]));
    });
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
        let mut keys = [i32x8::splat(simd, 0); WAYS];
        unrolled!(way in WAYS => keys[way] = runs[way][offset(way)].keys(simd));
        stage(&mut keys, if MIRROR { WAYS - 1 } else { WAYS / 2 });
        stage(&mut keys, WAYS / 4);
        stage(&mut keys, WAYS / 8);
        unrolled!(way in WAYS => runs[way][offset(way)] = Row(keys[way].to_array()));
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

/// Orders each listed pair of registers.
macro_rules! exchange {
    ($keys:ident: $($low:literal $high:literal),+) => {{
        $(($keys[$low], $keys[$high]) =
            ($keys[$low].min($keys[$high]), $keys[$low].max($keys[$high]));)+
    }};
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
