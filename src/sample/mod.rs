//! Random distance vectors: draw `order` points, and list the distances between them.

mod draws;
pub mod pools;
mod population;
mod scale;

pub use draws::{Draws, Sampling};
pub use population::{Population, enumerate};
pub use scale::{Normalize, check_range};

use crate::Result;
use crate::error::ensure;
use crate::kernels::points::{Query, pair_count};
use crate::law::range;
use crate::runtime::{Context, memory};
use crate::space::{Lookup, View, pair_cost};

const WHAT: &str = "the sampled distances";

/// The most distances kept when each is cheap to find again. Larger samples are streamed.
const STORE_LIMIT: usize = 1 << 23;

/// The most distances in a sample that needs searches or an oracle, and so is always kept.
const COSTLY_LIMIT: usize = 1 << 27;

/// About this many distances are made at a time, which keeps them in the L1 cache.
const BATCH: usize = 2048;

/// The distance vectors of `count` tuples, scaled and rounded to `f32`.
///
/// Stored or streamed, the values are the same. Those of a lower order are each vector's prefix.
pub struct Sample<'a> {
    count: usize,
    order: usize,
    source: Source<'a>,
}

enum Source<'a> {
    Stored(Vec<f32>),
    Streamed(Stream<'a>),
}

struct Stream<'a> {
    lookup: &'a dyn Lookup,
    draws: Draws<'a>,
    scale: f64,
}

/// One thread's buffers for reading a sample.
#[derive(Default)]
pub struct Scratch {
    points: Vec<u32>,
    distances: Vec<f64>,
    vectors: Vec<f32>,
}

impl Stream<'_> {
    /// Fills `out` with the vectors of the tuples from `first` on, and returns their largest entry.
    fn make(&self, first: usize, order: usize, scratch: &mut Scratch, out: &mut [f32]) -> f64 {
        let Scratch { points, distances, .. } = scratch;
        points.resize(out.len() / pair_count(order) * order, 0);
        distances.resize(out.len(), 0.0);
        self.draws.fill(first, order, points);
        self.lookup.answer(Query::Tuples { points, order }, distances);
        round(distances, self.scale, out)
    }
}

/// Returns the largest value before rounding.
fn round(distances: &[f64], scale: f64, out: &mut [f32]) -> f64 {
    out.iter_mut().zip(distances).for_each(|(slot, distance)| *slot = (distance * scale) as f32);
    range(distances).1 * scale
}

/// The tuples in a batch: a multiple of the projection kernel's block.
fn batch_len(order: usize) -> usize {
    (BATCH / pair_count(order)).max(1).next_multiple_of(8)
}

impl<'a> Sample<'a> {
    /// Draws `count` tuples of `order` points, and multiplies their distances by `scale`.
    pub fn draw(
        view: &'a View,
        sampling: Sampling,
        (count, order): (usize, usize),
        scale: f64,
        context: &Context,
    ) -> Result<Self> {
        let Some(lookup) = view.geometry().as_lookup() else {
            return Self::of(&distances(view, sampling, (count, order), context)?, order, scale);
        };
        let draws = Draws::new(view, sampling, order, &context.part(0.5))?;
        let (stream, pairs) = (Stream { lookup, draws, scale }, pair_count(order));
        if count * pairs > STORE_LIMIT {
            return Ok(Self { count, order, source: Source::Streamed(stream) });
        }
        let mut vectors = memory::zeroed(count * pairs, WHAT)?;
        let (work, batch) = (vectors.len() as f64 * (2.0 + pair_cost(lookup)), batch_len(order));
        let mut largest = vec![0.0; count.div_ceil(batch)];
        let batches = vectors.chunks_mut(batch * pairs).zip(&mut largest).enumerate();
        context.for_each_with(
            work,
            batches,
            || Ok(Scratch::default()),
            |scratch, (index, (out, largest)), _| {
                *largest = stream.make(index * batch, order, scratch, out);
                Ok(())
            },
        )?;
        check_range(range(&largest).1)?;
        Ok(Self { count, order, source: Source::Stored(vectors) })
    }

    /// A sample of the given distance vectors, times `scale`.
    pub fn of(distances: &[f64], order: usize, scale: f64) -> Result<Self> {
        let mut vectors = memory::zeroed(distances.len(), WHAT)?;
        check_range(round(distances, scale, &mut vectors))?;
        Ok(Self {
            count: vectors.len() / pair_count(order),
            order,
            source: Source::Stored(vectors),
        })
    }

    /// The number of tuples.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether reading it means drawing it again.
    pub fn is_streamed(&self) -> bool {
        matches!(self.source, Source::Streamed(_))
    }

    /// Calls `visit` with successive batches of the vectors of `tuples`, which cover at least the
    /// first `order` points, and with their stride. Returns the largest entry that was made afresh.
    pub fn read(
        &self,
        tuples: std::ops::Range<usize>,
        order: usize,
        scratch: &mut Scratch,
        mut visit: impl FnMut(&[f32], usize),
    ) -> f64 {
        let stream = match &self.source {
            Source::Streamed(stream) => stream,
            Source::Stored(vectors) => {
                let stride = pair_count(self.order);
                visit(&vectors[tuples.start * stride..tuples.end * stride], stride);
                return 0.0;
            }
        };
        let (mut vectors, mut largest) = (std::mem::take(&mut scratch.vectors), 0.0_f64);
        for first in tuples.clone().step_by(batch_len(order)) {
            vectors.resize(batch_len(order).min(tuples.end - first) * pair_count(order), 0.0);
            largest = largest.max(stream.make(first, order, scratch, &mut vectors));
            visit(&vectors, pair_count(order));
        }
        scratch.vectors = vectors;
        largest
    }
}

/// The unscaled distance vectors of a whole sample, asked for in one batch.
fn distances(
    view: &View,
    sampling: Sampling,
    (count, order): (usize, usize),
    context: &Context,
) -> Result<Vec<f64>> {
    let (geometry, total) = (view.geometry(), count * pair_count(order));
    ensure!(
        total <= COSTLY_LIMIT,
        "{count} tuples of {order} points need {total} distances; for a large graph or an oracle \
         the limit is {COSTLY_LIMIT}, so lower n_samples or the highest order"
    );
    if geometry.prefers_rows(count, order, pools::row_count(count, order), &context.part(0.2))? {
        return pools::distances(view, sampling, (count, order), context);
    }
    let mut points = memory::zeroed(count * order, WHAT)?;
    Draws::new(view, sampling, order, &context.part(0.0))?.fill(0, order, &mut points);
    let mut distances = memory::zeroed(total, WHAT)?;
    geometry.tuples(&points, order, &mut distances, context)?;
    Ok(distances)
}
