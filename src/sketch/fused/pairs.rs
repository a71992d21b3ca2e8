//! The pairs of points on which the joint law is measured.

use crate::Result;
use crate::random::Key;
use crate::runtime::{Context, memory};
use crate::sample::{self, Draws, Normalize, Sampling, Tuples};
use crate::space::View;
use crate::space::ordering::Colouring;

const WHAT: &str = "the sampled pairs";

/// Up to this many points of equal mass, every pair is listed. That is twice as many pairs as
/// are otherwise drawn.
pub const LISTED_POINTS: usize = 128;

/// Pairs of equal weight.
pub struct Pairs {
    /// The distinct points that occur.
    pub points: Vec<u32>,
    /// The two ends of each pair, as positions in `points`.
    pub ends: Vec<[u32; 2]>,
    /// The distance within each pair, over the space's mean distance.
    pub distances: Vec<f32>,
    /// Single points of equal weight, each paired with itself.
    pub singles: Vec<[u32; 2]>,
    /// Whether all this is proved to be the same however the space's points are listed.
    pub is_invariant: bool,
}

impl Pairs {
    /// Whether few points have mass, and all of those the same.
    pub fn can_be_listed(view: &View) -> bool {
        let (measure, len) = (view.measure(), view.measure().support_len());
        len <= LISTED_POINTS && measure.total() == len as f64
    }

    /// Every pair of points that have mass.
    pub fn listed(view: &View, context: &Context) -> Result<Self> {
        let points = view.measure().support()?;
        let positions = 0..points.len() as u32;
        let ends: Vec<_> =
            positions.clone().flat_map(|a| positions.clone().map(move |b| [a, b])).collect();
        let pairs = ends.as_flattened().iter().map(|&end| points[end as usize]).collect();
        let distances = Tuples::measure(view, pairs, 2, &context.part(0.0))?.distances;
        let singles = positions.map(|point| [point; 2]).collect();
        Self { points, ends, distances: Vec::new(), singles, is_invariant: true }
            .with_distances(view, &distances, context)
    }

    /// `count` random pairs.
    pub fn drawn(
        view: &View,
        sampling: Sampling,
        count: usize,
        colouring: Colouring,
        context: &Context,
    ) -> Result<Self> {
        let order = view.coloured_order(colouring, &context.part(0.3))?;
        let is_invariant = order.as_ref().is_some_and(|order| order.is_invariant);
        let Tuples { points: mut ends, distances } = match order {
            Some(order) => {
                let points = Draws::along(&order.cdf, sampling, 2).tuples(count, 2)?;
                Tuples::measure(view, points, 2, &context.part(0.3))?
            }
            None => {
                let stream = Key(sampling.stream).hashing(colouring.colours).0;
                let sampling = Sampling { stream, ..sampling };
                sample::tuples(view, sampling, count, 2, &context.part(0.7))?
            }
        };
        let mut points = Vec::new();
        let mut places = memory::zeroed::<u32>(view.geometry().point_count(), WHAT)?;
        for end in &mut ends {
            let place = &mut places[*end as usize];
            if *place == 0 {
                points.push(*end);
                *place = points.len() as u32;
            }
            *end = *place - 1;
        }
        let ends = ends.as_chunks().0.to_vec();
        let singles = ends.iter().map(|&[first, _]| [first; 2]).collect();
        Self { points, ends, distances: Vec::new(), singles, is_invariant }
            .with_distances(view, &distances, context)
    }

    fn with_distances(mut self, view: &View, distances: &[f64], context: &Context) -> Result<Self> {
        let scale = Normalize::Mean.estimate(view, context)?;
        self.distances =
            distances.iter().map(|distance| (distance * scale.factor) as f32).collect();
        self.is_invariant &= scale.is_invariant;
        Ok(self)
    }
}
