//! Structure and features together. `docs/fused.md` defines each term.

mod features;
mod pairs;

use std::sync::Arc;

use bytemuck::Zeroable;
use rand_distr::{Distribution, StandardNormal};

pub use features::{COLOUR_COLUMNS, Features};
use pairs::{LISTED_POINTS, Pairs};

use super::{Histograms, Layout, Method};
use crate::Result;
use crate::kernels::project::shift;
use crate::kernels::quantiles::{block_means, grain};
use crate::kernels::sort::{sort, tile_len};
use crate::kernels::{LANES, Level, Row};
use crate::random::Key;
use crate::runtime::{Context, memory};
use crate::sample::Sampling;
use crate::space::{Space, View, map_spaces};

const WHAT: &str = "the sketches";

/// The directions of each sliced law, in tiles, and the blocks kept of each.
const TILES: usize = 8;
const BLOCKS: usize = 16;
const LAW_LEN: usize = TILES * LANES * BLOCKS;

/// The joint law repeats what the other terms hold, so it counts for less.
const JOINT_WEIGHT: f64 = 0.5;

/// One value for each direction of a tile.
type Lanes = [f32; LANES];

/// The parameters of the feature part. The Python class `Fused` checks and documents them.
#[derive(Clone, Debug)]
pub struct FusedOptions {
    /// The weight of the feature part.
    pub alpha: f64,
    /// The rounds of refinement.
    pub depth: usize,
    /// The unit of each attribute. With none, attributes are left out.
    pub attribute_scales: Vec<f64>,
    /// The pairs drawn from a space whose pairs are not all listed.
    pub n_samples: usize,
    /// Seeds the pairs and the directions.
    pub seed: u64,
}

/// A sketch is that of the structure, then the joint law, then any law of attributes; and beside
/// those a histogram of colours.
pub struct Fused {
    structure: Arc<dyn Method>,
    options: FusedOptions,
    layout: Layout,
    /// For each tile and each end of a pair, the weight of each smoothed attribute.
    directions: Vec<Lanes>,
}

impl Fused {
    /// The blocks kept of each direction of a sliced law.
    pub const BLOCKS: usize = BLOCKS;

    /// Up to this many points of equal mass, every pair is listed.
    pub const LISTED_POINTS: usize = LISTED_POINTS;

    /// Draws the directions.
    pub fn new(structure: Arc<dyn Method>, options: FusedOptions) -> Result<Self> {
        let (mut layout, width) = (structure.layout()?, options.smoothed_width());
        layout.segments.extend(vec![LAW_LEN; if width > 0 { 2 } else { 1 }]);
        let mut rng = Key(options.seed).named("attribute directions").rng();
        let mut weight = || {
            let normal: f64 = StandardNormal.sample(&mut rng);
            (normal / (2.0 * width as f64).sqrt()) as f32
        };
        let lanes = (0..TILES * 2 * width).map(|_| std::array::from_fn(|_| weight()));
        let directions = memory::collected(lanes, "the directions")?;
        Ok(Self { structure, options, layout, directions })
    }

    /// The shape of the dense part of a sketch.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The weights of the attributes, which saved sketches record.
    pub fn directions(&self) -> &[f32] {
        self.directions.as_flattened()
    }

    /// The sketches of many spaces, each with its features and on its stream.
    pub fn sketch(
        &self,
        spaces: &[(&Space, Features, u64)],
        context: &Context,
    ) -> Result<(Vec<f32>, Histograms)> {
        let width = self.layout.width();
        let mut dense = memory::zeroed(width.saturating_mul(spaces.len()), WHAT)?;
        let jobs = spaces
            .iter()
            .zip(dense.chunks_exact_mut(width))
            .map(|(&(space, features, stream), out)| (space, (features, stream, out)));
        let work = |space: &Space| {
            let len = space.geometry().point_count();
            let pairs = if len <= LISTED_POINTS { len * len } else { self.options.n_samples };
            self.structure.work(space) + (100 * pairs + 100 * len) as f64
        };
        let rows = map_spaces(jobs, work, context, |space, (features, stream, out), context| {
            self.write(&space.view(&context.part(0.1))?, features, stream, out, context)
        })?;

        let entries = rows.iter().map(Vec::len).sum();
        let (mut columns, mut masses) =
            (memory::reserved(entries, WHAT)?, memory::reserved(entries, WHAT)?);
        let mut starts = vec![0];
        for row in rows {
            columns.extend(row.iter().map(|entry| entry.0));
            masses.extend(row.iter().map(|entry| entry.1));
            starts.push(columns.len() as i64);
        }
        Ok((dense, Histograms { starts, columns, masses }))
    }

    /// Writes the dense part of one sketch, and returns its histogram.
    fn write(
        &self,
        view: &View,
        features: Features,
        stream: u64,
        out: &mut [f32],
        context: &Context,
    ) -> Result<Vec<(i32, f32)>> {
        let FusedOptions { alpha, depth, n_samples, seed, .. } = self.options;
        let (structure, laws) = out.split_at_mut(self.structure.layout()?.width());
        if alpha < 1.0 {
            self.structure.write(view, stream, structure, &context.part(0.7))?;
            structure.iter_mut().for_each(|entry| *entry *= (1.0 - alpha) as f32);
        }
        if alpha == 0.0 {
            return Ok(Vec::new());
        }
        let graph = view.space().graph();
        let colours = features.colours(graph, (view.geometry().point_count(), depth), context)?;
        let pairs = match Pairs::listed(view, context)? {
            Some(pairs) => pairs,
            None => {
                let stream = Key(stream).named("joint law").0;
                let sampling = (Sampling { balanced: true, seed, stream }, n_samples);
                let marks = features.marks(graph, &colours, context)?;
                Pairs::drawn(view, sampling, (&colours[0], &marks), &context.part(0.7))?
            }
        };
        let scales = &self.options.attribute_scales[..];
        let attributes = features.smoothed(graph, (scales, depth), &pairs.points, context)?;
        self.write_laws(&pairs, &colours, &attributes, laws, context)?;
        // Total variation is half of the ℓ₁ distance.
        features::histogram(&colours, view.measure(), alpha / 2.0, context)
    }

    /// Writes the joint law and any law of attributes, a tile of directions at a time.
    fn write_laws(
        &self,
        pairs: &Pairs,
        colours: &[Vec<u64>],
        attributes: &[f32],
        out: &mut [f32],
        context: &Context,
    ) -> Result<()> {
        let weight = self.options.alpha * (LAW_LEN as f64).powf(-self.layout.p.recip());
        let (joint, marginal) = out.split_at_mut(LAW_LEN);
        let mut marginal = marginal.chunks_mut(LANES * BLOCKS);
        let tiles = joint.chunks_mut(LANES * BLOCKS).map(|joint| (joint, marginal.next()));
        let zeros = vec![0.0; pairs.singles.len()];
        let scratch = || memory::filled(tile_len(pairs.ends.len()), Row::zeroed(), WHAT);
        let work = (100 * pairs.ends.len() + 16 * attributes.len()) as f64;
        context.for_each_with(
            work,
            tiles.enumerate(),
            scratch,
            |rows, (tile, (joint, marginal)), context| {
                let mut offsets = [0, 1].map(|end| self.project(attributes, pairs, 2 * tile + end));
                if let Some(out) = marginal {
                    write_tile((&pairs.singles, &zeros), &offsets, weight, rows, out, context)?;
                }
                for (end, offsets) in offsets.iter_mut().enumerate() {
                    self.add_colours(colours, &pairs.points, 2 * tile + end, offsets);
                }
                let weight = JOINT_WEIGHT * weight;
                write_tile((&pairs.ends, &pairs.distances), &offsets, weight, rows, joint, context)
            },
        )
    }

    /// Each point's attributes, projected on one set of directions.
    fn project(&self, attributes: &[f32], pairs: &Pairs, set: usize) -> Vec<Lanes> {
        let width = self.options.smoothed_width();
        let of_point = |point: usize| {
            let terms =
                attributes[point * width..][..width].iter().zip(&self.directions[set * width..]);
            terms.fold(Lanes::default(), |sums, (value, weights)| {
                std::array::from_fn(|lane| sums[lane] + value * weights[lane])
            })
        };
        (0..pairs.points.len()).map(of_point).collect()
    }

    /// Adds the projection of each point's colours. A colour's weights in one set of directions
    /// are the bytes of a hash, so no list of colours is ever needed.
    fn add_colours(&self, colours: &[Vec<u64>], points: &[u32], set: usize, sums: &mut [Lanes]) {
        // The mean and the standard deviation of a uniform byte.
        let (mean, deviation) = (127.5, 73.9);
        let unit = 1.0 / deviation / (2.0 * colours.len() as f32).sqrt();
        let key = Key(self.options.seed).named("colour directions").with(set as u64);
        for round in colours {
            for (&point, sums) in points.iter().zip(&mut *sums) {
                let bytes = key.with(round[point as usize]).0.to_le_bytes();
                *sums = std::array::from_fn(|i| sums[i] + (f32::from(bytes[i]) - mean) * unit);
            }
        }
    }
}

/// Writes `weight` times the block means of each pair's distance plus the offsets of its two ends.
fn write_tile(
    (ends, distances): (&[[u32; 2]], &[f32]),
    [first, second]: &[Vec<Lanes>; 2],
    weight: f64,
    scratch: &mut [Row],
    out: &mut [f32],
    context: &Context,
) -> Result<()> {
    let (level, count) = (Level::new(), ends.len());
    let rows = &mut scratch[..tile_len(count)];
    shift(level, distances, ends, [first, second], rows);
    sort(level, rows, count, grain(count, BLOCKS), &|| context.check())?;
    block_means(level, &rows[..count], BLOCKS, weight, out);
    Ok(())
}

impl FusedOptions {
    /// The attributes of a point, over all rounds.
    fn smoothed_width(&self) -> usize {
        self.attribute_scales.len() * (self.depth + 1)
    }
}
