//! Distances from many sources to every node, by the fastest search that suits the graph.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::buckets::BucketSearch;
use super::hierarchy::Hierarchy;
use super::paths::INDEX_BUDGET;
use super::sweep::Sweep;
use super::tour::Renumbered;
use super::wide::{UNREACHED, WIDTH, WideSearch};
use super::{Paths, Search};
use crate::Result;
use crate::kernels::LANES;
use crate::kernels::points::{pair_count, pair_index};
use crate::runtime::{Context, lock, memory};

/// Receives the position of a source in its list, and its distances to all points.
pub type RowVisitor<'a> = &'a (dyn Fn(usize, &[f64]) + Sync);

/// The depth up to which a graph is searched from many sources at once, with no index.
const SHALLOW: f64 = 16.0;

/// Writes the distance vector of each tuple, from the rows of all but its last point. `rows` must
/// visit the row of each source that it is given.
pub fn tuples_from_rows(
    points: &[u32],
    order: usize,
    out: &mut [f64],
    rows: impl FnOnce(&[u32], RowVisitor) -> Result<()>,
) -> Result<()> {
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
        if sources.len() < 2 * LANES {
            return self.plain_rows(sources, context, visit);
        }
        let (depth, is_weighted) = (self.tour(context)?.depth, self.graph().is_weighted());
        let wants_index =
            sources.len() as f64 >= INDEX_BUDGET && (is_weighted || depth > 3.0 * SHALLOW);
        if wants_index && let Some(index) = self.hierarchy(&context.part(0.1))? {
            self.indexed_rows(index, sources, context, visit)
        } else if is_weighted && depth <= SHALLOW {
            self.relaxed_rows(sources, context, visit)
        } else if !is_weighted && depth <= 4.0 * SHALLOW {
            self.wide_rows(sources, context, visit)
        } else {
            self.renumbered_rows(sources, context, visit)
        }
    }

    /// The hops between all pairs, row after row, where bit-parallel search is the way to them.
    pub fn hop_table(&self, context: &Context) -> Result<Option<Vec<u8>>> {
        let nodes = self.graph().node_count();
        let limit = if nodes <= 512 { f64::from(UNREACHED / 2) } else { 4.0 * SHALLOW };
        if self.graph().is_weighted() || self.tour(context)?.depth > limit {
            return Ok(None);
        }
        let table = Mutex::new(memory::zeroed(nodes * nodes, "a distance table")?);
        let sources: Vec<_> = self.graph().nodes().collect();
        let (work, search) = ((nodes * nodes) as f64, || WideSearch::new(self.graph()));
        context.for_each_with(
            work,
            sources.chunks(WIDTH),
            search,
            |search, sources, context| {
                // The table is symmetric, so a search's columns go in as they are.
                let (hops, first) = (search.run(sources, context)?, sources[0] as usize);
                for (row, hops) in lock(&table).chunks_exact_mut(nodes).zip(hops) {
                    row[first..][..sources.len()].copy_from_slice(&hops[..sources.len()]);
                }
                Ok(())
            },
        )?;
        Ok(Some(std::mem::take(&mut lock(&table))))
    }

    fn plain_rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        self.in_batches(
            sources,
            1,
            context,
            || Search::new(self.graph()),
            |search, first, sources, context| {
                visit(first, search.run(sources[0], context)?);
                Ok(())
            },
        )
    }

    /// Buckets and a heap reach the same sums, so it does not show which one ran.
    fn renumbered_rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        let Renumbered { graph, numbers } = self.tour(context)?.renumber(self.graph(), context)?;
        let scratch = || {
            let buckets = graph.is_weighted().then(|| BucketSearch::new(&graph)).transpose()?;
            Ok((buckets, Search::new(&graph)?, memory::zeroed(numbers.len(), "a graph search")?))
        };
        self.in_batches(sources, 1, context, scratch, |scratch, first, sources, context| {
            let ((buckets, search, row), source) = (scratch, numbers[sources[0] as usize]);
            let mut keep = |found: &[f64]| {
                row.iter_mut()
                    .zip(&numbers)
                    .for_each(|(slot, &number)| *slot = found[number as usize]);
            };
            match buckets
                .as_mut()
                .map(|buckets| buckets.run(source, context))
                .transpose()?
                .flatten()
            {
                Some(found) => keep(found),
                None => {
                    *buckets = None;
                    keep(search.run(source, context)?);
                }
            }
            visit(first, row);
            Ok(())
        })
    }

    fn indexed_rows(
        &self,
        index: &Hierarchy,
        sources: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        let sweep = || Sweep::new(self.graph().node_count());
        self.in_batches(sources, LANES, context, sweep, |sweep, first, sources, context| {
            self.visit_each(sweep.down(index, sources, context)?, first, context, visit)
        })
    }

    /// Bellman–Ford and Dijkstra reach the same sums, so it does not show which one ran.
    fn relaxed_rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        let (sweep, has_failed) =
            (|| Sweep::new(self.graph().node_count()), AtomicBool::new(false));
        self.in_batches(sources, LANES, context, sweep, |sweep, first, sources, context| {
            if !has_failed.load(Relaxed)
                && let Some(rows) = sweep.repeatedly(self.graph(), sources, context)?
            {
                return self.visit_each(rows, first, context, visit);
            }
            has_failed.store(true, Relaxed);
            self.plain_rows(sources, context, &|lane, row| visit(first + lane, row))
        })
    }

    fn wide_rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        let (nodes, what) = (self.graph().node_count(), "a graph search");
        let scratch = || {
            Ok((
                WideSearch::new(self.graph())?,
                memory::zeroed::<[u8; 8]>(nodes, what)?,
                memory::zeroed(nodes, what)?,
            ))
        };
        let distances: [f64; 256] = std::array::from_fn(|hops| {
            if hops == usize::from(UNREACHED) { f64::INFINITY } else { hops as f64 }
        });
        self.in_batches(
            sources,
            WIDTH,
            context,
            scratch,
            |(search, eight_rows, row), first, sources, context| {
                let hops = search.run(sources, context)?;
                for lane in 0..sources.len() {
                    context.check()?;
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
            },
        )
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
        let (work, batches) =
            (sources.len() as f64 * self.row_cost(), sources.chunks(width).enumerate());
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
