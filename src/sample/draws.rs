//! Which points go in which tuple.

use super::sobol::Sobol;
use crate::Result;
use crate::kernels::BATCH;
use crate::random::Key;
use crate::runtime::{Context, memory};
use crate::space::{InverseCdf, View};

/// How tuples are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Low-discrepancy tuples along the space's canonical order, where it has one.
    pub balanced: bool,
    /// The method's seed.
    pub seed: u64,
    /// Samplings that differ in this are independent.
    pub stream: u64,
}

impl Sampling {
    /// Numbers that all spaces share, which may only be used along a canonical order.
    fn shared_key(self) -> Key {
        Key(self.seed).named("tuples").with(self.stream)
    }

    /// Numbers of this space's own, so that the way its points are listed cannot show in results.
    pub(super) fn own_key(self, view: &View, context: &Context) -> Result<Key> {
        Ok(self.shared_key().with(view.space().fingerprint(context)?.0))
    }
}

/// An endless list of tuples. Each position in a tuple has a stream of its own, so each tuple has
/// the law of independent points, and a lower order sees the first points of the same tuples.
pub struct Draws<'a> {
    cdf: &'a InverseCdf,
    streams: Streams,
}

enum Streams {
    Independent(Vec<Key>),
    Balanced(Vec<Sobol>),
}

impl<'a> Draws<'a> {
    /// Tuples of up to `order` points.
    pub fn new(
        view: &View<'a>,
        sampling: Sampling,
        order: usize,
        context: &Context,
    ) -> Result<Self> {
        if sampling.balanced
            && let Some(cdf) = view.canonical_cdf(context)?
        {
            return Ok(Self::along(cdf, sampling, order));
        }
        let key = sampling.own_key(view, context)?;
        let keys = (0..order as u64).map(|position| key.with(position)).collect();
        Ok(Self { cdf: view.listed_cdf()?, streams: Streams::Independent(keys) })
    }

    /// Balanced tuples along an order that owes nothing to how the points were listed.
    pub fn along(cdf: &'a InverseCdf, sampling: Sampling, order: usize) -> Self {
        let key = sampling.shared_key();
        let coordinate = |position| Sobol::new(key.with(position as u64), position);
        Self { cdf, streams: Streams::Balanced((0..order).map(coordinate).collect()) }
    }

    /// Writes the point at one position of each tuple of a batch.
    pub fn column(&self, batch: usize, position: usize, out: &mut [u32; BATCH]) {
        match &self.streams {
            Streams::Independent(keys) => {
                self.cdf.pick_all(keys[position].uniforms(batch * BATCH), out);
            }
            Streams::Balanced(sobol) => {
                self.cdf.pick_all(sobol[position].batch(batch).iter().copied(), out);
            }
        }
    }

    /// The first `count` tuples of `order` points, one after another.
    pub fn tuples(&self, count: usize, order: usize) -> Result<Vec<u32>> {
        let mut points = memory::zeroed(count * order, "the tuples")?;
        let mut column = [0; BATCH];
        for (batch, tuples) in points.chunks_mut(BATCH * order).enumerate() {
            for position in 0..order {
                self.column(batch, position, &mut column);
                let slots = tuples[position..].iter_mut().step_by(order);
                slots.zip(column).for_each(|(slot, point)| *slot = point);
            }
        }
        Ok(points)
    }
}
