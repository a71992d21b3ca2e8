//! Owen scrambling of low-discrepancy points.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use sobol_burley::parts::owen_scramble_rev;

use super::BATCH;

/// Scrambles the bit-reversed points `base ^ offsets[i]`, and writes them as fractions of 2⁶⁴.
pub fn scramble(
    level: Level,
    base: u32,
    offsets: &[u32; BATCH],
    seed: u64,
    out: &mut [u64; BATCH],
) {
    dispatch!(level, simd => scramble_all(simd, base, offsets, seed, out));
}

#[simd]
fn scramble_all<S: Simd>(
    _: S,
    base: u32,
    offsets: &[u32; BATCH],
    seed: u64,
    out: &mut [u64; BATCH],
) {
    let mut points = [0; BATCH];
    for (point, offset) in points.iter_mut().zip(offsets) {
        // The hash is not quite uniform by itself; a digital shift makes it so.
        *point =
            (owen_scramble_rev(base ^ offset, seed as u32) ^ (seed >> 32) as u32).reverse_bits();
    }
    for (slot, point) in out.iter_mut().zip(points) {
        // The extra bit moves the point to the middle of its interval of width 2⁻³².
        *slot = u64::from(point) << 32 | 1 << 31;
    }
}
