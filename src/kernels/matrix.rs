//! Reads a square matrix of distances at the speed of memory.

use std::array;
use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};
use fearless_simd_macros::simd;

use super::network::unrolled;

/// The side of the blocks that are transposed in registers. A row of one fills a cache line.
const SIDE: usize = 8;

/// What one pass over a row finds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowSummary {
    /// Whether every entry is finite and has no minus sign.
    pub is_plain: bool,
    /// How many entries are 0.
    pub zeros: usize,
    /// The least positive entry, or ∞.
    pub least: f64,
    /// The greatest entry.
    pub greatest: f64,
    /// The sum of the squares.
    pub squares: f64,
}

/// Summarises a row, and writes any `copy` of it on the way. If the row holds a NaN or a minus sign,
/// only `is_plain` has a meaning.
pub fn summarize(level: Level, row: &[f64], copy: Option<&mut [f64]>) -> RowSummary {
    dispatch!(level, simd => summarize_all(simd, row, copy))
}

#[simd]
fn summarize_all<S: Simd>(simd: S, row: &[f64], copy: Option<&mut [f64]>) -> RowSummary {
    let (body, rest) = row.as_chunks::<SIDE>();
    let (copied_body, copied_rest) = copy.unwrap_or_default().as_chunks_mut::<SIDE>();
    copied_rest.iter_mut().zip(rest).for_each(|(slot, &entry)| *slot = entry);
    let last = array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));

    // The bits of floats without a sign order like the floats, and all others lie above ∞.
    // Subtracting 1 wraps 0 round to the top, which takes it out of the minimum.
    let mut low = u64x8::splat(simd, f64::INFINITY.to_bits() - 1);
    let [mut high, mut positives] = [u64x8::splat(simd, 0); 2];
    let mut squares = f64x8::splat(simd, 0.0);
    for index in 0..body.len() + 1 {
        let entries = f64x8::load_array_ref(simd, body.get(index).unwrap_or(&last));
        if let Some(slots) = copied_body.get_mut(index) {
            entries.store_array(slots);
        }
        let bits: u64x8<S> = entries.bitcast();
        (low, high) = (low.min(bits - 1), high.max(bits));
        positives += bits.min(1);
        squares += entries * entries;
    }
    RowSummary {
        is_plain: high.reduce_max() < f64::INFINITY.to_bits(),
        zeros: row.len() - positives.reduce_sum() as usize,
        least: f64::from_bits(low.reduce_min() + 1),
        greatest: f64::from_bits(high.reduce_max()),
        squares: squares.reduce_sum(),
    }
}

/// Whether the entries of some `rows` of a `len` × `len` matrix, up to the diagonal, have the very
/// bits of their mirror images.
pub fn is_mirrored(level: Level, matrix: &[f64], len: usize, rows: Range<usize>) -> bool {
    dispatch!(level, simd => compare_all(simd, bytemuck::cast_slice(matrix), len, rows))
}

#[simd]
fn compare_all<S: Simd>(simd: S, matrix: &[u64], len: usize, rows: Range<usize>) -> bool {
    if len < SIDE {
        let is_equal = |row, column| matrix[row * len + column] == matrix[column * len + row];
        return rows.into_iter().all(|row| (0..row).all(|column| is_equal(row, column)));
    }
    // A block that would stick out of the matrix is moved back in.
    let starts = |range: Range<usize>| range.step_by(SIDE).map(|start| start.min(len - SIDE));
    let mut differences = u64x8::splat(simd, 0);
    for left in starts(0..rows.end) {
        for top in starts(rows.clone()) {
            let mirror = transposed(block(simd, matrix, len, left, top));
            let own = block(simd, matrix, len, top, left);
            unrolled!(row in SIDE => differences |= own[row] ^ mirror[row]);
        }
    }
    differences.reduce_max() == 0
}

#[inline(always)]
fn block<S: Simd>(
    simd: S,
    matrix: &[u64],
    len: usize,
    top: usize,
    left: usize,
) -> [u64x8<S>; SIDE] {
    array::from_fn(
        #[inline(always)]
        |row| u64x8::from_slice(simd, &matrix[(top + row) * len + left..][..SIDE]),
    )
}

/// Three perfect shuffles, each of which moves one bit of the row's index into the column's.
#[inline(always)]
fn transposed<S: Simd>(mut rows: [u64x8<S>; SIDE]) -> [u64x8<S>; SIDE] {
    for _ in 0..SIDE.ilog2() {
        let before = rows;
        unrolled!(row in SIDE / 2 => {
            (rows[2 * row], rows[2 * row + 1]) = before[row].interleave(before[row + SIDE / 2]);
        });
    }
    rows
}
