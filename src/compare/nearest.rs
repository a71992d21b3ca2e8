//! Exact nearest neighbours.
//!
//! Neighbouring entries of a sketch are neighbouring quantiles, so they are close in value. Summing
//! them in groups, a *piecewise aggregate approximation*, gives short vectors whose distances are
//! tight lower bounds. Most pairs are ruled out by those alone.

use std::collections::BinaryHeap;
use std::sync::Mutex;

use super::{ENTRY_COST, WHAT, add_distances, block_height};
use crate::Result;
use crate::random::Key;
use crate::runtime::{Context, lock, memory};
use crate::sketch::{Index, Layout, Rows};

/// The entries that are summed into one. Larger groups give cheaper but looser bounds.
const GROUP: usize = 16;

/// The sketches of the collection in one unit of work. Each span is pruned by the neighbours that
/// earlier spans found, so spans are short.
const SPAN: usize = 128;

/// With fewer queries, aggregating the collection costs more than it saves.
const LEAST_QUERIES: usize = 8;

/// Rounding to an `f32` moves a value by less than this fraction of it, plus `SUBNORMAL_ERROR`.
const RELATIVE_ERROR: f64 = 1e-7;
const SUBNORMAL_ERROR: f64 = 1e-44;

/// Bounds are lowered by this fraction, which is well above the rounding of the distance kernels.
const KERNEL_MARGIN: f64 = 1e-4;

/// For each query, the distances and the positions of the `k` nearest sketches of the collection,
/// nearest first. Ties go to the earlier sketch.
pub fn nearest(
    [queries, collection]: [Rows; 2],
    k: usize,
    layout: &Layout,
    context: &Context,
) -> Result<(Vec<f64>, Vec<i64>)> {
    let width = layout.width();
    let xs: Vec<_> = queries.dense.chunks(width).collect();
    let len = collection.dense.len() / width;
    let total = xs.len().saturating_mul(k);
    let mut distances = memory::reserved(total, WHAT)?;
    let mut positions = memory::reserved(total, WHAT)?;
    let best: Vec<_> = xs.iter().map(|_| TopK::new(k).map(Mutex::new)).collect::<Result<_>>()?;
    let aggregates =
        (xs.len() >= LEAST_QUERIES).then(|| Aggregates::new(&xs, layout, context)).transpose()?;

    // Spans are visited in a shuffled order. In a sorted collection, each could otherwise be nearer
    // than all before it, and nothing would be ruled out.
    let mut firsts: Vec<_> = (0..len).step_by(SPAN).collect();
    firsts.sort_by_key(|&first| Key(0).with(first as u64).0);
    let work = ENTRY_COST * width as f64 * xs.len() as f64 * len as f64;
    context.for_each(work, firsts.into_iter(), |first, context| {
        let ys: Vec<_> = collection.dense.chunks(width).skip(first).take(SPAN).collect();
        let index = Index::new(collection, first..first + ys.len())?;
        let own = aggregates.as_ref().map(|_| Aggregates::new(&ys, layout, context)).transpose()?;
        for top in (0..xs.len()).step_by(block_height(width)) {
            let rows = top..xs.len().min(top + block_height(width));
            let mut sums = vec![0.0; rows.len() * ys.len()];
            if !queries.starts.is_empty() {
                for (row, sums) in rows.clone().zip(sums.chunks_mut(ys.len())) {
                    index.distances(queries.histogram(row), sums);
                }
            }
            let mut bounds = sums.clone();
            if let (Some(aggregates), Some(own)) = (&aggregates, &own) {
                aggregates.add_bounds(top, own, &mut bounds, context)?;
            }
            let block = Block { xs: &xs[rows.clone()], ys: &ys, first, best: &best[rows] };
            block.search(&bounds, &mut sums, layout, context)?;
        }
        Ok(())
    })?;

    for best in best {
        for (bits, position) in std::mem::take(&mut lock(&best).heap).into_sorted_vec() {
            distances.push(f64::from_bits(bits));
            positions.push(position as i64);
        }
    }
    Ok((distances, positions))
}

/// Some queries against one span of the collection, which starts at `first`.
struct Block<'a> {
    xs: &'a [&'a [f32]],
    ys: &'a [&'a [f32]],
    first: usize,
    best: &'a [Mutex<TopK>],
}

impl Block<'_> {
    /// Measures the pairs that `bounds` does not rule out, and keeps the nearest. On entry, `sums`
    /// holds the distances between their histograms.
    fn search(
        &self,
        bounds: &[f64],
        sums: &mut [f64],
        layout: &Layout,
        context: &Context,
    ) -> Result<()> {
        let candidates_in = |(bounds, best): (&[f64], &Mutex<TopK>)| {
            let limit = lock(best).limit();
            (0..bounds.len()).filter(|&column| bounds[column] <= limit).collect::<Vec<_>>()
        };
        let candidates: Vec<_> =
            bounds.chunks(self.ys.len()).zip(self.best).map(candidates_in).collect();
        // Whole tiles run at twice the rate of single rows, so if more than half of the pairs are
        // left, it is quicker to measure them all.
        let measures_all = 2 * candidates.iter().map(Vec::len).sum::<usize>() > bounds.len();
        if measures_all {
            add_distances(self.xs, self.ys, layout, sums, context)?;
        }
        for (row, columns) in
            candidates.iter().enumerate().filter(|(_, columns)| !columns.is_empty())
        {
            let mut found: Vec<_> =
                columns.iter().map(|column| sums[row * self.ys.len() + column]).collect();
            if !measures_all {
                let ys: Vec<_> = columns.iter().map(|&column| self.ys[column]).collect();
                add_distances(&self.xs[row..=row], &ys, layout, &mut found, context)?;
            }
            let mut best = lock(&self.best[row]);
            for (column, distance) in columns.iter().zip(found) {
                best.insert(distance, self.first + column);
            }
        }
        Ok(())
    }
}

/// The `k` nearest sketches so far. Each is held as the bits of its distance, which order like the
/// distance, and its position, which breaks ties.
struct TopK {
    k: usize,
    heap: BinaryHeap<(u64, usize)>,
}

impl TopK {
    fn new(k: usize) -> Result<Self> {
        Ok(Self { k, heap: memory::reserved(k, WHAT)?.into() })
    }

    /// The largest distance that could still get in.
    fn limit(&self) -> f64 {
        let worst = self.heap.peek().filter(|_| self.heap.len() == self.k);
        worst.map_or(f64::INFINITY, |&(bits, _)| f64::from_bits(bits))
    }

    fn insert(&mut self, distance: f64, position: usize) {
        let entry = (distance.to_bits(), position);
        if self.heap.len() < self.k {
            self.heap.push(entry);
        } else if let Some(mut worst) = self.heap.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
    }
}

/// The scaled group sums of some vectors. By Hölder's inequality, no two are further apart than
/// the vectors themselves.
struct Aggregates {
    layout: Layout,
    entries: Vec<f32>,
    /// For each vector, a bound on how far rounding has moved its sums.
    errors: Vec<f64>,
}

impl Aggregates {
    fn new(vectors: &[&[f32]], full: &Layout, context: &Context) -> Result<Self> {
        let segments: Vec<_> = full.segments.iter().map(|len| len.div_ceil(GROUP)).collect();
        // At p = 1 the segments are one ℓ₁ distance, which is quicker in one piece.
        let segments = if full.p == 1.0 { vec![segments.iter().sum()] } else { segments };
        let layout = Layout { p: full.p, segments };
        let factor = (GROUP as f64).powf(full.p.recip() - 1.0);
        let mut entries: Vec<f32> = memory::reserved(vectors.len() * layout.width(), WHAT)?;
        let mut errors = Vec::new();
        for (row, vector) in vectors.iter().enumerate() {
            context.check_every(64, row)?;
            let groups = full.ranges().flat_map(|run| vector[run].chunks(GROUP));
            let sums = groups.map(|group| group.iter().map(|&entry| f64::from(entry)).sum::<f64>());
            entries.extend(sums.map(|sum| (factor * sum) as f32));
            let sizes = entries[row * layout.width()..].iter().map(|entry| f64::from(entry.abs()));
            errors.push(sizes.map(|size| RELATIVE_ERROR * size + SUBNORMAL_ERROR).sum());
        }
        Ok(Self { layout, entries, errors })
    }

    /// Adds to `out` a lower bound on the distance from each vector, from `top` on, to each other.
    fn add_bounds(
        &self,
        top: usize,
        others: &Self,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let (width, span) = (self.layout.width(), others.errors.len());
        let xs: Vec<_> = self.entries.chunks(width).skip(top).take(out.len() / span).collect();
        let ys: Vec<_> = others.entries.chunks(width).collect();
        add_distances(&xs, &ys, &self.layout, out, context)?;
        for (row, own) in out.chunks_mut(span).zip(&self.errors[top..]) {
            for (bound, other) in row.iter_mut().zip(&others.errors) {
                // An entry that overflowed has an infinite error, and then the bound is 0.
                *bound = (*bound * (1.0 - KERNEL_MARGIN) - own - other).max(0.0);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::unwatched;

    #[test]
    fn a_tie_goes_to_the_earlier_sketch() {
        let layout = Layout { p: 1.0, segments: vec![1] };
        let lists = [Rows::dense(&[4.0]), Rows::dense(&[0.0, 5.0, 3.0])];
        let found = unwatched(1, |context| nearest(lists, 2, &layout, context));
        assert_eq!(found.unwrap(), (vec![1.0, 1.0], vec![1, 2]));
    }
}
