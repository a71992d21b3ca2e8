//! Everything that a tuple-based method draws from one space.

use super::population::{LIMIT, Merger, enumerate};
use super::{Normalize, Population, Sample, Sampling, Unseen};
use crate::Result;
use crate::error::ensure;
use crate::kernels::points::{pair_count, row_major};
use crate::law::{Summarizer, range};
use crate::runtime::{Context, memory};
use crate::space::{OnStream, Space, View, map_spaces};

/// The sampling parameters that the sliced and the full method share.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// Each order n.
    pub orders: Vec<usize>,
    /// K, or `None` for every tuple.
    pub n_samples: Option<usize>,
    /// Whether tuples are balanced, rather than independent.
    pub balanced: bool,
    /// What distances are divided by.
    pub normalize: Normalize,
    /// Seeds the tuples.
    pub seed: u64,
}

/// One space's samples. All orders share the tuples of the highest (Proposition 3.2).
pub struct Samples<'a> {
    /// The exact law of order 2, as block means, where it is cheap. Then the tuples, if needed.
    list: Vec<Sample<'a>>,
}

impl<'a> Samples<'a> {
    /// The sample to use at one order.
    pub fn of_order(&self, order: usize) -> &Sample<'a> {
        &self.list[if order == 2 { 0 } else { self.list.len() - 1 }]
    }
}

impl Sampler {
    /// The highest order.
    pub fn highest_order(&self) -> usize {
        self.orders.iter().copied().max().unwrap_or(2)
    }

    /// What its tuples leave unseen of a space.
    pub fn unseen(&self, view: &View, context: &Context) -> Result<Unseen> {
        let is_listed = self.n_samples.is_none() || self.needs_no_tuples(view, context)?;
        let draws = self.n_samples.map(|count| (count * self.highest_order()) as f64);
        Unseen::new(view, self.normalize, draws.filter(|_| !is_listed), context)
    }

    /// Whether its samples would be the same however the space's points were listed.
    pub fn is_invariant(&self, view: &View, context: &Context) -> Result<bool> {
        let are_tuples_invariant = self.n_samples.is_none()
            || self.needs_no_tuples(view, context)?
            || (self.balanced && view.has_invariant_order(context)?);
        Ok(are_tuples_invariant && self.normalize.estimate(view, context)?.is_invariant)
    }

    /// Whether the exact law of order 2 is all that it needs.
    fn needs_no_tuples(&self, view: &View, context: &Context) -> Result<bool> {
        Ok(self.balanced && self.orders == [2] && view.has_cheap_law(context)?)
    }

    /// Draws `count` tuples. An exact law of order 2 is cut into `pair_blocks` blocks.
    pub fn draw<'a>(
        &self,
        view: &'a View,
        count: usize,
        pair_blocks: usize,
        context: &Context,
    ) -> Result<Samples<'a>> {
        let (scale, mut list) = (self.normalize.scale(view, context)?, Vec::new());
        if self.balanced
            && self.orders.contains(&2)
            && let Some(law) = view.cheap_law(&context.part(0.0))?
        {
            let mut means = memory::zeroed(pair_blocks, "the law of distances")?;
            Summarizer::default().block_means(&law.values, &law.masses, &mut means);
            // Means that only a tiny mass lifts above 0 say nothing about the scale of the space.
            let largest = range(&law.values).1 * scale;
            list.push(Sample::of(&means, 2, scale, largest)?);
        }
        if self.highest_order() > 2 || list.is_empty() {
            let sampling =
                Sampling { balanced: self.balanced, seed: self.seed, stream: view.stream() };
            list.push(Sample::draw(view, sampling, count, self.highest_order(), scale, context)?);
        }
        Ok(Samples { list })
    }

    /// The distance vectors used for one order, with the pairs in row-major order.
    pub fn vectors(&self, space: &Space, order: usize, context: &Context) -> Result<Vec<f64>> {
        let view = space.on_stream(0).view(&context.part(0.3))?;
        let mut vectors =
            memory::reserved(self.n_samples.unwrap_or(0) * pair_count(order), "the sample")?;
        let keep = |vector: &[f64], _| vectors.extend(row_major(order).map(|pair| vector[pair]));
        match self.n_samples {
            Some(count) => self
                .draw(&view, count, count, context)?
                .of_order(order)
                .visit(order, context, keep)?,
            None => enumerate(&view, order, self.normalize.scale(&view, context)?, context, keep)?,
        }
        Ok(vectors)
    }

    /// The [`laws`](Self::laws) of many spaces.
    pub fn laws_of_all(
        &self,
        spaces: &[OnStream],
        context: &Context,
    ) -> Result<Vec<Vec<Population>>> {
        // Merging takes about 100 ns a vector. The count for every tuple is only a guess.
        let work = 100.0 * (self.n_samples.unwrap_or(1 << 16) * self.orders.len()) as f64;
        let jobs = spaces.iter().map(|&space| (space, ()));
        map_spaces(
            jobs,
            |_| work,
            context,
            |space, (), context| self.laws(&space.view(&context.part(0.1))?, context),
        )
    }

    /// For each order, the distinct distance vectors and their masses.
    pub fn laws(&self, view: &View, context: &Context) -> Result<Vec<Population>> {
        let distances = self.n_samples.unwrap_or(0) * pair_count(self.highest_order());
        ensure!(
            distances as f64 <= LIMIT,
            "the sample would hold {distances} distances, past the limit of {LIMIT}; lower n_samples"
        );
        let samples =
            self.n_samples.map(|count| self.draw(view, count, count, context)).transpose()?;
        let scale = self.normalize.scale(view, context)?;
        // The highest order comes first, so that a refusal is immediate.
        let mut by_size: Vec<_> = self.orders.iter().copied().enumerate().collect();
        by_size.sort_by_key(|&(_, order)| std::cmp::Reverse(order));
        let mut laws = vec![Population::default(); by_size.len()];
        for (position, order) in by_size {
            let mut merger = Merger::default();
            let add = |vector: &[f64], mass| merger.add(vector, mass);
            match &samples {
                Some(samples) => samples.of_order(order).visit(order, context, add)?,
                None => enumerate(view, order, scale, context, add)?,
            }
            laws[position] = merger.population;
        }
        Ok(laws)
    }
}
