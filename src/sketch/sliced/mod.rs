//! Sliced multi-scale DMW (the paper's Algorithm 1 and Section 5.3).

mod directions;
mod enumerated;
mod sampled;
mod tiles;

pub use directions::DirectionLaw;
use directions::Directions;

use super::{Layout, Method, Written, terms_of_sketches};
use crate::Result;
use crate::error::ensure;
use crate::kernels::points::{pair_count, row_major};
use crate::runtime::Context;
use crate::sample::{BlindSpot, Sampler};
use crate::space::{OnStream, Space, View};

/// Order 2 has one direction, so it keeps this many times as many blocks.
const PAIR_BLOCK_FACTOR: usize = 8;

/// The most entries in the directions of all orders together.
const DIRECTION_LIMIT: usize = 1 << 26;

/// How [`Sliced`] slices. The Python class of that name checks and documents the parameters.
#[derive(Clone, Debug)]
pub struct SlicedOptions {
    /// The weight of each of the sampler's orders.
    pub weights: Vec<f64>,
    /// The exponent.
    pub p: f64,
    /// L.
    pub n_projections: usize,
    /// The blocks kept of each quantile function, or `None` for every sorted value.
    pub n_quantiles: Option<usize>,
    /// How directions are drawn.
    pub directions: DirectionLaw,
}

/// Compares the laws of distance vectors along fixed directions.
pub struct Sliced {
    sampler: Sampler,
    options: SlicedOptions,
    scales: Vec<Scale>,
}

/// One order of the multi-scale sum.
struct Scale {
    order: usize,
    weight: f64,
    directions: Directions,
}

impl Scale {
    /// What turns the ℓₚ norm over `values` entries a direction into this order's weighted term.
    fn factor(&self, values: usize, p: f64) -> f64 {
        self.weight * (self.directions.rows().len() as f64 * values as f64).powf(-p.recip())
    }
}

impl Sliced {
    /// Draws the directions, from the sampler's seed.
    pub fn new(sampler: Sampler, options: SlicedOptions, context: &Context) -> Result<Self> {
        let SlicedOptions { directions: law, n_projections, p, .. } = options;
        let limit =
            DIRECTION_LIMIT / sampler.orders.iter().copied().map(pair_count).sum::<usize>().max(1);
        ensure!(
            n_projections <= limit,
            "n_projections is {n_projections}; at these orders the limit is {limit}"
        );
        let scale = |(&order, &weight)| {
            let directions = Directions::new(law, n_projections, order, p, sampler.seed, context)?;
            Ok(Scale { order, weight, directions })
        };
        let scales =
            sampler.orders.iter().zip(&options.weights).map(scale).collect::<Result<_>>()?;
        Ok(Self { sampler, options, scales })
    }

    /// The values kept for each direction of an order.
    fn blocks_at(&self, order: usize) -> usize {
        match self.options.n_quantiles {
            Some(blocks) if order == 2 => PAIR_BLOCK_FACTOR * blocks,
            blocks => blocks.or(self.sampler.n_samples).unwrap_or(0),
        }
    }

    /// Each order with its segment of a sketch.
    fn segments<'a>(
        &self,
        mut sketch: &'a mut [f32],
    ) -> impl Iterator<Item = (&Scale, &'a mut [f32])> {
        self.scales.iter().map(move |scale| {
            let len = scale.directions.rows().len() * self.blocks_at(scale.order);
            (scale, sketch.split_off_mut(..len).unwrap_or_default())
        })
    }
}

impl Method for Sliced {
    fn layout(&self) -> Result<Layout> {
        ensure!(
            self.sampler.n_samples.or(self.options.n_quantiles).is_some(),
            "n_samples='all' with n_quantiles=None keeps whole laws, which have no fixed length; \
             give n_quantiles a number to get a sketch"
        );
        let len = |scale: &Scale| scale.directions.rows().len() * self.blocks_at(scale.order);
        Ok(Layout { p: self.options.p, segments: self.scales.iter().map(len).collect() })
    }

    fn blocks(&self) -> Vec<usize> {
        self.scales.iter().map(|scale| self.blocks_at(scale.order)).collect()
    }

    /// One set for each order, with the pairs in row-major order.
    fn directions(&self) -> Vec<Vec<f64>> {
        let of_scale = |scale: &Scale| {
            let rows = scale.directions.rows();
            rows.flat_map(|row| row_major(scale.order).map(|pair| row[pair])).collect()
        };
        self.scales.iter().map(of_scale).collect()
    }

    fn work(&self, space: &Space) -> f64 {
        let of_scale = |scale: &Scale| {
            let all = || space.geometry().point_count().saturating_pow(scale.order as u32);
            let count = self.sampler.n_samples.unwrap_or_else(all);
            scale.directions.tiles().len() as f64 * tiles::work(count, scale.order)
        };
        self.scales.iter().map(of_scale).sum()
    }

    fn write(&self, view: &View, out: &mut [f32], context: &Context) -> Result<Written> {
        match self.sampler.n_samples {
            Some(count) => self.write_sampled(view, count, out, context)?,
            None => self.write_enumerated(view, out, context)?,
        }
        let is_invariant = self.sampler.is_invariant(view, context)?;
        Ok(Written { is_invariant, ..Written::default() })
    }

    fn blind_spot(&self, view: &View, context: &Context) -> Result<BlindSpot> {
        let unseen = self.sampler.unseen(view, context)?;
        let missed = |&Scale { order, weight, .. }: &Scale| {
            // A point is in 2/n of the pairs, and so moves a projection by about the root of that.
            // Twice as much leaves room for the luck of the directions.
            let gain = 2.0 * (2.0 / order as f64).sqrt();
            let blocks = self.options.n_quantiles.map(|_| self.blocks_at(order));
            weight * gain * unseen.shift(order, self.options.p, blocks)
        };
        Ok(unseen.blind_spot(self.scales.iter().map(missed).sum()))
    }

    /// Without blocks a sketch would hold every projected value, so the pair goes tile by tile.
    fn terms(&self, pair: [OnStream; 2], context: &Context) -> Result<Vec<f64>> {
        match (self.options.n_quantiles, self.sampler.n_samples) {
            (Some(_), _) => terms_of_sketches(self, pair, context),
            (None, Some(count)) => self.terms_sampled(pair, count, context),
            (None, None) => self.terms_enumerated(pair, context),
        }
    }
}
