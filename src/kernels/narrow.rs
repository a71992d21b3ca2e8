//! Block means of projections that are rounded to 16 bits, which sorts twice as many at once.
//!
//! With every distance between 0 and D, the projection on θ lies in an interval of length D‖θ‖₁.
//! That interval is cut into equal steps, and a projection's *key* is the nearest of them.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::network::unrolled;
use super::project::Batches;
use super::quantiles::{grain, write_means};
use super::sort::sort_narrow_keys;
use super::tile::Shape;
use super::{BATCH, width};
use crate::Result;

/// The most entries that a direction may have: those of order 8. Steps grow with the square root of
/// this number, and beyond it projecting outweighs sorting.
const MAX_ENTRIES: usize = 28;

/// The most tuples. Sampling noise falls as they grow, while the rounding of an atom does not.
const MAX_COUNT: usize = 1 << 15;

/// The fewest values in a block, so that their rounding errors average out.
const MIN_BLOCK: usize = 16;

/// Detail below this fraction of D spans too few steps, about 100, to be rounded safely.
const FINE: f32 = 1.0 / 256.0;

/// The largest share of the positive distances that may be [`FINE`]. On a line, whose short
/// distances are the commonest of any smooth shape, the share is 1/128.
const MAX_FINE_SHARE: f32 = 1.0 / 16.0;

/// The steps in the interval. They leave a few keys at each end for rounding to spill into.
const STEPS: f32 = 65_528.0;

/// Adding this to a float of less than 2²² leaves the nearest integer in the lowest bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// The tuples projected together, on two registers of directions each.
const BLOCK: usize = 4;

/// A sample whose projections can be rounded by far less than their sampling noise.
#[derive(Clone, Copy)]
pub struct Roundable<'a> {
    batches: Batches<'a>,
    count: usize,
    /// D, which is positive.
    largest: f32,
}

impl<'a> Roundable<'a> {
    /// The first `entries` distances of `count` tuples, if they are fit for `blocks` block means.
    ///
    /// Far outliers, heavy tails and tight clusters are not: they leave many distances close to 0,
    /// next to D. Nor are distances that are nearly all close to D.
    pub fn new(
        level: Level,
        batches: Batches<'a>,
        count: usize,
        entries: usize,
        blocks: usize,
    ) -> Option<Self> {
        if entries > MAX_ENTRIES || !(MIN_BLOCK * blocks..=MAX_COUNT).contains(&count) {
            return None;
        }
        let largest = dispatch!(level, simd => largest_if_spread(simd, batches, entries))?;
        Some(Self { batches, count, largest })
    }
}

#[simd]
fn largest_if_spread<S: Simd>(simd: S, batches: Batches, entries: usize) -> Option<f32> {
    // Floats that are not negative order like their bits, which are quicker to compare.
    let mut tops = [S::i32s::splat(simd, 0); 4];
    for columns in batches.columns.chunks_exact(batches.stride) {
        let bits: &[i32] = bytemuck::cast_slice(&columns[..entries]);
        for run in bits.chunks_exact(4 * S::i32s::LEN) {
            unrolled!(way in 4 => {
                let bits = &run[way * S::i32s::LEN..][..S::i32s::LEN];
                tops[way] = tops[way].max(S::i32s::from_slice(simd, bits));
            });
        }
    }
    let top = tops[0].max(tops[1]).max(tops[2].max(tops[3])).reduce_max();
    let largest = f32::from_bits(top as u32);

    // All columns have the same law, so the first speaks for the others.
    let (mut positive, mut short, mut long) = (0_u32, 0_u32, 0_u32);
    for column in batches.columns.iter().step_by(batches.stride) {
        for &distance in column {
            positive += u32::from(distance > 0.0);
            short += u32::from((distance > 0.0) & (distance < FINE * largest));
            long += u32::from(distance > (1.0 - FINE) * largest);
        }
    }
    let few = MAX_FINE_SHARE * positive as f32;
    (short as f32 <= few && (positive - long) as f32 > few).then_some(largest)
}

/// The projections of a sample on two tiles of directions.
#[derive(Clone, Copy)]
pub struct Projections<'a> {
    /// The instruction set whose width the tiles have.
    pub level: Level,
    /// The distance vectors.
    pub sample: Roundable<'a>,
    /// Each tile, as [`project`](super::project::project) takes it.
    pub directions: [&'a [f32]; 2],
}

impl Projections<'_> {
    /// The scratch that [`block_means`] needs, which is the size of a single tile.
    pub fn scratch_len(self) -> usize {
        Shape::side_by_side(self.level, self.sample.count).size()
    }
}

/// [`block_means`](super::quantiles::block_means) of the projections, each moved by at most half a
/// step.
pub fn block_means(
    projections: Projections,
    scratch: &mut [f32],
    blocks: usize,
    scale: f64,
    out: &mut [f32],
) -> Result<()> {
    assert_eq!(scratch.len(), projections.scratch_len());
    let (level, count) = (projections.level, projections.sample.count);
    let (words, used) = (bytemuck::cast_slice_mut(scratch), count * width(level));
    dispatch!(level, simd => write_keys(simd, projections, words));
    bytemuck::cast_slice_mut(&mut words[used..]).fill(i16::MAX);
    sort_narrow_keys(level, words, grain(count, blocks))?;
    dispatch!(level, simd => read_keys(simd, projections, &words[..used], blocks, scale, out));
    Ok(())
}

/// The keys of one tile of directions.
#[derive(Clone, Copy)]
struct Grid<S: Simd> {
    /// ‖θ‖₁.
    norm: S::f32s,
    /// The key of a projection of 0.
    origin: S::f32s,
}

impl<S: Simd> Grid<S> {
    #[inline(always)]
    fn new(simd: S, directions: &[f32]) -> Self {
        // A spare lane has no entries, and must not divide by 0.
        let (mut norm, mut sum) = (S::f32s::splat(simd, 1e-30), S::f32s::splat(simd, 0.0));
        for entries in directions.chunks_exact(S::f32s::LEN) {
            let entries = S::f32s::from_slice(simd, entries);
            (norm, sum) = (norm + entries.abs(), sum + entries);
        }
        // The middle of the interval is the projection of (D/2, …, D/2), and has the key 0.
        Self { norm, origin: sum / norm * (-STEPS / 2.0) }
    }
}

#[simd]
fn write_keys<S: Simd>(simd: S, projections: Projections, words: &mut [i32]) {
    let Projections { sample: Roundable { batches, largest, .. }, directions, .. } = projections;
    let width = S::f32s::LEN;
    let grids = [Grid::new(simd, directions[0]), Grid::new(simd, directions[1])];
    let mut in_steps = [[S::f32s::splat(simd, 0.0); 2]; MAX_ENTRIES];
    let in_steps = &mut in_steps[..directions[0].len() / width];
    for half in 0..2 {
        for (scaled, entries) in in_steps.iter_mut().zip(directions[half].chunks_exact(width)) {
            scaled[half] =
                S::f32s::from_slice(simd, entries) / grids[half].norm * (STEPS / largest);
        }
    }
    let batches = batches.columns.chunks_exact(batches.stride);
    for (rows, columns) in words.chunks_exact_mut(BATCH * width).zip(batches) {
        for (block, rows) in (0..BATCH / BLOCK).zip(rows.chunks_exact_mut(BLOCK * width)) {
            let mut sums = [[grids[0].origin, grids[1].origin]; BLOCK];
            for (column, [low, high]) in columns.iter().zip(&*in_steps) {
                unrolled!(row in BLOCK => {
                    let entry = column[block * BLOCK + row];
                    sums[row] = [low.mul_add(entry, sums[row][0]), high.mul_add(entry, sums[row][1])];
                });
            }
            unrolled!(row in BLOCK => {
                let low: S::i32s = (sums[row][0] + ROUNDER).bitcast();
                let high: S::i32s = (sums[row][1] + ROUNDER).bitcast();
                (low & 0xffff | high << 16).store_slice(&mut rows[row * width..][..width]);
            });
        }
    }
}

#[simd]
fn read_keys<S: Simd>(
    simd: S,
    projections: Projections,
    words: &[i32],
    blocks: usize,
    scale: f64,
    out: &mut [f32],
) {
    let scale = scale * f64::from(projections.sample.largest) / f64::from(STEPS);
    for (half, out) in out.chunks_mut(S::f32s::LEN * blocks).enumerate() {
        let Grid { norm, origin } = Grid::new(simd, projections.directions[half]);
        // A dot product with 1 and 0, or with 0 and 1, picks one key out of each word.
        let picker: S::i16s = S::i32s::splat(simd, 1 << (16 * half)).bitcast();
        write_means(
            simd,
            words,
            blocks,
            scale,
            out,
            #[inline(always)]
            |rows| {
                // With at most `MAX_COUNT` rows, the sum cannot overflow.
                let mut keys = S::i32s::splat(simd, 0);
                for row in rows.chunks_exact(S::i32s::LEN) {
                    keys += S::i32s::from_slice(simd, row)
                        .bitcast::<S::i16s>()
                        .pairwise_dot_product(picker);
                }
                let count = (rows.len() / S::i32s::LEN) as f32;
                ((S::f32s::float_from(keys) - origin * count) * norm).widen().into()
            },
        );
    }
}
