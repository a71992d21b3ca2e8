//! Sliced multi-scale DMW (the paper's Algorithm 1 and Section 5.3).

mod directions;
mod enumerated;
mod sampled;
mod tiles;

pub use directions::DirectionLaw;
use directions::Directions;

use super::{Layout, Method, terms_of_sketches};
use crate::error::ensure;
use crate::kernels::BATCH;
use crate::kernels::points::{pair_count, pair_index};
use crate::runtime::{Context, memory};
use crate::sample::{self, Normalize};
use crate::space::Space;
use crate::{Error, Result};

/// Order 2 has one direction, so it keeps this many times as many blocks.
const PAIR_BLOCK_FACTOR: usize = 8;

/// The parameters of [`Sliced`]. The Python class of that name checks and documents them.
#[derive(Clone, Debug)]
pub struct SlicedOptions {
    /// Each order n, with its weight.
    pub orders: Vec<(usize, f64)>,
    /// The exponent.
    pub p: f64,
    /// K, or `None` for every tuple.
    pub n_samples: Option<usize>,
    /// L.
    pub n_projections: usize,
    /// The blocks kept of each quantile function, or `None` for every sorted value.
    pub n_quantiles: Option<usize>,
    /// How directions are drawn.
    pub directions: DirectionLaw,
    /// Whether tuples are balanced, rather than independent.
    pub balanced: bool,
    /// What distances are divided by.
    pub normalize: Normalize,
    /// Seeds the tuples and the directions.
    pub seed: u64,
}

/// Compares the laws of distance vectors along fixed directions.
///
/// ```
/// use dmw::sample::Normalize;
/// use dmw::sketch::{DirectionLaw, Method, Sliced, SlicedOptions};
/// use dmw::space::{Space, Table};
///
/// let options = SlicedOptions {
///     orders: vec![(2, 1.0)],
///     p: 1.0,
///     n_samples: Some(64),
///     n_projections: 1,
///     n_quantiles: None,
///     directions: DirectionLaw::Orthogonal,
///     balanced: true,
///     normalize: Normalize::No,
///     seed: 0,
/// };
/// let terms = dmw::runtime::unwatched(1, |context| {
///     let two_points = |gap| Space::new(Table::from_condensed(&[gap], context)?, None);
///     Sliced::new(options, context)?.terms([&two_points(1.0)?, &two_points(4.0)?], 0, context)
/// });
/// assert_eq!(terms.unwrap(), [1.5]);
/// ```
pub struct Sliced {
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
    /// Draws the directions.
    pub fn new(options: SlicedOptions, context: &Context) -> Result<Self> {
        let SlicedOptions { directions: law, n_projections, p, seed, .. } = options;
        let scale = |&(order, weight)| {
            let directions = Directions::new(law, (n_projections, order), p, seed, context)?;
            Ok(Scale { order, weight, directions })
        };
        Ok(Self { scales: options.orders.iter().map(scale).collect::<Result<_>>()?, options })
    }

    /// The directions of one order, with the pairs in row-major order.
    pub fn projections(&self, order: usize) -> Result<Vec<f64>> {
        let rows = self.scale(order)?.directions.rows();
        Ok(rows.flat_map(|row| row_major(order).map(|pair| row[pair])).collect())
    }

    /// The distance vectors used for one order, with the pairs in row-major order.
    pub fn sample(&self, space: &Space, order: usize, context: &Context) -> Result<Vec<f64>> {
        self.scale(order)?;
        let view = space.view(&context.part(0.3))?;
        let Some(count) = self.options.n_samples else {
            let (mut vectors, scale) = (Vec::new(), self.options.normalize.scale(&view, context)?);
            let keep =
                |vector: &[f64], _| vectors.extend(row_major(order).map(|pair| vector[pair]));
            return sample::enumerate(&view, order, scale, context, keep).map(|()| vectors);
        };
        let mut vectors = memory::reserved(count * pair_count(order), "the sample")?;
        let samples = self.draw(&view, (count, count), 0, context)?;
        let (mut scratch, mut largest) = (Vec::new(), 0.0_f64);
        for batch in 0..count.div_ceil(BATCH) {
            context.check()?;
            let reading = samples.of_order(order).read(batch..batch + 1, order, &mut scratch);
            largest = largest.max(reading.largest);
            for tuple in 0..BATCH.min(count - batch * BATCH) {
                vectors
                    .extend(row_major(order).map(|pair| f64::from(reading.columns[pair][tuple])));
            }
        }
        sample::check_range(largest)?;
        Ok(vectors)
    }

    fn scale(&self, order: usize) -> Result<&Scale> {
        self.scales.iter().find(|scale| scale.order == order).ok_or_else(|| {
            let orders: Vec<_> = self.scales.iter().map(|scale| scale.order).collect();
            Error::Invalid(format!("order is {order}, but the method's orders are {orders:?}"))
        })
    }

    /// The values kept for each direction of an order.
    fn blocks(&self, order: usize) -> usize {
        match self.options.n_quantiles {
            Some(blocks) if order == 2 => PAIR_BLOCK_FACTOR * blocks,
            blocks => blocks.or(self.options.n_samples).unwrap_or(0),
        }
    }

    /// Each order with its segment of a sketch.
    fn segments<'a>(
        &self,
        mut sketch: &'a mut [f32],
    ) -> impl Iterator<Item = (&Scale, &'a mut [f32])> {
        self.scales.iter().map(move |scale| {
            let len = scale.directions.rows().len() * self.blocks(scale.order);
            (scale, sketch.split_off_mut(..len).unwrap_or_default())
        })
    }
}

/// The positions in a distance vector of the pairs as `numpy.triu_indices` lists them.
fn row_major(order: usize) -> impl Iterator<Item = usize> {
    (0..order).flat_map(move |i| (i + 1..order).map(move |j| pair_index(i, j)))
}

impl Method for Sliced {
    fn layout(&self) -> Result<Layout> {
        ensure!(
            self.options.n_samples.or(self.options.n_quantiles).is_some(),
            "n_samples='all' with n_quantiles=None keeps whole laws, which have no fixed length; \
             give n_quantiles a number to get a sketch"
        );
        let len = |scale: &Scale| scale.directions.rows().len() * self.blocks(scale.order);
        Ok(Layout { p: self.options.p, segments: self.scales.iter().map(len).collect() })
    }

    fn work(&self, space: &Space) -> f64 {
        let of_scale = |scale: &Scale| {
            let all = || space.geometry().point_count().saturating_pow(scale.order as u32);
            let count = self.options.n_samples.unwrap_or_else(all);
            scale.directions.tiles().len() as f64 * tiles::work(count, scale.order)
        };
        self.scales.iter().map(of_scale).sum()
    }

    fn write(&self, space: &Space, stream: u64, out: &mut [f32], context: &Context) -> Result<()> {
        let view = space.view(&context.part(0.1))?;
        match self.options.n_samples {
            Some(count) => self.write_sampled(&view, count, stream, out, context),
            None => self.write_enumerated(&view, out, context),
        }
    }

    /// Without blocks a sketch would hold every projected value, so the pair goes tile by tile.
    fn terms(&self, pair: [&Space; 2], stream: u64, context: &Context) -> Result<Vec<f64>> {
        match (self.options.n_quantiles, self.options.n_samples) {
            (Some(_), _) => terms_of_sketches(self, pair, stream, context),
            (None, Some(count)) => self.terms_sampled(pair, count, stream, context),
            (None, None) => self.terms_enumerated(pair, context),
        }
    }
}
