//! Distances from many sources, to every node or to some, by the fastest search that suits the graph.

use std::sync::Mutex;

use super::Paths;
use super::batches::{Batching, Query};
use super::cell_map::CellMap;
use super::hierarchy::Hierarchy;
use super::paths::INDEX_BUDGET;
use super::search::{BellmanFord, BitParallelSearch, Lengths, Phast, UNREACHED, WIDTH, Waves};
use crate::Result;
use crate::kernels::points::{pair_count, pair_index};
use crate::kernels::relax::Label;
use crate::runtime::{Context, cached, lock, memory};

/// Receives the position of a source in its list, and its distances to all points.
pub type RowVisitor<'a> = &'a (dyn Fn(usize, &[f64]) + Sync);

/// With fewer sources, preparing a faster search is unlikely to pay for itself.
const MIN_SOURCES: usize = 16;

/// The greatest depth for Bellman–Ford, which needs more passes the more edges a path has.
const BELLMAN_FORD_DEPTH: usize = 16;

/// The greatest depth for bit-parallel search. In a deeper graph, few sources reach a node at the
/// same level, so they share little work.
const BIT_PARALLEL_DEPTH: usize = 64;

/// An unweighted graph up to this depth is left to bit-parallel search, without trying a hierarchy.
const HIERARCHY_DEPTH: usize = 48;

/// From this many rows in `f64` on, even the hierarchy of a mesh pays for itself.
const THICK_HIERARCHY_SOURCES: usize = 2048;

/// Any search is cheap on this many nodes, so their table is in bytes whenever the hops fit.
const SMALL_TABLE_NODES: usize = 512;

/// Paths of this many hops overflow a 16-bit label, and let rounding build up in an `f32`.
const NARROW_LABEL_HOPS: usize = u16::MAX as usize;

/// Waves take the sources in at least this many batches, even if that leaves lanes empty. Sources
/// that span more of the graph share no work, and make each other's nodes be scanned again.
const MIN_WAVE_BATCHES: usize = 8;

/// A visitor of whole rows that shows `visit` only their entries at `targets`.
pub fn select_columns(targets: &[u32], visit: RowVisitor) -> impl Fn(usize, &[f64]) + Sync {
    move |position, row| {
        let selected: Vec<_> = targets.iter().map(|&target| row[target as usize]).collect();
        visit(position, &selected);
    }
}

/// Writes the distance vector of each tuple, from the rows of all but its last point. `block` gets
/// sources and targets, and must visit the distances from each source to the targets.
pub fn tuples_from_rows(
    points: &[u32],
    order: usize,
    out: &mut [f64],
    block: impl FnOnce(&[u32], &[u32], RowVisitor) -> Result<()>,
) -> Result<()> {
    // A slot is a position in `points`. Slots that hold the same point share a row and a column.
    let mut slots = memory::collected(0..points.len(), "the queries")?;
    slots.sort_unstable_by_key(|&slot| points[slot]);
    let same_point = |&a: &usize, &b: &usize| points[a] == points[b];
    let (mut targets, mut columns) = (Vec::new(), memory::zeroed(points.len(), "the queries")?);
    for group in slots.chunk_by(same_point) {
        group.iter().for_each(|&slot| columns[slot] = targets.len());
        targets.push(points[group[0]]);
    }
    slots.retain(|slot| slot % order < order - 1);
    let groups: Vec<_> = slots.chunk_by(same_point).collect();
    let sources: Vec<_> = groups.iter().map(|group| points[group[0]]).collect();
    let out = Mutex::new(out);
    block(&sources, &targets, &|group, row| {
        let mut out = lock(&out);
        for (tuple, i) in groups[group].iter().map(|slot| (slot / order, slot % order)) {
            for j in i + 1..order {
                out[tuple * pair_count(order) + pair_index(i, j)] = row[columns[tuple * order + j]];
            }
        }
    })
}

impl Paths {
    /// Visits the row of each source, in any order and on any thread.
    pub fn rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        let graph = self.graph();
        self.answer(Query { graph, sources, targets: None, may_round: false, visit }, context)
    }

    /// Visits the distances from each source to `targets`, up to `f32` rounding.
    pub fn block(
        &self,
        sources: &[u32],
        targets: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        let (graph, targets) = (self.graph(), Some(targets));
        self.answer(Query { graph, sources, targets, may_round: true, visit }, context)
    }

    /// Answers a query by the fastest search that suits it.
    pub(super) fn answer(&self, query: Query, context: &Context) -> Result<()> {
        let (graph, count) = (self.graph(), query.sources.len());
        if count < MIN_SOURCES {
            return query.one_by_one(0..count, context);
        }
        let (depth, is_weighted) = (self.depth(context)?, graph.is_weighted());
        let repays_any_index = is_weighted && !query.may_round && count >= THICK_HIERARCHY_SOURCES;
        let wants_index = count as f64 >= INDEX_BUDGET
            && (is_weighted || depth > HIERARCHY_DEPTH)
            && (repays_any_index || self.is_thin(context)?);
        if wants_index && let Some(index) = self.hierarchy(&context.part(0.1))? {
            match query.rounded(index.arcs().lengths)? {
                Some(lengths) => query.by_phast(index, &lengths, context),
                None => query.by_phast(index, &Lengths::exact(index.arcs().lengths), context),
            }
        } else if is_weighted && depth <= BELLMAN_FORD_DEPTH {
            match query.rounded(&graph.lengths)? {
                Some(lengths) => query.by_bellman_ford(&lengths, context),
                None => query.by_bellman_ford(&Lengths::exact(&graph.lengths), context),
            }
        } else if !is_weighted && depth <= BIT_PARALLEL_DEPTH {
            let batching = Batching::as_listed::<u8>(query, None, 1.0);
            query.in_batches(batching, context, || BitParallelSearch::new(graph))
        } else {
            query.by_narrowest_waves(self.cell_map(&context.part(0.05))?, context)
        }
    }

    /// The graph's depth, as far as any choice of search depends on it.
    fn depth(&self, context: &Context) -> Result<usize> {
        let limit =
            if self.graph().is_weighted() { BELLMAN_FORD_DEPTH } else { self.hop_table_depth() };
        cached(&self.depth, || self.graph().depth(limit, context)).copied()
    }

    /// The greatest depth at which the table of hops comes from bit-parallel search.
    fn hop_table_depth(&self) -> usize {
        // No two nodes of a component are more than twice the depth apart.
        let is_small = self.graph().node_count() <= SMALL_TABLE_NODES;
        if is_small { usize::from(UNREACHED / 2) } else { BIT_PARALLEL_DEPTH }
    }

    /// The hops between all pairs, row after row, or `None` unless bit-parallel search suits.
    pub fn hop_table(&self, context: &Context) -> Result<Option<Vec<u8>>> {
        let nodes = self.graph().node_count();
        if self.graph().is_weighted() || self.depth(context)? > self.hop_table_depth() {
            return Ok(None);
        }
        let table = Mutex::new(memory::zeroed(nodes * nodes, "a distance table")?);
        let sources: Vec<_> = self.graph().nodes().collect();
        let (work, search) = ((nodes * nodes) as f64, || BitParallelSearch::new(self.graph()));
        let batches = sources.chunks(WIDTH);
        context.for_each_with(work, batches, search, |search, sources, context| {
            // The table is symmetric, so a search's columns need no transposing.
            let (hops, first) = (search.hops(sources, context)?, sources[0] as usize);
            for (row, hops) in lock(&table).chunks_exact_mut(nodes).zip(hops) {
                row[first..][..sources.len()].copy_from_slice(&hops.0[..sources.len()]);
            }
            Ok(())
        })?;
        Ok(Some(std::mem::take(&mut lock(&table))))
    }
}

impl Query<'_> {
    /// The lengths in single precision, if the query allows that and they fit.
    fn rounded(self, lengths: &[f64]) -> Result<Option<Lengths<'static, f32>>> {
        if self.may_round { Lengths::rounded(lengths) } else { Ok(None) }
    }

    fn by_phast<T: Label>(
        self,
        index: &Hierarchy,
        lengths: &Lengths<T>,
        context: &Context,
    ) -> Result<()> {
        let batching = Batching::as_listed::<T>(self, Some(&index.ranks), lengths.unit);
        self.in_batches(batching, context, || Phast::new(index, lengths))
    }

    fn by_bellman_ford<T: Label>(self, lengths: &Lengths<T>, context: &Context) -> Result<()> {
        let batching = Batching::as_listed::<T>(self, None, lengths.unit);
        self.in_batches(batching, context, || BellmanFord::new(self.graph, lengths))
    }

    fn by_narrowest_waves(self, map: &CellMap, context: &Context) -> Result<()> {
        let (graph, is_short) = (&map.cells.graph, map.hop_bound < NARROW_LABEL_HOPS);
        if !graph.is_weighted() && is_short {
            self.by_waves(map, &Lengths::<u16>::hops(graph)?, context)
        } else if !graph.is_weighted() {
            self.by_waves(map, &Lengths::<f64>::hops(graph)?, context)
        } else if is_short && let Some(lengths) = self.rounded(&graph.lengths)? {
            self.by_waves(map, &lengths, context)
        } else {
            self.by_waves(map, &Lengths::exact(&graph.lengths), context)
        }
    }

    fn by_waves<T: Label>(
        self,
        map: &CellMap,
        lengths: &Lengths<T>,
        context: &Context,
    ) -> Result<()> {
        let width = T::LANES.min(self.sources.len().div_ceil(MIN_WAVE_BATCHES));
        let order = map.cluster(self.sources, width, context)?;
        let numbers = Some(&map.cells.numbers[..]);
        let batching = Batching { order, width, numbers, unit: lengths.unit };
        self.in_batches(batching, context, || Waves::new(map, lengths))
    }
}
