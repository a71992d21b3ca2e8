//! Projects distance vectors on a register's width of directions at once.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::network::unrolled;
use super::tile::Shape;
use super::{BATCH, Column, MAX_WIDTH};

/// The distance vectors of some batches of tuples.
#[derive(Clone, Copy)]
pub struct Batches<'a> {
    /// The columns of each batch in turn.
    pub columns: &'a [Column],
    /// The columns in a batch. A projection reads only as many as its directions have entries.
    pub stride: usize,
}

/// Writes the projections of each tuple to some rows of a tile. Row `i` of `directions` holds entry
/// `i` of each direction. A folded tile takes the first distances as they are, as order 2 does.
pub fn project(shape: Shape, batches: Batches, directions: &[f32], rows: &mut [f32]) {
    assert_eq!(batches.columns.len() * BATCH * shape.lists(), rows.len() * batches.stride);
    if shape.is_folded {
        let columns = batches.columns.iter().step_by(batches.stride);
        rows.as_chunks_mut().0.iter_mut().zip(columns).for_each(|(run, column)| *run = *column);
    } else {
        dispatch!(shape.level, simd => project_all(simd, batches, directions, rows));
    }
}

#[simd]
fn project_all<S: Simd>(simd: S, batches: Batches, directions: &[f32], tile: &mut [f32]) {
    let width = S::f32s::LEN;
    // The independent sums of several tuples hide the latency of a fused multiply-add. They take
    // half of the registers, of which AVX-512 has 32 and most others 16.
    let tuples = width.max(8);
    let batches = batches.columns.chunks_exact(batches.stride);
    for (rows, columns) in tile.chunks_exact_mut(BATCH * width).zip(batches) {
        for (group, rows) in (0..BATCH / tuples).zip(rows.chunks_exact_mut(tuples * width)) {
            let mut sums = [S::f32s::splat(simd, 0.0); MAX_WIDTH];
            for (column, direction) in columns.iter().zip(directions.chunks_exact(width)) {
                let direction = S::f32s::from_slice(simd, direction);
                unrolled!(row in tuples => {
                    sums[row] = direction.mul_add(column[group * tuples + row], sums[row]);
                });
            }
            unrolled!(row in tuples => sums[row].store_slice(&mut rows[row * width..][..width]));
        }
    }
}

/// Fills the first rows of `tile`, one for each pair of points: the pair's distance, plus the
/// first point's entry in the first list of offsets, plus the second's in the second. A row takes
/// the offsets from lane `first_lane` on.
pub fn shift(
    level: Level,
    distances: &[f32],
    pairs: &[[u32; 2]],
    offsets: [&[[f32; MAX_WIDTH]]; 2],
    first_lane: usize,
    tile: &mut [f32],
) {
    dispatch!(level, simd => shift_all(simd, distances, pairs, offsets, first_lane, tile));
}

#[simd]
fn shift_all<S: Simd>(
    simd: S,
    distances: &[f32],
    pairs: &[[u32; 2]],
    offsets: [&[[f32; MAX_WIDTH]]; 2],
    first_lane: usize,
    tile: &mut [f32],
) {
    let width = S::f32s::LEN;
    for ((row, &distance), &[a, b]) in tile.chunks_exact_mut(width).zip(distances).zip(pairs) {
        let first = S::f32s::from_slice(simd, &offsets[0][a as usize][first_lane..][..width]);
        let second = S::f32s::from_slice(simd, &offsets[1][b as usize][first_lane..][..width]);
        (first + second + distance).store_slice(row);
    }
}
