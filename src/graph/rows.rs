//! Distances from many sources to every node, by the fastest search that suits the graph.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::hierarchy::Hierarchy;
use super::paths::INDEX_BUDGET;
use super::renumber::Renumbered;
use super::search::{BitParallelSearch, BucketSearch, Sweep, UNREACHED, WHAT, WIDTH};
use super::{Paths, Search};
use crate::Result;
use crate::kernels::LANES;
use crate::kernels::points::{pair_count, pair_index};
use crate::runtime::{Context, lock, memory};

/// Receives the position of a source in its list, and its distances to all points.
pub type RowVisitor<'a> = &'a (dyn Fn(usize, &[f64]) + Sync);

/// With fewer sources, preparing a faster search is unlikely to pay for itself.
const MIN_SOURCES: usize = 2 * LANES;

/// The greatest depth for Bellman–Ford, which needs more passes the more edges a path has.
const BELLMAN_FORD_DEPTH: f64 = 16.0;

/// The greatest depth for bit-parallel search. In a deeper graph, few sources reach a node at the
/// same level, so they share little work.
const BIT_PARALLEL_DEPTH: f64 = 64.0;

/// An unweighted graph up to this depth is left to bit-parallel search, without trying a hierarchy.
const HIERARCHY_DEPTH: f64 = 48.0;

/// Any search is cheap on this many nodes, so their table is in bytes whenever the hops fit.
const SMALL_TABLE_NODES: usize = 512;

/// A visitor of whole rows that shows `visit` only their entries at `targets`.
pub fn select_columns(targets: &[u32], visit: RowVisitor) -> impl Fn(usize, &[f64]) + Sync {
    move |position, row| {
        let selected: Vec<_> = targets.iter().map(|&target| row[target as usize]).collect();
        visit(position, &selected);
    }
}

/// Writes the distance vector of each tuple, from the rows of all but its last point. `rows` must
/// visit the row of each source that it is given.
pub fn tuples_from_rows(
    points: &[u32],
    order: usize,
    out: &mut [f64],
    rows: impl FnOnce(&[u32], RowVisitor) -> Result<()>,
) -> Result<()> {
    // A slot is a position in `points`. Slots that hold the same point share one row.
    let mut slots = memory::collected(0..points.len(), "the queries")?;
    slots.retain(|slot| slot % order < order - 1);
    slots.sort_unstable_by_key(|&slot| points[slot]);
    let groups: Vec<_> = slots.chunk_by(|&a, &b| points[a] == points[b]).collect();
    let sources: Vec<_> = groups.iter().map(|group| points[group[0]]).collect();
    let out = Mutex::new(out);
    rows(&sources, &|group, row| {
        let mut out = lock(&out);
        for (tuple, i) in groups[group].iter().map(|slot| (slot / order, slot % order)) {
            for j in i + 1..order {
                let distance = row[points[tuple * order + j] as usize];
                out[tuple * pair_count(order) + pair_index(i, j)] = distance;
            }
        }
    })
}

impl Paths {
    /// Visits the row of each source, in any order and on any thread.
    pub fn rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        if sources.len() < MIN_SOURCES {
            return self.plain_rows(sources, context, visit);
        }
        let (depth, is_weighted) = (self.node_order(context)?.depth, self.graph().is_weighted());
        let wants_index =
            sources.len() as f64 >= INDEX_BUDGET && (is_weighted || depth > HIERARCHY_DEPTH);
        if wants_index && let Some(index) = self.hierarchy(&context.part(0.1))? {
            self.hierarchy_rows(index, sources, context, visit)
        } else if is_weighted && depth <= BELLMAN_FORD_DEPTH {
            self.bellman_ford_rows(sources, context, visit)
        } else if !is_weighted && depth <= BIT_PARALLEL_DEPTH {
            self.bit_parallel_rows(sources, context, visit)
        } else {
            self.renumbered_rows(sources, context, visit)
        }
    }

    /// Visits the distances from each source to `targets`, up to `f32` rounding.
    pub fn block(
        &self,
        sources: &[u32],
        targets: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        self.rows(sources, context, &select_columns(targets, visit))
    }

    /// The hops between all pairs, row after row, or `None` unless bit-parallel search suits.
    pub fn hop_table(&self, context: &Context) -> Result<Option<Vec<u8>>> {
        let nodes = self.graph().node_count();
        // No two nodes of a component are more than twice the depth apart.
        let limit =
            if nodes <= SMALL_TABLE_NODES { f64::from(UNREACHED / 2) } else { BIT_PARALLEL_DEPTH };
        if self.graph().is_weighted() || self.node_order(context)?.depth > limit {
            return Ok(None);
        }
        let table = Mutex::new(memory::zeroed(nodes * nodes, "a distance table")?);
        let sources: Vec<_> = self.graph().nodes().collect();
        let (work, search) = ((nodes * nodes) as f64, || BitParallelSearch::new(self.graph()));
        let batches = sources.chunks(WIDTH);
        context.for_each_with(work, batches, search, |search, sources, context| {
            // The table is symmetric, so a search's columns need no transposing.
            let (hops, first) = (search.run(sources, context)?, sources[0] as usize);
            for (row, hops) in lock(&table).chunks_exact_mut(nodes).zip(hops) {
                row[first..][..sources.len()].copy_from_slice(&hops[..sources.len()]);
            }
            Ok(())
        })?;
        Ok(Some(std::mem::take(&mut lock(&table))))
    }

    fn plain_rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        let search = || Search::new(self.graph());
        self.in_batches(sources, 1, context, search, |search, first, sources, context| {
            visit(first, search.run(sources[0], context)?);
            Ok(())
        })
    }

    /// Searches a renumbered copy from one source at a time. A thread falls back from buckets to a
    /// heap once buckets give up. Both reach the same sums, so results do not depend on when.
    fn renumbered_rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        let Renumbered { graph, numbers } = self.renumbered(context)?;
        let scratch = || {
            let buckets = graph.is_weighted().then(|| BucketSearch::new(&graph)).transpose()?;
            Ok((buckets, Search::new(&graph)?, memory::zeroed(numbers.len(), WHAT)?))
        };
        self.in_batches(sources, 1, context, scratch, |scratch, first, sources, context| {
            let ((buckets, search, row), source) = (scratch, numbers[sources[0] as usize]);
            let mut keep = |found: &[f64]| {
                for (slot, &number) in row.iter_mut().zip(&numbers) {
                    *slot = found[number as usize];
                }
            };
            if let Some(buckets) = buckets
                && let Some(found) = buckets.run(source, context)?
            {
                keep(found);
            } else {
                *buckets = None;
                keep(search.run(source, context)?);
            }
            visit(first, row);
            Ok(())
        })
    }

    fn hierarchy_rows(
        &self,
        index: &Hierarchy,
        sources: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        let sweep = || Sweep::new(self.graph().node_count());
        self.in_batches(sources, LANES, context, sweep, |sweep, first, sources, context| {
            self.visit_each(sweep.phast(index, sources, context)?, first, context, visit)
        })
    }

    /// All threads fall back to Dijkstra's algorithm once Bellman–Ford gives up on any batch. Both
    /// reach the same sums, so results do not depend on when.
    fn bellman_ford_rows(
        &self,
        sources: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        let sweep = || Sweep::new(self.graph().node_count());
        let has_failed = AtomicBool::new(false);
        self.in_batches(sources, LANES, context, sweep, |sweep, first, sources, context| {
            if !has_failed.load(Relaxed)
                && let Some(rows) = sweep.bellman_ford(self.graph(), sources, context)?
            {
                return self.visit_each(rows, first, context, visit);
            }
            has_failed.store(true, Relaxed);
            self.plain_rows(sources, context, &|lane, row| visit(first + lane, row))
        })
    }

    fn bit_parallel_rows(
        &self,
        sources: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        let nodes = self.graph().node_count();
        let scratch = || {
            let search = BitParallelSearch::new(self.graph())?;
            Ok((search, memory::zeroed::<[u8; 8]>(nodes, WHAT)?, memory::zeroed(nodes, WHAT)?))
        };
        let distances: [f64; 256] = std::array::from_fn(|hops| {
            if hops == usize::from(UNREACHED) { f64::INFINITY } else { hops as f64 }
        });
        self.in_batches(sources, WIDTH, context, scratch, |scratch, first, sources, context| {
            let (search, eight_rows, row) = scratch;
            let hops = search.run(sources, context)?;
            for lane in 0..sources.len() {
                context.check()?;
                // Copying out eight rows at a time reads the 64-byte records an eighth as often.
                if lane % 8 == 0 {
                    let eights = hops.iter().map(|hops| hops.as_chunks().0[lane / 8]);
                    eight_rows.iter_mut().zip(eights).for_each(|(slot, eight)| *slot = eight);
                }
                for (slot, eight) in row.iter_mut().zip(&*eight_rows) {
                    *slot = distances[usize::from(eight[lane % 8])];
                }
                visit(first + lane, row);
            }
            Ok(())
        })
    }

    /// Calls `body` with a thread's scratch, the position of a batch of sources, and the batch.
    fn in_batches<S>(
        &self,
        sources: &[u32],
        width: usize,
        context: &Context,
        scratch: impl Fn() -> Result<S> + Sync,
        body: impl Fn(&mut S, usize, &[u32], &Context) -> Result<()> + Sync,
    ) -> Result<()> {
        let work = sources.len() as f64 * self.row_cost();
        let batches = sources.chunks(width).enumerate();
        context.for_each_with(work, batches, scratch, |scratch, (batch, sources), context| {
            body(scratch, batch * width, sources, context)
        })
    }

    fn visit_each(
        &self,
        rows: &[f64],
        first: usize,
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        for (position, row) in (first..).zip(rows.chunks_exact(self.graph().node_count())) {
            context.check()?;
            visit(position, row);
        }
        Ok(())
    }
}
