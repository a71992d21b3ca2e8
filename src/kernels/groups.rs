//! Within-group sums of a kernel matrix, for many groupings at once.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// How many groupings share one pass over the matrix.
pub const GROUPINGS: usize = 16;

/// For each grouping, Σ `weights[group]` × the sum of `lower` over the group's pairs.
///
/// `lower` lists the strict lower triangle row by row. `groups[i]` holds the group of item `i` in
/// each grouping, as a whole number.
pub fn within_sums(
    level: Level,
    lower: &[f64],
    groups: &[[f64; GROUPINGS]],
    weights: &[f64],
) -> [f64; GROUPINGS] {
    dispatch!(level, simd => sum_all(simd, lower, groups, weights))
}

#[simd]
fn sum_all<S: Simd>(
    simd: S,
    mut lower: &[f64],
    groups: &[[f64; GROUPINGS]],
    weights: &[f64],
) -> [f64; GROUPINGS] {
    let halves = |groups: &[f64; GROUPINGS]| {
        [f64x8::from_slice(simd, &groups[..8]), f64x8::from_slice(simd, &groups[8..])]
    };
    let (zero, mut totals) = (f64x8::splat(simd, 0.0), [0.0; GROUPINGS]);
    for (item, own) in groups.iter().enumerate() {
        let (own_halves, mut sums) = (halves(own), [zero; 2]);
        for (&entry, other) in lower.split_off(..item).unwrap_or_default().iter().zip(groups) {
            let (entry, other) = (f64x8::splat(simd, entry), halves(other));
            for half in 0..2 {
                sums[half] += own_halves[half].simd_eq(other[half]).select(entry, zero);
            }
        }
        let sums = [sums[0].to_array(), sums[1].to_array()];
        for ((total, sum), &group) in totals.iter_mut().zip(sums.as_flattened()).zip(own) {
            *total += sum * weights[group as u32 as usize];
        }
    }
    totals
}
