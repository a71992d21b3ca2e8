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
use crate::law::{Summarizer, range};
use crate::runtime::{Context, lock, memory};
use crate::sample::{BlindSpot, Draws, Normalize, Sampling, Scale, Unseen, check_range};
use crate::space::{Space, View};

const WHAT: &str = "the profile";

/// The most distances read from one space: all those of 200,000 points.
const LIMIT: f64 = 4e10;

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

impl Profile {
    /// The Q × Q block means, unscaled.
    pub(crate) fn entries(&self, view: &View, context: &Context) -> Result<Vec<f64>> {
        let (sources, source_masses) = self.sources(view, &context.part(0.05))?;
        let (masses, blocks) = (view.measure().masses()?, self.n_quantiles);
        let columns = Mutex::new(memory::zeroed(blocks * sources.len(), WHAT)?);
        let spare = Mutex::new(Vec::<(Summarizer, Vec<f64>)>::new());
        view.geometry().rows(&sources, context, &|source, row| {
            let (mut summarizer, mut means) = lock(&spare).pop().unwrap_or_default();
            means.resize(blocks, 0.0);
            summarizer.block_means(row, &masses, &mut means);
            for (column, &mean) in lock(&columns).chunks_exact_mut(sources.len()).zip(&means) {
                column[source] = mean;
            }
            lock(&spare).push((summarizer, means));
        })?;

        let (mut entries, mut summarizer) =
            (memory::zeroed(blocks * blocks, WHAT)?, Summarizer::default());
        for (column, means) in lock(&columns).chunks(sources.len()).zip(entries.chunks_mut(blocks))
        {
            context.check()?;
            summarizer.block_means(column, &source_masses, means);
        }
        Ok(entries)
    }

    /// How many rows are read from a space in which `len` points have mass.
    fn row_count(&self, len: usize) -> usize {
        self.n_samples.map_or(len, |count| count.min(len))
    }

    /// Whether the row of every point that has mass is read, so that none is drawn.
    fn reads_every_row(&self, view: &View) -> bool {
        let len = view.measure().support_len();
        self.row_count(len) == len
    }

    /// The points whose rows are read, and their masses.
    fn sources(&self, view: &View, context: &Context) -> Result<(Vec<u32>, Vec<f64>)> {
        let (measure, len) = (view.measure(), view.measure().support_len());
        let rows = self.row_count(len);
        let points = view.geometry().point_count();
        ensure!(
            rows as f64 * points as f64 <= LIMIT,
            "Profile would read {rows} rows of {points} distances, past the limit of {LIMIT:e}; \
             lower n_samples, or use Sliced"
        );
        if self.reads_every_row(view) {
            return Ok(measure
                .support()?
                .into_iter()
                .map(|point| (point, measure.mass(point)))
                .unzip());
        }
        let sampling = Sampling { balanced: true, seed: self.seed, stream: view.stream() };
        let mut drawn = Draws::new(view, sampling, 1, context)?.tuples(rows, 1)?;
        drawn.sort_unstable();
        Ok(drawn.chunk_by(u32::eq).map(|repeats| (repeats[0], repeats.len() as f64)).unzip())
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
        // Summarising takes about 5 ns a distance.
        rows as f64 * (space.geometry().row_cost() + 5.0 * len as f64)
    }

    fn write(&self, view: &View, out: &mut [f32], context: &Context) -> Result<Written> {
        let entries = self.entries(view, &context.part(0.9))?;
        let Scale { factor: scale, is_invariant, .. } = self.normalize.estimate(view, context)?;
        // Entries are also tiny when one point has nearly all the mass, which is no fault.
        let largest = range(&entries).1 * scale;
        if check_range(largest).is_err() {
            check_range(largest.max(view.diameter(context)?.low * scale))?;
        }
        let factor = scale * (entries.len() as f64).powf(-self.p.recip());
        out.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = (entry * factor) as f32);
        let are_rows_invariant = self.reads_every_row(view) || view.has_invariant_order(context)?;
        Ok(Written { is_invariant: is_invariant && are_rows_invariant, ..Written::default() })
    }

    fn blind_spot(&self, view: &View, context: &Context) -> Result<BlindSpot> {
        let draws = self.n_samples.filter(|_| !self.reads_every_row(view)).map(|rows| rows as f64);
        let unseen = Unseen::new(view, self.normalize, draws, context)?;
        Ok(unseen.blind_spot(unseen.shift(2, self.p, Some(self.n_quantiles))))
    }
}
