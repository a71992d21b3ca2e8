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
}

impl Pairs {
    /// Every pair, if the space is small and its masses are equal.
    pub fn listed(view: &View, context: &Context) -> Result<Option<Self>> {
        let len = view.geometry().point_count();
        if len > LISTED_POINTS || view.measure().uneven().is_some() {
            return Ok(None);
        }
        let points: Vec<_> = (0..len as u32).collect();
        Ok(Some(Self {
            ends: points.iter().flat_map(|&a| points.iter().map(move |&b| [a, b])).collect(),
            distances: unitless(view, &view.geometry().matrix(&context.part(0.0))?, context)?,
            singles: points.iter().map(|&point| [point; 2]).collect(),
            points,
        }))
    }

    /// `count` random pairs.
    pub fn drawn(
        view: &View,
        sampling: Sampling,
        count: usize,
        colouring: Colouring,
        context: &Context,
    ) -> Result<Self> {
        let Tuples { points: mut ends, distances } =
            match view.coloured_cdf(colouring, &context.part(0.3))? {
                Some(cdf) => {
                    let points = Draws::along(&cdf, sampling, 2).tuples(count, 2)?;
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
        Ok(Self { points, ends, distances: unitless(view, &distances, context)?, singles })
    }
}

fn unitless(view: &View, distances: &[f64], context: &Context) -> Result<Vec<f32>> {
    let scale = Normalize::Mean.scale(view, context)?;
    Ok(distances.iter().map(|distance| (distance * scale) as f32).collect())
}
