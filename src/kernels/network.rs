//! The pieces of a sorting network whose size is fixed.
//!
//! A register holds 32-bit keys, or twice as many 16-bit ones if `NARROW` is set.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::tile::flip_negatives;

/// The rows that [`sort_leaf`] sorts.
const LEAF: usize = 16;

/// The most rows that [`sort_short`] sorts. With AVX-512 they take 32 KiB, the size of a common L1
/// cache.
pub const MAX_SHORT: usize = 512;

/// `for $index in 0..$count`, for a count of up to 16. The compiler does not unroll these loops by
/// itself, and only constant indices let it keep an array of keys in registers.
macro_rules! unrolled {
    ($index:ident in $count:expr => $body:expr) => {
        unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident, $count:expr, $body:expr, $($value:literal)+) => {
        $(if $value < $count {
            // The remainder changes no index that runs. It keeps those that do not run in bounds.
            let $index: usize = $value % $count;
            $body;
        })+
    };
}
pub(super) use unrolled;

/// Applies a [`pass`] for each list of three masks.
macro_rules! passes {
    ($simd:ident, $keys:ident: $($masks:expr),+) => {{
        $(pass::<S, NARROW>($simd, $keys, const { Plan::new($masks) });)+
    }};
}

/// Sorts a power of two of rows, from 64 to 512. Floats become keys as they are first read.
///
/// Merging runs of n rows takes the masks n − 1, n/4, n/8, …, 1. The passes below list those for
/// n = 32, 64 and so on, three at a time, so one pass may end a merge and begin the next.
#[simd]
pub fn sort_short<S: Simd, const NARROW: bool>(simd: S, keys: &mut [i32]) {
    let width = S::i32s::LEN;
    for run in keys.chunks_exact_mut(LEAF * width) {
        let mut rows = [S::i32s::splat(simd, 0); LEAF];
        unrolled!(row in LEAF => rows[row] = S::i32s::from_slice(simd, &run[row * width..][..width]));
        if !NARROW {
            unrolled!(row in LEAF => rows[row] = flip_negatives::<S>(rows[row]));
        }
        sort_leaf::<S, NARROW>(&mut rows);
        unrolled!(row in LEAF => rows[row].store_slice(&mut run[row * width..][..width]));
    }
    let rows = keys.len() / width;
    passes!(simd, keys: [31, 8, 4], [2, 1, 63], [16, 8, 4]);
    if rows >= 128 {
        passes!(simd, keys: [2, 1, 127], [32, 16, 8]);
    }
    if rows >= 256 {
        passes!(simd, keys: [4, 2, 1], [255, 64, 32], [16, 8, 4]);
    }
    if rows == 512 {
        passes!(simd, keys: [2, 1, 511], [128, 64, 32], [16, 8, 4]);
    }
    passes!(simd, keys: [4, 2, 1]);
}

/// Sorts each run of 64 rows, given that it is bitonic.
#[inline(always)]
pub fn finish_merge<S: Simd, const NARROW: bool>(simd: S, keys: &mut [i32]) {
    passes!(simd, keys: [32, 16, 8], [4, 2, 1]);
}

/// Three stages of the network, applied to eight rows at a time, one in each register.
///
/// The stage of a mask orders each row with the one whose position differs in the bits of that
/// mask. The highest bits of the three masks say which register a row goes to.
struct Plan {
    /// The length of the runs within which the stages act.
    span: usize,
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
        let picked: usize = 1 << a.ilog2() | 1 << b.ilog2() | 1 << c.ilog2();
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
        Self { span: 2 << picked.ilog2(), picked, places, masks }
    }
}

/// Applies the stages of a [`Plan`] to all the rows, in one trip through the registers.
#[inline(always)]
fn pass<S: Simd, const NARROW: bool>(simd: S, keys: &mut [i32], plan: Plan) {
    let width = S::i32s::LEN;
    for run in keys.chunks_exact_mut(plan.span * width) {
        let mut next = 0;
        for _ in 0..plan.span / 8 {
            let rest = next & !plan.picked & (plan.span - 1);
            let start =
                |way: usize| width * ((rest ^ plan.places[way].flipped) | plan.places[way].picked);
            let mut rows = [S::i32s::splat(simd, 0); 8];
            unrolled!(way in 8 => rows[way] = S::i32s::from_slice(simd, &run[start(way)..][..width]));
            unrolled!(index in 3 => stage::<S, NARROW, 8>(&mut rows, plan.masks[index]));
            unrolled!(way in 8 => rows[way].store_slice(&mut run[start(way)..][..width]));
            // This counts up in the bits that are not picked.
            next = (rest | plan.picked) + 1;
        }
    }
}

/// The lesser and the greater key of each lane.
#[inline(always)]
pub fn compare<S: Simd, const NARROW: bool>(a: S::i32s, b: S::i32s) -> (S::i32s, S::i32s) {
    if NARROW {
        let (a, b): (S::i16s, S::i16s) = (a.bitcast(), b.bitcast());
        (a.min(b).bitcast(), a.max(b).bitcast())
    } else {
        (a.min(b), a.max(b))
    }
}

/// Orders each register with the one whose index differs in the bits of `mask`.
#[inline(always)]
fn stage<S: Simd, const NARROW: bool, const WAYS: usize>(keys: &mut [S::i32s; WAYS], mask: usize) {
    unrolled!(low in WAYS => if low < low ^ mask {
        let high = low ^ mask;
        (keys[low], keys[high]) = compare::<S, NARROW>(keys[low], keys[high]);
    });
}

/// The first log₂ `WAYS` stages of a merge of two sorted halves (`MIRROR`) or of one bitonic run.
/// They leave `WAYS` bitonic runs in the right order. Each register has a row of one of those.
#[inline(always)]
pub fn first_stages<S: Simd, const NARROW: bool, const MIRROR: bool, const WAYS: usize>(
    keys: &mut [S::i32s; WAYS],
) {
    stage::<S, NARROW, WAYS>(keys, if MIRROR { WAYS - 1 } else { WAYS / 2 });
    stage::<S, NARROW, WAYS>(keys, WAYS / 4);
    stage::<S, NARROW, WAYS>(keys, WAYS / 8);
}

/// The stages that cross lanes, in a merge of each `GROUP` lanes of 32-bit keys. The two rows are
/// equally far from the two ends of the tile.
#[inline(always)]
pub fn lane_stages<S: Simd, const GROUP: usize>([upper, lower]: [S::i32s; 2]) -> [S::i32s; 2] {
    let mut rows = [
        order_lanes::<S>(upper, swap_lanes::<S>(lower, GROUP - 1), GROUP / 2),
        order_lanes::<S>(lower, swap_lanes::<S>(upper, GROUP - 1), GROUP / 2),
    ];
    unrolled!(step in 3 => if GROUP >> (step + 2) > 0 {
        let bit = GROUP >> (step + 2);
        unrolled!(row in 2 => {
            rows[row] = order_lanes::<S>(rows[row], swap_lanes::<S>(rows[row], bit), bit);
        });
    });
    rows
}

/// Swaps each lane with the one whose index differs in the bits of `mask`.
#[inline(always)]
fn swap_lanes<S: Simd>(keys: S::i32s, mask: usize) -> S::i32s {
    let mut swapped = keys;
    unrolled!(lane in S::i32s::LEN => swapped[lane] = keys[(lane ^ mask) % S::i32s::LEN]);
    swapped
}

/// The greater key in the lanes whose index has `bit` set, and the lesser in the others.
#[inline(always)]
fn order_lanes<S: Simd>(a: S::i32s, b: S::i32s, bit: usize) -> S::i32s {
    let (mut ordered, greater) = (a.min(b), a.max(b));
    unrolled!(lane in S::i32s::LEN => if lane & bit != 0 {
        ordered[lane] = greater[lane];
    });
    ordered
}

/// Orders each listed pair of registers.
macro_rules! exchange {
    ($keys:ident: $($low:literal $high:literal),+) => {{
        $(($keys[$low], $keys[$high]) = compare::<S, NARROW>($keys[$low], $keys[$high]);)+
    }};
}

/// Batcher's odd-even merge sort: 63 comparators, against 80 for the bitonic network.
#[inline(always)]
fn sort_leaf<S: Simd, const NARROW: bool>(keys: &mut [S::i32s; LEAF]) {
    let (lower, upper) = keys.split_at_mut(8);
    sort_8::<S, NARROW>(lower);
    sort_8::<S, NARROW>(upper);
    exchange!(keys: 0 8, 4 12, 4 8, 2 10, 6 14, 6 10, 2 4, 6 8, 10 12);
    exchange!(keys: 1 9, 5 13, 5 9, 3 11, 7 15, 7 11, 3 5, 7 9, 11 13);
    exchange!(keys: 1 2, 3 4, 5 6, 7 8, 9 10, 11 12, 13 14);
}

#[inline(always)]
fn sort_8<S: Simd, const NARROW: bool>(keys: &mut [S::i32s]) {
    exchange!(keys: 0 1, 2 3, 0 2, 1 3, 1 2);
    exchange!(keys: 4 5, 6 7, 4 6, 5 7, 5 6);
    exchange!(keys: 0 4, 2 6, 2 4, 1 5, 3 7, 3 5, 1 2, 3 4, 5 6);
}
