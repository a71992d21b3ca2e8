//! Exact nearest neighbours.
//!
//! Neighbouring entries of a sketch are neighbouring quantiles, so a vector of their sums is short
//! and yet gives a tight lower bound on each distance. Most pairs are ruled out by that alone.

use std::collections::BinaryHeap;
use std::sync::Mutex;

use super::{WHAT, add_distances, block_height};
use crate::Result;
use crate::random::Key;
use crate::runtime::{Context, lock, memory};
use crate::sketch::{Index, Layout, Rows};

/// The entries that one entry of an outline stands for.
const GROUP: usize = 16;

/// The sketches of the collection in one unit of work.
const SPAN: usize = 128;

/// With fewer queries, outlining the collection costs more than it saves.
const LEAST_QUERIES: usize = 8;

/// For each query, the distances and the positions of the `k` nearest sketches of the collection,
/// nearest first. Ties go to the earlier sketch.
///
/// ```
/// use dmw::{compare::nearest, runtime, sketch::{Layout, Rows}};
/// let (layout, lists) = (Layout { p: 1.0, segments: vec![1] }, [&[4.0][..], &[0.0, 5.0, 3.0]]);
/// let found = runtime::unwatched(1, |context| nearest(lists.map(Rows::dense), 2, &layout, context));
/// assert_eq!(found.unwrap(), (vec![1.0, 1.0], vec![1, 2]));
/// ```
pub fn nearest(
    [queries, collection]: [Rows; 2],
    k: usize,
    layout: &Layout,
    context: &Context,
) -> Result<(Vec<f64>, Vec<i64>)> {
    let width = layout.width();
    let (xs, len) =
        (queries.dense.chunks(width).collect::<Vec<_>>(), collection.dense.len() / width);
    let total = xs.len().saturating_mul(k);
    let (mut distances, mut positions) =
        (memory::reserved(total, WHAT)?, memory::reserved(total, WHAT)?);
    let best: Vec<_> = xs.iter().map(|_| Best::new(k).map(Mutex::new)).collect::<Result<_>>()?;
    let outlines =
        (xs.len() >= LEAST_QUERIES).then(|| Outlines::new(&xs, layout, context)).transpose()?;

    // In a sorted collection, each span in turn would beat all those before it.
    let mut firsts: Vec<_> = (0..len).step_by(SPAN).collect();
    firsts.sort_by_key(|&first| Key(0).with(first as u64).0);
    let work = 0.05 * width as f64 * xs.len() as f64 * len as f64;
    context.for_each(work, firsts.into_iter(), |first, context| {
        let ys: Vec<_> = collection.dense.chunks(width).skip(first).take(SPAN).collect();
        let index = Index::new(collection, first..first + ys.len())?;
        let own = outlines.as_ref().map(|_| Outlines::new(&ys, layout, context)).transpose()?;
        for top in (0..xs.len()).step_by(block_height(width)) {
            let rows = top..xs.len().min(top + block_height(width));
            let mut sums = vec![0.0; rows.len() * ys.len()];
            if !queries.starts.is_empty() {
                for (row, sums) in rows.clone().zip(sums.chunks_mut(ys.len())) {
                    index.distances(queries.histogram(row), sums);
                }
            }
            let mut bounds = sums.clone();
            if let Some((outlines, own)) = outlines.as_ref().zip(own.as_ref()) {
                outlines.add_bounds(top, own, &mut bounds, context)?;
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
    best: &'a [Mutex<Best>],
}

impl Block<'_> {
    /// Measures and offers the pairs that `bounds` leaves open. `sums` holds their sparse parts.
    fn search(
        &self,
        bounds: &[f64],
        sums: &mut [f64],
        layout: &Layout,
        context: &Context,
    ) -> Result<()> {
        let open_in = |(bounds, best): (&[f64], &Mutex<Best>)| {
            let limit = lock(best).limit();
            (0..bounds.len()).filter(|&column| bounds[column] <= limit).collect::<Vec<_>>()
        };
        let open: Vec<_> = bounds.chunks(self.ys.len()).zip(self.best).map(open_in).collect();
        // Whole tiles run at twice the rate of single rows.
        let is_whole = 2 * open.iter().map(Vec::len).sum::<usize>() > bounds.len();
        if is_whole {
            add_distances(self.xs, self.ys, layout, sums, context)?;
        }
        for (row, columns) in open.iter().enumerate().filter(|(_, columns)| !columns.is_empty()) {
            let mut found: Vec<_> =
                columns.iter().map(|column| sums[row * self.ys.len() + column]).collect();
            if !is_whole {
                let ys: Vec<_> = columns.iter().map(|&column| self.ys[column]).collect();
                add_distances(&self.xs[row..=row], &ys, layout, &mut found, context)?;
            }
            let mut best = lock(&self.best[row]);
            columns
                .iter()
                .zip(found)
                .for_each(|(column, sum)| best.offer(sum, self.first + column));
        }
        Ok(())
    }
}

/// The `k` least pairs of a distance and a position so far. Distances order like their bits.
struct Best {
    k: usize,
    heap: BinaryHeap<(u64, usize)>,
}

impl Best {
    fn new(k: usize) -> Result<Self> {
        Ok(Self { k, heap: memory::reserved(k, WHAT)?.into() })
    }

    /// The largest distance that could still get in.
    fn limit(&self) -> f64 {
        let worst = self.heap.peek().filter(|_| self.heap.len() == self.k);
        worst.map_or(f64::INFINITY, |&(bits, _)| f64::from_bits(bits))
    }

    fn offer(&mut self, distance: f64, position: usize) {
        let entry = (distance.to_bits(), position);
        if self.heap.len() < self.k {
            self.heap.push(entry);
        } else if let Some(mut worst) = self.heap.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
    }
}

/// Short stand-ins for vectors. By Hölder's inequality, no two are further apart than their vectors.
struct Outlines {
    layout: Layout,
    entries: Vec<f32>,
    /// For each, more than rounding its entries can have moved it.
    errors: Vec<f64>,
}

impl Outlines {
    fn new(vectors: &[&[f32]], full: &Layout, context: &Context) -> Result<Self> {
        let segments: Vec<_> = full.segments.iter().map(|len| len.div_ceil(GROUP)).collect();
        // At p = 1 the segments are one ℓ₁ distance, which is quicker in one piece.
        let segments = if full.p == 1.0 { vec![segments.iter().sum()] } else { segments };
        let (layout, factor) =
            (Layout { p: full.p, segments }, (GROUP as f64).powf(full.p.recip() - 1.0));
        let mut entries: Vec<f32> = memory::reserved(vectors.len() * layout.width(), WHAT)?;
        let mut errors = Vec::new();
        for (row, vector) in vectors.iter().enumerate() {
            context.check_at(64 * row + 63)?;
            let groups = full.ranges().flat_map(|run| vector[run].chunks(GROUP));
            let sums = groups.map(|group| group.iter().map(|&entry| f64::from(entry)).sum::<f64>());
            entries.extend(sums.map(|sum| (factor * sum) as f32));
            let sizes = entries[row * layout.width()..].iter().map(|entry| f64::from(entry.abs()));
            errors.push(sizes.map(|size| 1e-7 * size + 1e-44).sum());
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
                // The margin covers the kernels' own rounding. Entries that overflowed prove nothing.
                *bound = (*bound * (1.0 - 1e-4) - own - other).max(0.0);
            }
        }
        Ok(())
    }
}
