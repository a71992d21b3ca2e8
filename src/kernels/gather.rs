//! From uniform numbers to points, and from points to the columns of a sample.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::{BATCH, Column};

/// Writes ⌊`count` · u / 2⁶⁴⌋ for each number u. `count` is below 2³².
#[inline]
pub fn indices_below(
    level: Level,
    uniforms: impl Iterator<Item = u64>,
    count: u32,
    out: &mut [u32; BATCH],
) {
    dispatch!(level, simd => scale_all(simd, uniforms, count, out));
}

#[simd]
fn scale_all<S: Simd>(
    _: S,
    uniforms: impl Iterator<Item = u64>,
    count: u32,
    out: &mut [u32; BATCH],
) {
    // Vector units have no 128-bit product, so it is made from the two halves of u.
    let times_count = |half: u64| u64::from(half as u32) * u64::from(count);
    for (index, uniform) in out.iter_mut().zip(uniforms) {
        *index = ((times_count(uniform >> 32) + (times_count(uniform) >> 32)) >> 32) as u32;
    }
}

/// Some columns of a batch: from each tuple's point at one position to its points at others.
#[derive(Clone, Copy)]
pub struct Fan<'a> {
    /// The point at the one position.
    pub sources: &'a [u32; BATCH],
    /// The points at each other position.
    pub targets: &'a [[u32; BATCH]],
    /// What the distances are multiplied by.
    pub scale: f64,
}

/// Looks up a column of distances for each of the targets, in a symmetric `len` × `len` table, and
/// [`round`]s them.
pub fn look_up<T: Copy + Default>(
    level: Level,
    cells: &[T],
    len: u32,
    decode: impl Fn(T) -> f64,
    fan: Fan,
    out: &mut [Column],
) -> f64 {
    dispatch!(level, simd => look_up_all(simd, cells, len, decode, fan, out))
}

#[simd]
fn look_up_all<S: Simd, T: Copy + Default>(
    _: S,
    cells: &[T],
    len: u32,
    decode: impl Fn(T) -> f64,
    fan: Fan,
    out: &mut [Column],
) -> f64 {
    // The loads have a short loop of their own, so that many cache misses are in flight at once,
    // and the arithmetic before and after them is vectorised.
    let (mut places, mut found, mut largest) = ([0; BATCH], [T::default(); BATCH], 0);
    for (targets, column) in fan.targets.iter().zip(out) {
        for ((place, &a), &b) in places.iter_mut().zip(fan.sources).zip(targets) {
            // Reading one triangle alone halves the memory that has to stay in cache.
            *place = a.min(b) as usize * len as usize + a.max(b) as usize;
        }
        for (cell, &place) in found.iter_mut().zip(&places) {
            *cell = cells[place];
        }
        largest =
            largest.max(write_column(found.iter().map(|&cell| decode(cell)), fan.scale, column));
    }
    f64::from_bits(largest as u64)
}

/// Writes each distance times `scale` as an `f32`, and returns the largest distance.
pub fn round(level: Level, distances: &[f64; BATCH], scale: f64, out: &mut Column) -> f64 {
    dispatch!(level, simd => round_all(simd, distances, scale, out))
}

#[simd]
fn round_all<S: Simd>(_: S, distances: &[f64; BATCH], scale: f64, out: &mut Column) -> f64 {
    f64::from_bits(write_column(distances.iter().copied(), scale, out) as u64)
}

/// Returns the bits of the largest distance. Bits order like distances do, and unlike a maximum of
/// floats, one of integers is vectorised.
#[inline(always)]
fn write_column(distances: impl Iterator<Item = f64>, scale: f64, out: &mut Column) -> i64 {
    let mut largest = 0;
    for (slot, distance) in out.iter_mut().zip(distances) {
        *slot = (distance * scale) as f32;
        largest = largest.max(distance.to_bits() as i64);
    }
    largest
}
