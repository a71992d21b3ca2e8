//! Block means of the quantile functions of a tile's lists.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::sort::{Check, sort_to_keys};
use super::tile::{Shape, decode};
use super::{MAX_WIDTH, width};
use crate::Result;

/// This many rows are averaged in `f32` before they are added to an `f64`, which limits rounding.
/// It is a power of two, so dividing by it is exact.
const RUN: usize = 16;

/// Cuts each list's quantile function into `blocks` blocks of equal mass, splitting values where
/// needed, and writes their means times `scale`. `out` takes the first lists, one after another.
/// The tile is used up.
pub fn block_means(
    shape: Shape,
    tile: &mut [f32],
    blocks: usize,
    scale: f64,
    out: &mut [f32],
    check: Check,
) -> Result<()> {
    assert!(out.len().is_multiple_of(blocks) && out.len() <= shape.lists() * blocks);
    let lanes_per_list = width(shape.level) / shape.lists();
    let (rows, blocks) = (shape.count / lanes_per_list, blocks / lanes_per_list);
    let keys = sort_to_keys(shape, tile, grain(rows, blocks), check)?;
    dispatch!(shape.level, simd => means_of_keys(simd, keys, blocks, scale, out));
    Ok(())
}

/// How far `rows` must be sorted. If blocks hold whole rows, the order within a block does not
/// matter. Otherwise the sort must be complete.
pub(super) fn grain(rows: usize, blocks: usize) -> usize {
    if rows.is_multiple_of(blocks) { rows / blocks } else { 1 }
}

#[simd]
fn means_of_keys<S: Simd>(simd: S, keys: &[i32], blocks: usize, scale: f64, out: &mut [f32]) {
    write_means(
        simd,
        keys,
        blocks,
        scale,
        out,
        #[inline(always)]
        |rows| sum_of_rows(simd, rows),
    );
}

#[inline(always)]
fn sum_of_rows<S: Simd>(simd: S, keys: &[i32]) -> Sums<S> {
    let mut sums = [S::f64s::splat(simd, 0.0); 2];
    for run in keys.chunks(RUN * S::f32s::LEN) {
        let mut mean = S::f32s::splat(simd, 0.0);
        for row in run.chunks_exact(S::f32s::LEN) {
            mean = decode(simd, row).mul_add(1.0 / RUN as f32, mean);
        }
        sums = add_weighted::<S>(sums, mean.widen().into(), RUN as f64);
    }
    sums
}

/// An `f64` for each lane of a row.
pub(super) type Sums<S> = [<S as Simd>::f64s; 2];

/// Writes the block means of each lane of some sorted rows. `sum` adds up the values of any rows.
#[inline(always)]
pub(super) fn write_means<S: Simd>(
    simd: S,
    keys: &[i32],
    blocks: usize,
    scale: f64,
    out: &mut [f32],
    sum: impl Fn(&[i32]) -> Sums<S>,
) {
    // Mass is counted in whole units: a row has `blocks` of them, and a block has `count`. A block
    // starts `used` units into `row`, and ends `end_used` units into `end_row`.
    let (width, count) = (S::f32s::LEN, keys.len() / S::f32s::LEN);
    let (whole_rows, extra_units) = (count / blocks, count % blocks);
    let (scale, lanes) = (scale / count as f64, out.len() / blocks);
    let (mut row, mut used) = (0, 0);
    for block in 0..blocks {
        let (mut end_row, mut end_used) = (row + whole_rows, used + extra_units);
        if end_used >= blocks {
            end_row += 1;
            end_used -= blocks;
        }

        let mut sums = [S::f64s::splat(simd, 0.0); 2];
        sums = add_weighted::<S>(sums, sum(&keys[row * width..end_row * width]), blocks as f64);
        if used > 0 {
            sums = add_weighted::<S>(sums, sum(&keys[row * width..][..width]), -(used as f64));
        }
        if end_used > 0 {
            sums = add_weighted::<S>(sums, sum(&keys[end_row * width..][..width]), end_used as f64);
        }
        let mut means = [0.0; MAX_WIDTH];
        (sums[0] * scale).narrow(sums[1] * scale).store_slice(&mut means[..width]);
        for (lane, &mean) in means[..lanes].iter().enumerate() {
            out[lane * blocks + block] = mean;
        }
        (row, used) = (end_row, end_used);
    }
}

#[inline(always)]
fn add_weighted<S: Simd>(sums: Sums<S>, terms: Sums<S>, weight: f64) -> Sums<S> {
    [sums[0] + terms[0] * weight, sums[1] + terms[1] * weight]
}
