//! Reads quantile functions off a sorted tile.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, Row};

/// This many rows are averaged in `f32` before they are added to an `f64`, which limits rounding.
/// It is a power of two, so dividing by it is exact.
const RUN: usize = 16;

/// The `grain` to pass to [`sort`](super::sort::sort) before [`block_means`]. If blocks hold whole
/// rows, the order within a block does not matter. Otherwise the sort must be complete.
pub fn grain(count: usize, blocks: usize) -> usize {
    if count.is_multiple_of(blocks) { count / blocks } else { 1 }
}

/// Cuts each column's quantile function into `blocks` blocks of equal mass, splitting rows where
/// needed, and writes their means times `scale`. `out` takes the first columns, one after another.
pub fn block_means(level: Level, tile: &[Row], blocks: usize, scale: f64, out: &mut [f32]) {
    assert!(out.len().is_multiple_of(blocks) && out.len() <= LANES * blocks);
    dispatch!(level, simd => write_means(simd, tile, blocks, scale, out));
}

#[simd]
fn write_means<S: Simd>(simd: S, tile: &[Row], blocks: usize, scale: f64, out: &mut [f32]) {
    // Mass is counted in whole units: a row has `blocks` of them, and a block has `count`. A block
    // starts `used` units into `row`, and ends `end_used` units into `end_row`.
    let count = tile.len();
    let (whole_rows, extra_units) = (count / blocks, count % blocks);
    let scale = scale / count as f64;
    let (mut row, mut used) = (0, 0);
    for block in 0..blocks {
        let (mut end_row, mut end_used) = (row + whole_rows, used + extra_units);
        if end_used >= blocks {
            end_row += 1;
            end_used -= blocks;
        }

        let mut sums = [0.0; LANES];
        for run in tile[row..end_row].chunks(RUN) {
            let mut sum = f32x8::splat(simd, 0.0);
            for row in run {
                sum = row.decode(simd).mul_add(1.0 / RUN as f32, sum);
            }
            accumulate(&mut sums, sum, (RUN * blocks) as f64);
        }
        if used > 0 {
            accumulate(&mut sums, tile[row].decode(simd), -(used as f64));
        }
        if end_used > 0 {
            accumulate(&mut sums, tile[end_row].decode(simd), end_used as f64);
        }
        for (lane, sum) in sums.iter().enumerate() {
            if let Some(mean) = out.get_mut(lane * blocks + block) {
                *mean = (sum * scale) as f32;
            }
        }
        (row, used) = (end_row, end_used);
    }
}

#[inline(always)]
fn accumulate<S: Simd>(sums: &mut [f64; LANES], values: f32x8<S>, weight: f64) {
    for (sum, value) in sums.iter_mut().zip(values.to_array()) {
        *sum += f64::from(value) * weight;
    }
}

/// Turns a tile back into floats, in place, row after row.
pub fn into_values(level: Level, tile: &mut [Row]) -> &[f32] {
    dispatch!(level, simd => decode_all(simd, tile));
    bytemuck::cast_slice(tile)
}

#[simd]
fn decode_all<S: Simd>(simd: S, tile: &mut [Row]) {
    for row in tile {
        *row = bytemuck::cast(row.decode(simd).to_array());
    }
}
