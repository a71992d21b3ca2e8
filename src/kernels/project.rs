//! Projects distance vectors on eight directions at once.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{BATCH, Column, LANES, Row};

/// The tuples projected together. Their independent sums hide the latency of a fused multiply-add.
const BLOCK: usize = 8;

/// Fills `tile` with one row per tuple. Each batch of tuples has `stride` columns, of which only
/// the first `directions.len()` count. `directions[i]` holds entry `i` of each direction.
pub fn project(
    level: Level,
    columns: &[Column],
    stride: usize,
    directions: &[[f32; LANES]],
    tile: &mut [Row],
) {
    assert_eq!(columns.len() * BATCH, tile.len() * stride);
    dispatch!(level, simd => project_all(simd, columns, stride, directions, tile));
}

#[simd]
fn project_all<S: Simd>(
    simd: S,
    columns: &[Column],
    stride: usize,
    directions: &[[f32; LANES]],
    tile: &mut [Row],
) {
    for (rows, columns) in tile.as_chunks_mut::<BATCH>().0.iter_mut().zip(columns.chunks(stride)) {
        for first in (0..BATCH).step_by(BLOCK) {
            let mut sums = [f32x8::splat(simd, 0.0); BLOCK];
            for (column, direction) in columns.iter().zip(directions) {
                let direction = f32x8::load_array_ref(simd, direction);
                for (sum, &entry) in sums.iter_mut().zip(&column[first..first + BLOCK]) {
                    *sum = direction.mul_add(entry, *sum);
                }
            }
            for (row, sum) in rows[first..first + BLOCK].iter_mut().zip(sums) {
                *row = Row::encode(sum);
            }
        }
    }
}

/// Fills the first rows of `tile`, one for each pair of points: the pair's distance, plus the
/// first point's entry in the first list of offsets, plus the second's in the second.
pub fn shift(
    level: Level,
    distances: &[f32],
    pairs: &[[u32; 2]],
    offsets: [&[[f32; LANES]]; 2],
    tile: &mut [Row],
) {
    dispatch!(level, simd => shift_all(simd, distances, pairs, offsets, tile));
}

#[simd]
fn shift_all<S: Simd>(
    simd: S,
    distances: &[f32],
    pairs: &[[u32; 2]],
    offsets: [&[[f32; LANES]]; 2],
    tile: &mut [Row],
) {
    for ((row, &distance), &[a, b]) in tile.iter_mut().zip(distances).zip(pairs) {
        let first = f32x8::load_array_ref(simd, &offsets[0][a as usize]);
        *row = Row::encode(first + f32x8::load_array_ref(simd, &offsets[1][b as usize]) + distance);
    }
}
