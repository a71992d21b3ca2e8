//! Tuples drawn from small pools of points, for graphs on which only whole searches are affordable.
//!
//! Each position in a tuple has its own pool, so the points of one tuple stay independent. A pool
//! is stratified: many candidates are drawn and laid along a curve, and one is picked from each
//! stretch. That removes most of the error which sharing points would add. One search from each
//! pooled point then gives all its distances.

use std::sync::Mutex;

use super::{Sampling, WHAT};
use crate::Result;
use crate::kernels::points::{Norm, pair_count, pair_index};
use crate::random::{Key, Sobol};
use crate::runtime::{Context, lock, memory};
use crate::space::{Points, View, ordering, stretch};

/// Distances to this many random points stand in for coordinates.
const LANDMARKS: usize = 16;

/// The points in a pool. With this growth, its error keeps pace with that of `count` independent
/// tuples on spaces of up to four dimensions.
fn pool_len(count: usize) -> usize {
    (count as f64).powf(2.0 / 3.0).ceil() as usize
}

/// How many rows a sample takes.
pub fn row_count(count: usize, order: usize) -> usize {
    LANDMARKS + (order - 1) * pool_len(count)
}

/// The distance vectors of `count` tuples of `order` points.
pub fn distances(
    view: &View,
    sampling: Sampling,
    (count, order): (usize, usize),
    context: &Context,
) -> Result<Vec<f64>> {
    let key = sampling.own_key(view, context)?.named("pools");
    let (pool_len, pairs) = (pool_len(count), pair_count(order));
    let stratum = (4 * count).min(1 << 18).div_ceil(pool_len);
    let pools = stratify(view, key, (order, pool_len, stratum), &context.part(0.05))?;

    // Which member of its pool stands at each position of each tuple.
    let mut members = memory::zeroed::<u32>(count * order, WHAT)?;
    let mut tuples_of = vec![Vec::new(); (order - 1) * pool_len];
    for (position, pool) in pools.iter().enumerate() {
        let sobol = Sobol::new(key.named("members").with(position as u64), position);
        for (tuple, uniform) in sobol.uniforms(0).take(count).enumerate() {
            let member = stretch(uniform, pool.len());
            members[tuple * order + position] = pool[member];
            if position > 0 {
                tuples_of[(position - 1) * pool_len + member].push(tuple);
            }
        }
    }

    let out = Mutex::new(memory::zeroed(count * pairs, WHAT)?);
    view.geometry().rows(&pools[1..].concat(), context, &|source, row| {
        let (j, mut out) = (source / pool_len + 1, lock(&out));
        for &tuple in &tuples_of[source] {
            for (i, &point) in members[tuple * order..][..j].iter().enumerate() {
                out[tuple * pairs + pair_index(i, j)] = row[point as usize];
            }
        }
    })?;
    Ok(std::mem::take(&mut lock(&out)))
}

/// A pool for each position, in curve order. The first needs no rows, so it keeps every candidate.
fn stratify(
    view: &View,
    key: Key,
    (order, pool_len, stratum): (usize, usize, usize),
    context: &Context,
) -> Result<Vec<Vec<u32>>> {
    let (urn, per_pool) = (view.listed_urn()?, pool_len * stratum);
    let draw = |label, count| key.named(label).uniforms(0).take(count).map(|u| urn.pick(u));
    let candidates: Vec<_> = draw("candidates", order * per_pool).collect();
    let landmarks: Vec<_> = draw("landmarks", LANDMARKS).collect();

    let coordinates = Mutex::new(memory::zeroed(candidates.len() * LANDMARKS, WHAT)?);
    view.geometry().rows(&landmarks, &context.part(0.8), &|landmark, row| {
        for (point, &candidate) in lock(&coordinates).chunks_exact_mut(LANDMARKS).zip(&candidates) {
            point[landmark] = row[candidate as usize];
        }
    })?;
    let embedding =
        Points::new(std::mem::take(&mut lock(&coordinates)), LANDMARKS, Norm::Euclidean)?;

    context.map(300.0 * candidates.len() as f64, 0..order, |position, context| {
        let mut along: Vec<_> =
            (position * per_pool..).take(per_pool).map(|index| index as u32).collect();
        let grain = if position == 0 { 1 } else { stratum };
        ordering::curve(&embedding, &mut along, grain, context)?;
        let picks = along.chunks(grain).zip(key.named("picks").with(position as u64).uniforms(0));
        Ok(picks.map(|(run, uniform)| candidates[run[stretch(uniform, grain)] as usize]).collect())
    })
}
