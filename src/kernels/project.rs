//! Projects distance vectors on eight directions at once.

use std::array;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, Row};

/// Enough independent sums to hide the latency of a fused multiply-add.
const BLOCK: usize = 8;

/// Fills `tile` with one row per vector. Vectors start every `stride` values, and only their first
/// `directions.len()` entries count. `directions[i]` holds entry `i` of each direction.
pub fn project(
    level: Level,
    vectors: &[f32],
    stride: usize,
    directions: &[[f32; LANES]],
    tile: &mut [Row],
) {
    assert_eq!(vectors.len(), tile.len() * stride);
    dispatch!(level, simd => project_all(simd, vectors, stride, directions, tile));
}

#[simd]
fn project_all<S: Simd>(
    simd: S,
    vectors: &[f32],
    stride: usize,
    directions: &[[f32; LANES]],
    tile: &mut [Row],
) {
    let (blocks, rest) = tile.as_chunks_mut::<BLOCK>();
    let (in_blocks, in_rest) = vectors.split_at(blocks.len() * BLOCK * stride);
    for (rows, vectors) in blocks.iter_mut().zip(in_blocks.chunks_exact(BLOCK * stride)) {
        *rows = project_block(simd, vectors, stride, directions);
    }
    for (row, vector) in rest.iter_mut().zip(in_rest.chunks_exact(stride)) {
        [*row] = project_block(simd, vector, stride, directions);
    }
}

#[inline(always)]
fn project_block<S: Simd, const ROWS: usize>(
    simd: S,
    vectors: &[f32],
    stride: usize,
    directions: &[[f32; LANES]],
) -> [Row; ROWS] {
    let vectors: [_; ROWS] = array::from_fn(|row| &vectors[row * stride..][..directions.len()]);
    let mut sums = [f32x8::splat(simd, 0.0); ROWS];
    for (entry, direction) in (0..directions.len()).zip(directions) {
        let direction = f32x8::load_array_ref(simd, direction);
        for row in 0..ROWS {
            sums[row] = direction.mul_add(vectors[row][entry], sums[row]);
        }
    }
    let mut rows = [Row::PADDING; ROWS];
    for row in 0..ROWS {
        rows[row] = Row::encode(sums[row]);
    }
    rows
}
