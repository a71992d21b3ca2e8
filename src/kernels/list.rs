//! Block means of a single list of distances, of any length.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::sort::sort;
use super::tile::Shape;
use super::{BATCH, MAX_WIDTH, width};
use crate::Result;

/// The rows between two stored sums. Those in between are added up when a block ends among them.
const STRIDE: usize = 8;

/// The floats of scratch that [`block_means`] needs for a list of `count` values.
pub fn scratch_len(level: Level, count: usize) -> usize {
    count.next_power_of_two().max(BATCH * width(level))
}

/// Cuts the quantile function of `values`, none of them negative, into blocks of equal mass, and
/// writes their means. Each value is rounded to the precision of an `f32`, whatever its magnitude.
/// Lists are short enough, up to a million values, to need no check for cancellation.
pub fn block_means(
    level: Level,
    values: &[f64],
    scratch: &mut [f32],
    sums: &mut Vec<f64>,
    means: &mut [f64],
) -> Result<()> {
    let shape = Shape::folded(level, scratch.len(), width(level)).expect("it has `scratch_len`");
    // Zeros fill the tile. They sort to the front, and add nothing to any sum.
    let (padding, list) = scratch.split_at_mut(scratch.len() - values.len());
    padding.fill(0.0);
    let unit = dispatch!(level, simd => round(simd, values, list));
    sort(shape, scratch, &|| Ok(()))?;
    sums.resize(scratch.len() / STRIDE, 0.0);
    dispatch!(level, simd => sum_down_lanes(simd, scratch, sums));

    let sorted = Sorted { tile: scratch, sums, width: width(level) };
    sorted.write_means(values.len(), unit, means);
    Ok(())
}

/// Writes `values` in a unit that keeps them in range, and returns that unit: a power of two.
#[simd]
fn round<S: Simd>(_: S, values: &[f64], out: &mut [f32]) -> f64 {
    // Floats that are not negative order like their bits, and the sign of a -0.0 is masked off.
    const EXPONENT: u64 = 0x7ff << 52;
    let largest = values.iter().map(|value| value.to_bits() & EXPONENT).fold(0, u64::max);
    let unit = f64::from_bits(largest).max(f64::MIN_POSITIVE);
    let factor = unit.recip();
    out.iter_mut().zip(values).for_each(|(slot, value)| *slot = (value * factor) as f32);
    unit
}

/// Writes each lane's running sum after every [`STRIDE`] rows.
#[simd]
fn sum_down_lanes<S: Simd>(simd: S, tile: &[f32], sums: &mut [f64]) {
    let width = S::f32s::LEN;
    let mut totals = [S::f64s::splat(simd, 0.0); 2];
    for (rows, sums) in tile.chunks_exact(STRIDE * width).zip(sums.chunks_exact_mut(width)) {
        for row in rows.chunks_exact(width) {
            let (low, high) = S::f32s::from_slice(simd, row).widen();
            totals = [totals[0] + low, totals[1] + high];
        }
        let (low, high) = sums.split_at_mut(width / 2);
        totals[0].store_slice(low);
        totals[1].store_slice(high);
    }
}

/// A sorted list that runs down each lane of a tile in turn.
struct Sorted<'a> {
    tile: &'a [f32],
    sums: &'a [f64],
    width: usize,
}

impl Sorted<'_> {
    /// Writes the block means of the last `count` values, times `unit`.
    fn write_means(&self, count: usize, unit: f64, means: &mut [f64]) {
        let Self { tile, sums, width } = *self;
        let (blocks, row_bits) = (means.len(), (tile.len() / width).ilog2());
        let mut before_lane = [0.0; MAX_WIDTH + 1];
        for (lane, total) in sums[sums.len() - width..].iter().enumerate() {
            before_lane[lane + 1] = before_lane[lane] + total;
        }
        // The sum of the values before a position, and of a `share` of the one there.
        let integral = |position: usize, share: f64| {
            let (lane, row) = (position >> row_bits, position % (1 << row_bits));
            if lane == width {
                return before_lane[width];
            }
            let (stride, value) = (row / STRIDE, |row: usize| f64::from(tile[row * width + lane]));
            let stored = if stride == 0 { 0.0 } else { sums[(stride - 1) * width + lane] };
            let rest: f64 = (stride * STRIDE..row).map(value).sum();
            before_lane[lane] + stored + rest + share * value(row)
        };
        let (mut below, scale) = (0.0, unit * blocks as f64 / count as f64);
        for (mean, end) in means.iter_mut().zip((1..=blocks).map(|block| block * count)) {
            let share = (end % blocks) as f64 / blocks as f64;
            let above = integral(tile.len() - count + end / blocks, share);
            (*mean, below) = ((above - below) * scale, above);
        }
    }
}
