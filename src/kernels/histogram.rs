//! Block means of a row of distances from a fine histogram, without any sorting.
//!
//! Each bucket keeps its mass and its mean, so only a bucket that straddles the end of a block errs
//! at all. That error has a bound, and a row whose bound is not negligible is turned down.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

/// The sum of the masses, as whole numbers. Rounding them up cannot take it past 32 bits.
const TOTAL_MASS: f64 = (1 << 30) as f64;

/// The fewest buckets, and how many there are for each block if that makes more.
const MIN_BUCKETS: usize = 512;
const BUCKETS_PER_BLOCK: usize = 16;

/// The most that the bound on the mean error may be, as a share of the row's mean deviation. The
/// errors at a block's two ends mostly cancel, which leaves about a twentieth of the noise of 1,024
/// sampled rows at worst.
const TOLERANCE: f64 = 1.0 / 500.0;

/// The values that are placed together, before they are added to their buckets.
const RUN: usize = 256;

/// The masses of a row's columns, as whole numbers.
pub struct WholeMasses(Vec<[i32; RUN]>);

impl WholeMasses {
    /// The relative `masses`, or `len` equal ones.
    pub fn new(len: usize, masses: Option<&[f64]>) -> Self {
        let total = masses.map_or(len as f64, |masses| masses.iter().sum());
        let mut whole = vec![[0; RUN]; len.div_ceil(RUN)];
        for (column, slot) in whole.as_flattened_mut()[..len].iter_mut().enumerate() {
            let mass = masses.map_or(1.0, |masses| masses[column]);
            *slot = (mass / total * TOTAL_MASS).round() as i32;
        }
        Self(whole)
    }
}

/// Deals out a list like cards. Columns that are next to each other should lie far apart: in one
/// bucket, each addition would wait for the last.
pub fn interleaved<T: Copy>(list: &[T]) -> Vec<T> {
    const HANDS: usize = 8;
    let stretch = list.len().div_ceil(HANDS);
    (0..stretch).flat_map(|first| list[first..].iter().step_by(stretch)).copied().collect()
}

/// A bucket holds its mass in its high half. Its low half is the sum of each mass times how far into
/// the bucket its value lies, from 0 to 1. One integer addition thus updates both.
#[derive(Default)]
pub struct Histogram {
    buckets: Vec<u64>,
    moments: Vec<i64>,
}

impl Histogram {
    /// Writes the block means, unless the histogram is too coarse for them, as it is for a short
    /// row, for heavy atoms and for far outliers. Returns whether it did.
    pub fn block_means(
        &mut self,
        level: Level,
        values: &[f64],
        masses: &WholeMasses,
        means: &mut [f64],
    ) -> bool {
        let count = (BUCKETS_PER_BLOCK * means.len()).max(MIN_BUCKETS).next_power_of_two();
        if values.len() < count {
            return false;
        }
        let Self { buckets, moments } = self;
        buckets.clear();
        buckets.resize(count, 0);
        moments.resize(count, 0);
        let Some(width) = dispatch!(level, simd => fill(simd, values, &masses.0, buckets)) else {
            return false;
        };
        let error = read(buckets, moments, means);
        let (lower, upper) = (&means[..means.len() / 2], &means[means.len().div_ceil(2)..]);
        let deviation = upper.iter().sum::<f64>() - lower.iter().sum::<f64>();
        means.iter_mut().for_each(|mean| *mean *= width);
        error <= TOLERANCE * deviation
    }
}

/// Adds the values to the buckets, and returns the width of a bucket. Bucket `i` is centred
/// on `i` widths.
#[simd]
fn fill<S: Simd>(
    simd: S,
    values: &[f64],
    masses: &[[i32; RUN]],
    buckets: &mut [u64],
) -> Option<f64> {
    // Floats that are not negative order like their bits.
    let largest = values.iter().map(|value| value.to_bits() as i64).fold(0, i64::max);
    let width = f64::from_bits(largest as u64) / (buckets.len() - 1) as f64;
    if !width.is_normal() {
        return None;
    }
    let (runs, rest) = values.as_chunks::<RUN>();
    let mut last = [0.0; RUN];
    last[..rest.len()].copy_from_slice(rest);
    let (density, mask) = (width.recip(), buckets.len() - 1);
    let (mut indices, mut terms) = ([0; RUN], [0_u64; RUN]);
    let lens = runs.iter().map(|_| RUN).chain([rest.len()]);
    for ((values, masses), len) in runs.iter().chain([&last]).zip(masses).zip(lens) {
        for at in (0..len).step_by(S::f32s::LEN) {
            let (low, high) = values[at..][..S::f32s::LEN].split_at(S::f64s::LEN);
            let (low, high) = (S::f64s::from_slice(simd, low), S::f64s::from_slice(simd, high));
            let position = (low * density).narrow(high * density) + 0.5;
            let mass = S::i32s::from_slice(simd, &masses[at..][..S::f32s::LEN]);
            let (index, depth) = (S::i32s::truncate_from(position), position - position.floor());
            let moment = S::i32s::truncate_from(S::f32s::float_from(mass) * depth);
            index.store_slice(&mut indices[at..][..S::f32s::LEN]);
            let halves: &mut [i32] = bytemuck::cast_slice_mut(&mut terms[at..][..S::f32s::LEN]);
            let (first, second) = halves.split_at_mut(S::f32s::LEN);
            const { assert!(cfg!(target_endian = "little")) };
            moment.zip_low(mass).store_slice(first);
            moment.zip_high(mass).store_slice(second);
        }
        for (&index, term) in indices[..len].iter().zip(&terms) {
            buckets[index as usize & mask] += term;
        }
    }
    Some(width)
}

/// Writes the block means, and returns a bound on the sum of their errors, all in bucket widths.
fn read(buckets: &mut [u64], moments: &mut [i64], means: &mut [f64]) -> f64 {
    // Both become sums over the buckets so far: of themselves, and of the masses below each.
    let (mut sum, mut moment) = (0, 0);
    for (bucket, slot) in buckets.iter_mut().zip(&mut *moments) {
        moment += (sum >> 32) as i64;
        sum += *bucket;
        (*bucket, *slot) = (sum, moment);
    }
    let [total, _] = halves(sum);
    let capacity = total / means.len() as f64;
    let (density, mut below, mut error) = (capacity.recip(), 0.0, 0.0);
    for (mean, block) in means.iter_mut().zip(1..) {
        let end = (f64::from(block) * capacity).min(total);
        let last = buckets.partition_point(|&sum| sum < u64::from(end as u32) << 32);
        let before = last.checked_sub(1).map_or(0, |index| buckets[index]);
        let ([mass, depth], [passed, depths]) = (halves(buckets[last] - before), halves(before));
        // Summing by parts: all the mass is put at the last bucket, and moved down from there.
        let whole_widths = end * last as f64 - moments[last] as f64;
        let above = whole_widths + depths + (end - passed) * depth / mass;
        (*mean, below) = (((above - below) * density - 0.5).max(0.0), above);
        error += (mass * density / 4.0).min(1.0);
    }
    error
}

fn halves(bucket: u64) -> [f64; 2] {
    [f64::from((bucket >> 32) as u32), f64::from(bucket as u32)]
}
