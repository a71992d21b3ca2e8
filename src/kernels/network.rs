//! The pieces of a sorting network that work within the registers.
//!
//! A register holds 32-bit keys, or twice as many 16-bit ones if `NARROW` is set.

use fearless_simd::prelude::*;

/// The rows that [`sort_leaf`] sorts.
pub const LEAF: usize = 16;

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
pub fn stage<S: Simd, const NARROW: bool, const WAYS: usize>(
    keys: &mut [S::i32s; WAYS],
    mask: usize,
) {
    unrolled!(low in WAYS => if low < low ^ mask {
        let high = low ^ mask;
        (keys[low], keys[high]) = compare::<S, NARROW>(keys[low], keys[high]);
    });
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
pub fn sort_leaf<S: Simd, const NARROW: bool>(keys: &mut [S::i32s; LEAF]) {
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
