//! Writes a value to the bytes that a bit mask selects.

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x64};
use fearless_simd_macros::simd;

/// For each `(row, mask)`, writes `value` to the bytes of that row whose bits are set.
pub fn fill_masked(level: Level, masks: &[(u32, u64)], value: u8, rows: &mut [[u8; 64]]) {
    dispatch!(level, simd => fill_all(simd, masks, value, rows));
}

#[simd]
fn fill_all<S: Simd>(simd: S, masks: &[(u32, u64)], value: u8, rows: &mut [[u8; 64]]) {
    let value = u8x64::splat(simd, value);
    for &(row, mask) in masks {
        let row = &mut rows[row as usize];
        let old = u8x64::load_array_ref(simd, row);
        *row = mask8x64::from_bitmask(simd, mask).select(value, old).to_array();
    }
}
