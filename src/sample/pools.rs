//! Tuples drawn from small pools of points, for graphs on which only whole searches are affordable.
//!
//! Each position in a tuple has its own pool, so the points of one tuple stay independent. To make
//! a pool, many candidates are drawn, laid along a curve and cut into compact *strata*; one random
//! member then represents each stratum. That removes most of the error which sharing points
//! would add. One search from each representative gives all its distances.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Mutex;

use super::sobol::Sobol;
use super::{Sampling, Tuples, WHAT};
use crate::Result;
use crate::graph::tuples_from_rows;
use crate::kernels::points::{Norm, pair_count};
use crate::random::Key;
use crate::runtime::{Context, lock, memory};
use crate::space::{Points, View, index_below, ordering};

/// Distances to this many random points stand in for coordinates.
const LANDMARKS: usize = 16;

/// The points in a pool. With this growth, its error keeps pace with that of `count` independent
/// tuples on spaces of up to four dimensions; the benchmark `pools` measures that.
fn pool_len(count: usize) -> usize {
    ((0.8 * (count as f64).powf(2.0 / 3.0)) as usize).max(48).min(count)
}

/// How many rows a sample takes.
pub(super) fn row_count(count: usize, order: usize) -> usize {
    LANDMARKS + (order - 1) * pool_len(count)
}

/// Draws and measures `count` tuples of `order` points.
pub fn tuples(
    view: &View,
    sampling: Sampling,
    count: usize,
    order: usize,
    context: &Context,
) -> Result<Tuples> {
    let key = sampling.own_key(view, context)?.named("pools");
    let pools = representatives(view, key, count, order, &context.part(0.05))?;
    let mut points = memory::zeroed::<u32>(count * order, WHAT)?;
    for (position, pool) in pools.iter().enumerate() {
        let sobol = Sobol::new(key.named("members").with(position as u64), position);
        for (tuple, uniform) in points.chunks_mut(order).zip(sobol.uniforms()) {
            tuple[position] = pool[index_below(uniform, pool.len())];
        }
    }

    let mut distances = memory::zeroed(count * pair_count(order), WHAT)?;
    tuples_from_rows(&points, order, &mut distances, |sources, targets, visit| {
        view.geometry().block(sources, targets, context, visit)
    })?;
    Ok(Tuples { points, distances })
}

/// For each position, the representative of each candidate, in curve order. The last position needs no
/// rows, so there each candidate stands for itself.
fn representatives(
    view: &View,
    key: Key,
    count: usize,
    order: usize,
    context: &Context,
) -> Result<Vec<Vec<u32>>> {
    // Four candidates a tuple leave little error of their own; the cap bounds the memory.
    let (cdf, per_pool) = (view.listed_cdf()?, (4 * count).min(count.max(1 << 18)));
    let draw = |label, count| key.named(label).uniforms(0).take(count).map(|u| cdf.pick(u));
    let candidates: Vec<_> = draw("candidates", order * per_pool).collect();
    let landmarks: Vec<_> = draw("landmarks", LANDMARKS).collect();

    let coordinates = Mutex::new(memory::zeroed(candidates.len() * LANDMARKS, WHAT)?);
    view.geometry().block(&landmarks, &candidates, &context.part(0.8), &|landmark, row| {
        for (point, &distance) in lock(&coordinates).chunks_exact_mut(LANDMARKS).zip(row) {
            point[landmark] = distance;
        }
    })?;
    let embedding =
        Points::new(std::mem::take(&mut lock(&coordinates)), LANDMARKS, Norm::Euclidean)?;
    let coordinates = embedding.coordinates().as_chunks().0;

    // Laying a candidate along the curve takes about 500 ns.
    context.map(500.0 * candidates.len() as f64, 0..order, |position, context| {
        let mut along: Vec<_> =
            (position * per_pool..).take(per_pool).map(|index| index as u32).collect();
        ordering::curve(&embedding, &mut along, context)?;
        if position + 1 < order {
            let points: Vec<_> = along.iter().map(|&index| &coordinates[index as usize]).collect();
            let picks = key.named("picks").with(position as u64).uniforms(0);
            for (stratum, uniform) in strata(&points, pool_len(count)).into_iter().zip(picks) {
                let representative = along[stratum.start + index_below(uniform, stratum.len())];
                along[stratum].fill(representative);
            }
        }
        Ok(along.into_iter().map(|index| candidates[index as usize]).collect())
    })
}

/// A run of points and its best cut. Runs are ordered by the variance that the cut would remove.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    /// That variance, as bits, which order like it.
    gain: u64,
    start: usize,
    end: usize,
    cut: usize,
}

/// Cuts a sequence of points into at most `count` runs. Most cuts are evenly spaced, since the
/// landmarks miss some of the geometry. The rest go where they remove most variance, so that a
/// light but remote part of the graph is not left to a single representative.
fn strata(points: &[&[f64; LANDMARKS]], count: usize) -> Vec<Range<usize>> {
    let best_cut = |start: usize, end: usize| {
        let heads: Vec<_> = variances(points[start..end].iter().copied()).collect();
        let tails = variances(points[start..end].iter().rev().copied());
        let gains = heads
            .iter()
            .rev()
            .skip(1)
            .zip(tails)
            .map(|(head, tail)| heads[heads.len() - 1] - head - tail);
        let cuts = gains.map(|gain| gain.max(0.0).to_bits()).zip((start + 1..end).rev());
        let (gain, cut) = cuts.max().unwrap_or_default();
        Run { gain, start, end, cut }
    };
    let even = (2 * count).div_ceil(3);
    let edge = |run: usize| run * points.len() / even;
    let mut runs: BinaryHeap<_> = (0..even).map(|run| best_cut(edge(run), edge(run + 1))).collect();
    while runs.len() < count
        && let Some(&Run { gain: 1.., start, end, cut }) = runs.peek()
    {
        runs.pop();
        runs.extend([best_cut(start, cut), best_cut(cut, end)]);
    }
    runs.into_iter().map(|run| run.start..run.end).collect()
}

/// For each prefix, the variance of its sum if one random member stands in for all of it.
fn variances<'a>(points: impl Iterator<Item = &'a [f64; LANDMARKS]>) -> impl Iterator<Item = f64> {
    let (mut count, mut sums, mut squares) = (0.0, [0.0; LANDMARKS], 0.0);
    points.map(move |point| {
        count += 1.0;
        squares += point.iter().map(|x| x * x).sum::<f64>();
        sums.iter_mut().zip(point).for_each(|(sum, x)| *sum += x);
        count * squares - sums.iter().map(|sum| sum * sum).sum::<f64>()
    })
}
