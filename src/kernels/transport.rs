//! The inner loops of unsliced transport.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::norms::exp2;

/// Writes the mean of |x − y|ᵖ for each `y`. `columns` holds the `y`s entry by entry.
pub fn cost_row(level: Level, x: &[f64], columns: &[f64], p: f64, out: &mut [f64]) {
    dispatch!(level, simd => match p {
        1.0 => mean_powers(simd, x, columns, out, |gap| gap),
        2.0 => mean_powers(simd, x, columns, out, |gap| gap * gap),
        1.5 => mean_powers(simd, x, columns, out, |gap| gap * gap.sqrt()),
        3.0 => mean_powers(simd, x, columns, out, |gap| gap * gap * gap),
        _ => mean_powers(simd, x, columns, out, |gap| gap.powf(p)),
    });
}

#[simd]
fn mean_powers<S: Simd, F: Fn(f64) -> f64>(
    _: S,
    x: &[f64],
    columns: &[f64],
    out: &mut [f64],
    power: F,
) {
    let weight = 1.0 / x.len() as f64;
    out.fill(0.0);
    for (entry, column) in x.iter().zip(columns.chunks_exact(out.len())) {
        for (sum, other) in out.iter_mut().zip(column) {
            *sum += weight * power((entry - other).abs());
        }
    }
}

/// Sinkhorn's vectors are padded with zeros to a whole number of these.
pub type Chunk = [f32; CHUNK_LEN];

/// The entries of the widest vector, `f32x16`.
pub const CHUNK_LEN: usize = 16;

/// Smaller exponents give 0, which keeps later products clear of the slow subnormal range.
const MIN_EXPONENT: f32 = -55.0;

/// Updates the factors of some rows of the kernel and sums their columns, reading each row once.
///
/// `rescale` gets a row's position and its product with `column_factors`, and returns the row's new
/// factor. The rows times those factors are added to `column_sums`.
pub fn sinkhorn_pass(
    level: Level,
    rows: &[Chunk],
    column_factors: &[Chunk],
    column_sums: &mut [Chunk],
    rescale: &mut dyn FnMut(usize, f32) -> f32,
) {
    dispatch!(level, simd => pass(simd, rows, column_factors, column_sums, rescale));
}

#[simd]
fn pass<S: Simd>(
    simd: S,
    rows: &[Chunk],
    column_factors: &[Chunk],
    column_sums: &mut [Chunk],
    rescale: &mut dyn FnMut(usize, f32) -> f32,
) {
    let load = |chunk: &Chunk| f32x16::load_array_ref(simd, chunk);
    for (position, row) in rows.chunks_exact(column_factors.len()).enumerate() {
        // Two sums take turns, so that each multiply-add need not wait for the one before.
        let mut products = [f32x16::splat(simd, 0.0); 2];
        for (entries, factors) in row.iter().zip(column_factors) {
            products = [products[1], load(entries).mul_add(load(factors), products[0])];
        }
        let factor = rescale(position, (products[0] + products[1]).reduce_sum());
        for (entries, sums) in row.iter().zip(column_sums.iter_mut()) {
            *sums = load(entries).mul_add(factor, load(sums)).to_array();
        }
    }
}

/// Replaces each `x` ≤ 0 by eˣ, or by 0 if it is not above [`MIN_EXPONENT`]. Returns the sum.
pub fn exponentiate(level: Level, values: &mut [Chunk]) -> f32 {
    dispatch!(level, simd => exponentiate_all(simd, values))
}

#[simd]
fn exponentiate_all<S: Simd>(simd: S, values: &mut [Chunk]) -> f32 {
    let zero = S::f32s::splat(simd, 0.0);
    let mut sum = zero;
    for run in values.as_flattened_mut().chunks_exact_mut(S::f32s::LEN) {
        let x = S::f32s::from_slice(simd, run);
        let value = x.simd_gt(MIN_EXPONENT).select(exp2::<S>(x * std::f32::consts::LOG2_E), zero);
        value.store_slice(run);
        sum += value;
    }
    sum.reduce_sum()
}
