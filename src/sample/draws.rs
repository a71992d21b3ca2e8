//! Which points go in which tuple.

use crate::Result;
use crate::random::{Key, Sobol};
use crate::runtime::Context;
use crate::space::{Urn, View};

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
    urn: &'a Urn,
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
            && let Some(urn) = view.canonical_urn(context)?
        {
            let key = sampling.shared_key();
            let coordinate = |position| Sobol::new(key.with(position as u64), position);
            return Ok(Self {
                urn,
                streams: Streams::Balanced((0..order).map(coordinate).collect()),
            });
        }
        let key = sampling.own_key(view, context)?;
        let keys = (0..order as u64).map(|position| key.with(position)).collect();
        Ok(Self { urn: view.listed_urn()?, streams: Streams::Independent(keys) })
    }

    /// Fills `points` with the first `order` points of each tuple from `first` on.
    pub fn fill(&self, first: usize, order: usize, points: &mut [u32]) {
        for position in 0..order {
            let slots = points.chunks_exact_mut(order).map(|tuple| &mut tuple[position]);
            let place = |(slot, uniform): (&mut u32, u64)| *slot = self.urn.pick(uniform);
            match &self.streams {
                Streams::Independent(keys) => {
                    slots.zip(keys[position].uniforms(first)).for_each(place)
                }
                Streams::Balanced(sobol) => {
                    slots.zip(sobol[position].uniforms(first)).for_each(place)
                }
            }
        }
    }
}
