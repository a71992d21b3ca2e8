//! A whole sample, asked of the geometry in one batch.

use rand_distr::{Distribution, StandardNormal};

use super::{Draws, Sampling, WHAT, pools};
use crate::Result;
use crate::error::ensure;
use crate::kernels::points::pair_count;
use crate::runtime::{Context, memory};
use crate::space::{Tuples, View, index_below};

/// The most distances in such a sample.
const LIMIT: usize = 1 << 27;

impl Tuples {
    /// Finds the distances within each tuple of `order` points.
    pub(crate) fn measure(
        view: &View,
        points: Vec<u32>,
        order: usize,
        context: &Context,
    ) -> Result<Self> {
        let mut distances = memory::zeroed(points.len() / order * pair_count(order), WHAT)?;
        view.geometry().tuples(&points, order, &mut distances, context)?;
        Ok(Self { points, distances })
    }
}

/// Draws and measures `count` tuples of `order` points.
pub fn tuples(
    view: &View,
    sampling: Sampling,
    count: usize,
    order: usize,
    context: &Context,
) -> Result<Tuples> {
    let total = count * pair_count(order);
    ensure!(
        total <= LIMIT,
        "{count} tuples of {order} points need {total} distances; for a large graph or an oracle \
         the limit is {LIMIT}, so lower n_samples or the highest order"
    );
    let Some(recording) = view.space().recording() else {
        return search(view, sampling, count, order, context);
    };
    let request = view.next_request();
    if let Some(recorded) = recording.get(request, order) {
        return resample(view, &recorded, sampling, count, order, context);
    }
    let found = search(view, sampling, count, order, context)?;
    recording.keep(request, order, &found);
    Ok(found)
}

/// Draws `count` of the recorded tuples, with replacement.
fn resample(
    view: &View,
    recorded: &Tuples,
    sampling: Sampling,
    count: usize,
    order: usize,
    context: &Context,
) -> Result<Tuples> {
    let (key, pairs) = (sampling.own_key(view, context)?.named("bootstrap"), pair_count(order));
    let mut points = memory::reserved(count * order, WHAT)?;
    let mut distances = memory::reserved(count * pairs, WHAT)?;
    for uniform in key.uniforms(0).take(count) {
        let tuple = index_below(uniform, recorded.points.len() / order);
        points.extend(&recorded.points[tuple * order..][..order]);
        distances.extend(&recorded.distances[tuple * pairs..][..pairs]);
    }
    if let Some(gap) = view.geometry().gap(context)?.filter(|gap| gap.error > 0.0) {
        let noise: f64 = StandardNormal.sample(&mut key.named("gap").rng());
        let moved = (gap.distance + noise * gap.error).max(0.0);
        distances
            .iter_mut()
            .filter(|value| **value == gap.distance)
            .for_each(|value| *value = moved);
    }
    Ok(Tuples { points, distances })
}

fn search(
    view: &View,
    sampling: Sampling,
    count: usize,
    order: usize,
    context: &Context,
) -> Result<Tuples> {
    let rows = pools::row_count(count, order);
    if view.geometry().prefers_rows(count, order, rows, &context.part(0.2))? {
        return pools::tuples(view, sampling, count, order, context);
    }
    let points = Draws::new(view, sampling, order, &context.part(0.0))?.tuples(count, order)?;
    Tuples::measure(view, points, order, context)
}
