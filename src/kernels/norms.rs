//! ℓₚ distances between `f32` vectors.
//!
//! Differences are taken first, so nothing cancels near zero, and sums move to `f64` every
//! [`DEPTH`] entries. A pair's result never depends on the other vectors in the call.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::hint::black_box;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::MAX_WIDTH;
use super::network::unrolled;

/// Entries that fill a whole number of registers on every CPU.
type Chunk = [f32; MAX_WIDTH];

/// The entries in one pass. Four such slices stay in the L1 cache while others stream past them.
const DEPTH: usize = 1024;

/// The rows that [`distances`] computes together.
pub const TILE_ROWS: usize = 4;

/// A sum of powers outside this range is computed again with rescaling, because terms that
/// underflowed or overflowed an `f32` could have mattered to it.
const SAFE_SUMS: Range<f64> = 1e-18..1e30;

/// A larger `p` is lowered to this, so that it stays finite as an `f32`.
const MAX_EXPONENT: f64 = 1e30;

/// The ℓₚ distance between two vectors of one length.
pub fn distance(level: Level, x: &[f32], y: &[f32], p: f64) -> f64 {
    let mut out = [0.0];
    dispatch!(level, simd => fill::<_, 1, 1>(simd, &[x], &[y], p, &mut out));
    out[0]
}

/// The ℓₚ distance from each of `xs` to each of `ys`, a row of `out` for each of `xs`.
pub fn distances(level: Level, xs: &[&[f32]], ys: &[&[f32]], p: f64, out: &mut [f64]) {
    assert_eq!(out.len(), xs.len() * ys.len());
    dispatch!(level, simd => fill_by_tiles(simd, xs, ys, p, out));
}

#[inline(always)]
fn fill_by_tiles<S: Simd>(simd: S, xs: &[&[f32]], ys: &[&[f32]], p: f64, out: &mut [f64]) {
    if xs.len() == 1 {
        fill::<S, 1, 4>(simd, xs, ys, p, out);
    } else if const { S::f32s::LEN == MAX_WIDTH } {
        // AVX-512 also has twice as many registers to hold sums in.
        fill::<S, TILE_ROWS, 4>(simd, xs, ys, p, out);
    } else {
        fill::<S, TILE_ROWS, 2>(simd, xs, ys, p, out);
    }
}

/// Computes `ROWS` × `COLUMNS` distances at a time, so that each load serves several pairs.
#[simd]
fn fill<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    xs: &[&[f32]],
    ys: &[&[f32]],
    p: f64,
    out: &mut [f64],
) {
    out.fill(0.0);
    let exponent = p.min(MAX_EXPONENT) as f32;
    // Some CPUs have separate units for additions and for multiply-adds. A factor of 1 that the
    // compiler cannot see spreads the work of p = 1 over both.
    let one = S::f32s::splat(simd, black_box(1.0));
    match p {
        1.0 => add_powers::<S, ROWS, COLUMNS>(
            simd,
            xs,
            ys,
            out,
            #[inline(always)]
            |sum, gap| gap.abs().mul_add(one, sum),
        ),
        2.0 => add_powers::<S, ROWS, COLUMNS>(
            simd,
            xs,
            ys,
            out,
            #[inline(always)]
            |sum, gap| gap.mul_add(gap, sum),
        ),
        1.5 => add_powers::<S, 2, 2>(
            simd,
            xs,
            ys,
            out,
            #[inline(always)]
            |sum, gap| gap.abs().mul_add(gap.abs().sqrt(), sum),
        ),
        3.0 => add_powers::<S, ROWS, COLUMNS>(
            simd,
            xs,
            ys,
            out,
            #[inline(always)]
            |sum, gap| (gap * gap).mul_add(gap.abs(), sum),
        ),
        ..=4.0 => add_powers::<S, 1, 4>(
            simd,
            xs,
            ys,
            out,
            #[inline(always)]
            |sum, gap| sum + power::<S>(gap.abs(), exponent),
        ),
        // Higher powers leave the sums at 0, which sends every pair to `rescaled_distance`.
        _ => {}
    }
    for (x, sums) in xs.iter().zip(out.chunks_exact_mut(ys.len())) {
        for (y, sum) in ys.iter().zip(sums) {
            let is_safe = SAFE_SUMS.contains(sum);
            *sum = match p {
                1.0 if sum.is_finite() => *sum,
                2.0 if is_safe => sum.sqrt(),
                _ if is_safe => sum.powf(p.recip()),
                _ => rescaled_distance(simd, x, y, p),
            };
        }
    }
}

/// Folds the differences of each pair with `add`, for `ROWS` × `COLUMNS` pairs at a time.
#[inline(always)]
fn add_powers<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    xs: &[&[f32]],
    ys: &[&[f32]],
    out: &mut [f64],
    add: impl Fn(S::f32s, S::f32s) -> S::f32s + Copy,
) {
    let len = xs.first().map_or(0, |x| x.len());
    for start in (0..len).step_by(DEPTH) {
        let depth = DEPTH.min(len - start);
        for top in (0..xs.len()).step_by(ROWS) {
            let rows = window::<ROWS>(&xs[top..], start, depth);
            for left in (0..ys.len()).step_by(COLUMNS) {
                let columns = window::<COLUMNS>(&ys[left..], start, depth);
                let sums = register_tile(simd, rows, columns, add);
                for row in 0..ROWS {
                    for column in 0..COLUMNS {
                        if top + row < xs.len() && left + column < ys.len() {
                            out[(top + row) * ys.len() + left + column] +=
                                f64::from(sums[row][column].reduce_sum());
                        }
                    }
                }
            }
        }
    }
}

/// One slice of each of the first `N` vectors. The last is repeated if there are too few.
#[inline(always)]
fn window<'a, const N: usize>(vectors: &[&'a [f32]], start: usize, len: usize) -> [&'a [f32]; N] {
    std::array::from_fn(|index| &vectors[index.min(vectors.len() - 1)][start..][..len])
}

/// Folds the differences between each of `xs` and each of `ys`, with all the sums in registers.
#[inline(always)]
fn register_tile<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    xs: [&[f32]; ROWS],
    ys: [&[f32]; COLUMNS],
    add: impl Fn(S::f32s, S::f32s) -> S::f32s + Copy,
) -> [[S::f32s; COLUMNS]; ROWS] {
    let mut sums = [[S::f32s::splat(simd, 0.0); COLUMNS]; ROWS];
    let steps = xs[0].len() / MAX_WIDTH;
    let x_body = xs.map(|x| &x.as_chunks::<MAX_WIDTH>().0[..steps]);
    let y_body = ys.map(|y| &y.as_chunks::<MAX_WIDTH>().0[..steps]);
    for step in 0..steps {
        add_chunks(simd, x_body.map(|x| &x[step]), y_body.map(|y| &y[step]), &mut sums, add);
    }
    if steps * MAX_WIDTH < xs[0].len() {
        add_chunks(simd, xs.map(tail).each_ref(), ys.map(tail).each_ref(), &mut sums, add);
    }
    sums
}

#[inline(always)]
fn add_chunks<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    xs: [&Chunk; ROWS],
    ys: [&Chunk; COLUMNS],
    sums: &mut [[S::f32s; COLUMNS]; ROWS],
    add: impl Fn(S::f32s, S::f32s) -> S::f32s,
) {
    let width = S::f32s::LEN;
    for part in 0..MAX_WIDTH / width {
        unrolled!(row in ROWS => {
            let x = S::f32s::from_slice(simd, &xs[row][part * width..][..width]);
            for column in 0..COLUMNS {
                let y = S::f32s::from_slice(simd, &ys[column][part * width..][..width]);
                sums[row][column] = add(sums[row][column], x - y);
            }
        });
    }
}

/// The entries after the last full chunk, padded with zeros.
#[inline(always)]
fn tail(values: &[f32]) -> Chunk {
    let rest = values.as_chunks::<MAX_WIDTH>().1;
    std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0))
}

/// The distance for any `p` and at any scale. Differences are divided by the largest of them
/// before they are raised to the power.
#[simd]
fn rescaled_distance<S: Simd>(simd: S, x: &[f32], y: &[f32], p: f64) -> f64 {
    let mut largest = S::f32s::splat(simd, 0.0);
    for_each_gap(
        simd,
        x,
        y,
        #[inline(always)]
        |gap| largest = largest.max(gap),
    );
    let largest = largest.reduce_max();
    if largest == 0.0 {
        return 0.0;
    }
    let (exponent, mut total) = (p.min(MAX_EXPONENT) as f32, 0.0);
    for (x, y) in x.chunks(DEPTH).zip(y.chunks(DEPTH)) {
        let mut sum = S::f32s::splat(simd, 0.0);
        for_each_gap(
            simd,
            x,
            y,
            #[inline(always)]
            |gap| sum += power::<S>(gap / largest, exponent),
        );
        total += f64::from(sum.reduce_sum());
    }
    f64::from(largest) * total.powf(p.recip())
}

#[inline(always)]
fn for_each_gap<S: Simd>(simd: S, x: &[f32], y: &[f32], mut visit: impl FnMut(S::f32s)) {
    let (width, body) = (S::f32s::LEN, x.len() / MAX_WIDTH * MAX_WIDTH);
    for (x, y) in [(&x[..body], &y[..body]), (&tail(x), &tail(y))] {
        for (x, y) in x.chunks_exact(width).zip(y.chunks_exact(width)) {
            visit((S::f32s::from_slice(simd, x) - S::f32s::from_slice(simd, y)).abs());
        }
    }
}

/// `x` ≥ 0 to the power `p` ≥ 1. The relative error is about 1e-7 times the result's logarithm.
#[inline(always)]
fn power<S: Simd>(x: S::f32s, p: f32) -> S::f32s {
    // With x = m·2ᵉ and m in [√½, √2), ln m = 2 atanh((m − 1)/(m + 1)) converges fast.
    let bits: S::i32s = x.bitcast();
    let e = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m: S::f32s = (bits - (e << 23)).bitcast();
    let t = (m - 1.0) / (m + 1.0);
    let atanh = t * polynomial::<S, _>(t * t, [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0]);
    exp2::<S>(atanh.mul_add(2.0 / LN_2, e.to_float::<S::f32s>()) * p)
}

/// 2 to the power `x`, clamped to between 2⁻¹⁰⁰ and 2¹¹⁰. The whole part of `x` is added straight
/// to the exponent bits, which is right only within the range of normal `f32`s.
#[inline(always)]
pub(super) fn exp2<S: Simd>(x: S::f32s) -> S::f32s {
    let log2 = x.max(-100.0).min(110.0);
    let whole = log2.round_ties_even();
    let exp_series = [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0];
    let fraction: S::i32s = polynomial::<S, _>((log2 - whole) * LN_2, exp_series).bitcast();
    (fraction + (whole.to_int::<S::i32s>() << 23)).bitcast()
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: S::f32s, coefficients: [f32; N]) -> S::f32s {
    let mut value = S::f32s::splat(x.token(), coefficients[N - 1]);
    for &coefficient in coefficients[..N - 1].iter().rev() {
        value = value.mul_add(x, coefficient);
    }
    value
}
