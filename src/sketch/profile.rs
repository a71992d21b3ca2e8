//! The profile sketch: the law of the points' own distance laws.
//!
//! Each point gets Q block means of the quantile function of its distance to a random point. Each
//! of those Q columns then gets Q block means of its own quantile function. The mean of
//! |difference|ᵖ over the Q × Q entries is at most GWₚᵖ: it bounds Mémoli's third lower bound from
//! below, by Jensen's inequality twice and by transporting each column separately.

use std::sync::Mutex;

use super::{Layout, Method, Written};
use crate::Result;
use crate::error::ensure;
use crate::kernels::histogram::{Histogram, WholeMasses, interleaved};
use crate::kernels::tile::Shape;
use crate::kernels::{Level, quantiles};
use crate::law::{Summarizer, range};
use crate::runtime::{Context, Scratch, lock, memory};
use crate::sample::{BlindSpot, Drawn, Normalize, Scale, Strata, Unseen, check_range};
use crate::space::{Measure, Space, View, pair_cost};

const WHAT: &str = "the profile";

/// The most distances read from one space: all those of 200,000 points.
const LIMIT: f64 = 4e10;

/// The most columns read for each sampled row. They add about 1% to the error of the rows, and up to
/// 0.03% of a distance in a space where all rows are alike.
const COLUMNS_PER_ROW: usize = 64;

/// The most points whose rows are sorted side by side. A longer row nearly fills a tile by itself.
const SMALL: usize = 512;

/// The method's parameters. The Python class of this name checks and documents them.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The exponent.
    pub p: f64,
    /// Q.
    pub n_quantiles: usize,
    /// The most rows to read, or `None` for all.
    pub n_samples: Option<usize>,
    /// What distances are divided by.
    pub normalize: Normalize,
    /// Seeds the choice of rows.
    pub seed: u64,
}

/// The distances that a profile is made from.
struct Block {
    rows: Drawn,
    /// The masses of the columns, unless they are all equal. Only then are distances rounded.
    masses: Option<Vec<f64>>,
    /// The points of the columns, if the rows are a sample and so need not be summarised exactly.
    columns: Option<Vec<u32>>,
}

/// What one thread summarises rows with.
#[derive(Default)]
struct Worker {
    histogram: Histogram,
    summarizer: Summarizer,
    means: Vec<f64>,
}

impl Block {
    /// All the distances of a space.
    fn whole(measure: &Measure) -> Result<Self> {
        let masses = measure.uneven().map(|_| measure.masses()).transpose()?;
        Ok(Self { rows: Drawn::whole(measure)?, masses, columns: None })
    }

    /// The Q × Q block means, unscaled.
    fn entries(&self, view: &View, blocks: usize, context: &Context) -> Result<Vec<f64>> {
        let sources = &self.rows.points;
        let table = Mutex::new(memory::zeroed(blocks * sources.len(), WHAT)?);
        let (spare, outcome) = (Mutex::new(Vec::<Worker>::new()), Mutex::new(Ok(())));
        let (level, masses) = (Level::new(), self.masses.as_deref());
        let whole = self.columns.as_ref().map(|points| WholeMasses::new(points.len(), masses));
        let summarize = |source, row: &[f64]| {
            let mut worker = lock(&spare).pop().unwrap_or_default();
            let Worker { histogram, summarizer, means } = &mut worker;
            means.resize(blocks, 0.0);
            if !whole.as_ref().is_some_and(|whole| histogram.block_means(level, row, whole, means))
                && let Err(error) = summarizer.distances(row, masses, means)
            {
                *lock(&outcome) = Err(error);
            }
            lock(&table)[source * blocks..][..blocks].copy_from_slice(means);
            lock(&spare).push(worker);
        };
        match &self.columns {
            Some(targets) => view.geometry().block(sources, targets, context, &summarize)?,
            None => view.geometry().rows(sources, context, &summarize)?,
        }
        std::mem::replace(&mut *lock(&outcome), Ok(()))?;

        let mut entries = memory::zeroed(blocks * blocks, WHAT)?;
        let mut summarizer = lock(&spare).pop().unwrap_or_default().summarizer;
        let (table, mut column) = (lock(&table), Vec::new());
        for (block, means) in entries.chunks_mut(blocks).enumerate() {
            context.check()?;
            column.clear();
            column.extend(table[block..].iter().step_by(blocks));
            summarizer.distances(&column, self.rows.masses.as_deref(), means)?;
        }
        Ok(entries)
    }
}

/// The Q × Q block means of a few points of equal mass, unscaled. Their rows are sorted side by side.
fn small_profile(view: &View, blocks: usize, context: &Context) -> Result<Vec<f64>> {
    let (matrix, len) = (view.geometry().matrix(context)?, view.geometry().point_count());
    let unit = range(&matrix).1.max(f64::MIN_POSITIVE).log2().floor().exp2();
    let matrix: Vec<_> = matrix.iter().map(|distance| (distance / unit) as f32).collect();
    let (shape, mut scratch) = (Shape::side_by_side(Level::new(), len), Scratch::default());
    let tile = scratch.take(shape.size(), WHAT)?;
    // From a table of `len` rows, the block means of each column, in a row of their own.
    let mut summarize = |table: &[f32]| -> Result<Vec<f32>> {
        let (columns, lanes) = (table.len() / len, shape.lists());
        let mut means = memory::zeroed(columns * blocks, WHAT)?;
        for (first, out) in (0..).step_by(lanes).zip(means.chunks_mut(lanes * blocks)) {
            let used = out.len() / blocks;
            for (slots, row) in tile.chunks_exact_mut(lanes).zip(table.chunks_exact(columns)) {
                slots[..used].copy_from_slice(&row[first..][..used]);
            }
            quantiles::block_means(shape, tile, blocks, 1.0, out, &|| Ok(()))?;
        }
        Ok(means)
    };
    // The matrix is symmetric, so its columns are its rows.
    let table = summarize(&matrix)?;
    Ok(summarize(&table)?.into_iter().map(|entry| f64::from(entry) * unit).collect())
}

/// The Q × Q block means of a whole space, unscaled and in double precision.
pub(crate) fn exact_profile(view: &View, blocks: usize, context: &Context) -> Result<Vec<f64>> {
    let (points, masses) = (view.measure().support()?, view.measure().masses()?);
    let row_masses = points.iter().map(|&point| masses[point as usize]).collect();
    let rows = Drawn { points, masses: Some(row_masses) };
    Block { rows, masses: Some(masses), columns: None }.entries(view, blocks, context)
}

impl Profile {
    /// How many rows are read from a space in which `len` points have mass.
    fn row_count(&self, len: usize) -> usize {
        self.n_samples.map_or(len, |count| count.min(len))
    }

    /// Whether the row of every point that has mass is read, so that none is drawn.
    fn reads_every_row(&self, measure: &Measure) -> bool {
        let len = measure.support_len();
        self.row_count(len) == len
    }

    /// How many columns are drawn, unless every one is read.
    fn column_draws(&self, measure: &Measure) -> Option<usize> {
        let len = measure.support_len();
        Some(COLUMNS_PER_ROW * self.row_count(len)).filter(|&count| count < len)
    }

    fn block(&self, view: &View, context: &Context) -> Result<Block> {
        let (measure, geometry) = (view.measure(), view.geometry());
        let (rows, draws) = (self.row_count(measure.support_len()), self.column_draws(measure));
        let read =
            draws.filter(|_| geometry.as_lookup().is_some()).unwrap_or(geometry.point_count());
        ensure!(
            rows as f64 * read as f64 <= LIMIT,
            "Profile would read {rows} rows of {read} distances, past the limit of {LIMIT:e}; \
             lower n_samples, or use Sliced"
        );
        if self.reads_every_row(measure) {
            return Block::whole(measure);
        }
        let strata = Strata::new(view, self.seed, context)?;
        let Drawn { points, masses } = match draws {
            Some(count) => strata.draw(count, 1)?,
            None => Drawn::whole(measure)?,
        };
        Ok(Block {
            rows: strata.draw(rows, 0)?,
            masses: masses.as_deref().map(interleaved),
            columns: Some(interleaved(&points)),
        })
    }
}

impl Method for Profile {
    fn layout(&self) -> Result<Layout> {
        Ok(Layout { p: self.p, segments: vec![self.n_quantiles.pow(2)] })
    }

    fn blocks(&self) -> Vec<usize> {
        vec![self.n_quantiles]
    }

    fn work(&self, space: &Space) -> f64 {
        let len = space.geometry().point_count();
        let rows = self.row_count(len);
        let columns = self.column_draws(space.measure()).unwrap_or(len) as f64;
        let row_cost = match space.geometry().as_lookup() {
            Some(lookup) => columns * pair_cost(lookup),
            None => space.geometry().row_cost(),
        };
        // Summarising takes about a nanosecond a distance, and half a microsecond a row.
        rows as f64 * (row_cost + columns + 500.0)
    }

    fn write(&self, view: &View, out: &mut [f32], context: &Context) -> Result<Written> {
        let measure = view.measure();
        let is_small = measure.uneven().is_none() && measure.support_len() <= SMALL;
        let entries = if is_small && self.reads_every_row(measure) {
            small_profile(view, self.n_quantiles, &context.part(0.9))?
        } else {
            let block = self.block(view, &context.part(0.05))?;
            block.entries(view, self.n_quantiles, &context.part(0.9))?
        };
        let Scale { factor: scale, is_invariant, .. } = self.normalize.estimate(view, context)?;
        // Entries are also tiny when one point has nearly all the mass, which is no fault.
        let largest = range(&entries).1 * scale;
        if check_range(largest).is_err() {
            check_range(largest.max(view.diameter(context)?.low * scale))?;
        }
        let factor = scale * (entries.len() as f64).powf(-self.p.recip());
        out.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = (entry * factor) as f32);
        let are_rows_invariant =
            self.reads_every_row(view.measure()) || view.has_invariant_order(context)?;
        Ok(Written { is_invariant: is_invariant && are_rows_invariant, ..Written::default() })
    }

    fn blind_spot(&self, view: &View, context: &Context) -> Result<BlindSpot> {
        let draws = self
            .n_samples
            .filter(|_| !self.reads_every_row(view.measure()))
            .map(|rows| rows as f64);
        let unseen = Unseen::new(view, self.normalize, draws, context)?;
        Ok(unseen.blind_spot(unseen.shift(2, self.p, Some(self.n_quantiles))))
    }
}
