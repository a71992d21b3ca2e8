//! Methods: each turns a space into a vector of fixed length, its *sketch*.

mod fused;
mod profile;
mod rows;
mod sliced;

pub use fused::{COLOUR_COLUMNS, Features, Fused, FusedOptions};
pub use profile::Profile;
pub use rows::{Histograms, Rows};
pub use sliced::{DirectionLaw, Sliced, SlicedOptions};

use std::any::Any;

use crate::Result;
use crate::kernels::{Level, norms};
use crate::runtime::{Context, memory};
use crate::space::{Space, View, map_spaces};

/// How sketches are compared: by the sum, over consecutive segments, of the ℓₚ distance.
/// Weights are already folded into the vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The exponent.
    pub p: f64,
    /// The length of each segment.
    pub segments: Vec<usize>,
}

impl Layout {
    /// The length of a sketch.
    pub fn width(&self) -> usize {
        self.segments.iter().sum()
    }

    /// Where each segment lies.
    pub fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.segments.iter().scan(0, |end, len| {
            *end += len;
            Some(*end - len..*end)
        })
    }

    /// Each segment's part of the distance between two sketches.
    pub fn terms(&self, x: &[f32], y: &[f32]) -> Vec<f64> {
        self.ranges()
            .map(|run| norms::distance(Level::new(), &x[run.clone()], &y[run], self.p))
            .collect()
    }
}

/// A way to sketch spaces. A sketch depends on the method, the space and the stream, and on
/// nothing else. Different streams give independent samplings.
pub trait Method: Any + Send + Sync {
    /// The shape of its sketches. Fails if these settings give none.
    fn layout(&self) -> Result<Layout>;

    /// The rough cost in nanoseconds of sketching `space` once it is ready.
    fn work(&self, space: &Space) -> f64;

    /// Writes the sketch of one space.
    fn write(&self, view: &View, stream: u64, out: &mut [f32], context: &Context) -> Result<()>;

    /// Each segment's part of the distance between two spaces.
    fn terms(&self, pair: [&Space; 2], stream: u64, context: &Context) -> Result<Vec<f64>> {
        terms_of_sketches(self, pair, stream, context)
    }
}

/// The sketches of many spaces, one after another, each on the stream beside it.
pub fn sketch(
    method: &(impl Method + ?Sized),
    spaces: &[(&Space, u64)],
    context: &Context,
) -> Result<Vec<f32>> {
    let width = method.layout()?.width();
    let mut vectors = memory::zeroed(width.saturating_mul(spaces.len()), "the sketches")?;
    let rows = spaces.iter().zip(vectors.chunks_exact_mut(width));
    let jobs = rows.map(|(&(space, stream), out)| (space, (stream, out)));
    let work = |space: &Space| method.work(space);
    map_spaces(jobs, work, context, |space, (stream, out), context| {
        method.write(&space.view(&context.part(0.1))?, stream, out, context)
    })?;
    Ok(vectors)
}

fn terms_of_sketches(
    method: &(impl Method + ?Sized),
    pair: [&Space; 2],
    stream: u64,
    context: &Context,
) -> Result<Vec<f64>> {
    let vectors = sketch(method, &pair.map(|space| (space, stream)), context)?;
    let (x, y) = vectors.split_at(vectors.len() / 2);
    Ok(method.layout()?.terms(x, y))
}

/// `body` of each of two spaces, side by side if they cost about the same.
pub(crate) fn on_both<T: Send>(
    pair: [&Space; 2],
    work: impl Fn(&Space) -> f64,
    context: &Context,
    body: impl Fn(usize, &Context) -> Result<T> + Sync,
) -> Result<[T; 2]> {
    let jobs = pair.into_iter().zip(0..);
    let results = map_spaces(jobs, work, context, |_, side, context| body(side, context))?;
    Ok(results.try_into().unwrap_or_else(|_| unreachable!("one result a task")))
}
