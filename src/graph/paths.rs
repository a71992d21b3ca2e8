//! Answers batches of distance queries by the cheapest means.
//!
//! The choice depends on the graph and the batch alone, never on what happens to be built already:
//! different searches add lengths up in different orders, and results must repeat bit for bit.

use std::sync::OnceLock;

use super::batches::Query;
use super::cell_map::CellMap;
use super::hierarchy::{Hierarchy, UpwardSearch, is_thin};
use super::search::{Balls, Bidirectional};
use super::{Components, Graph, Search, tuples_from_rows};
use crate::Result;
use crate::kernels::points::{pair_count, pairs};
use crate::random::Key;
use crate::runtime::{Context, cached};

/// The hierarchy may cost as much as this many full searches to build. It is tried only for
/// batches that cost a good part of that, so a failed build wastes a bounded multiple of the work.
pub(super) const INDEX_BUDGET: f64 = 300.0;

/// A nominal cost of one distance, which only decides how many threads a batch gets.
const DISTANCE_COST: f64 = 2e3;

/// The least pairs in one unit of work, so that threads seldom meet at the queue.
const PAIRS_PER_BATCH: usize = 64;

/// The cost of a pair is estimated from this many pairs, or from fewer once they have cost
/// `PROBE_BUDGET` full searches. The budget keeps the estimate cheap on deep graphs.
const PROBED_PAIRS: usize = 64;
const PROBE_BUDGET: f64 = 3.0;

/// A way to find the distances within tuples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Search from both ends of each pair. Wins on small worlds.
    Meet,
    /// Search upward in the contraction hierarchy. Wins on trees and roads.
    Climb,
    /// Search the whole graph from each distinct point. Wins when points repeat.
    Rows,
}

/// A graph, with whatever has been learnt about it to speed up its searches.
pub struct Paths {
    graph: Graph,
    components: Components,
    pair_cost: OnceLock<f64>,
    pub(super) depth: OnceLock<usize>,
    is_thin: OnceLock<bool>,
    cell_map: OnceLock<CellMap>,
    hierarchy: OnceLock<Option<Hierarchy>>,
}

impl Paths {
    /// Finds the components. Everything else waits until a query needs it.
    pub fn new(graph: Graph, context: &Context) -> Result<Self> {
        let components = Components::new(&graph, context)?;
        let (pair_cost, depth, is_thin, cell_map, hierarchy) = Default::default();
        Ok(Self { graph, components, pair_cost, depth, is_thin, cell_map, hierarchy })
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Its components.
    pub fn components(&self) -> &Components {
        &self.components
    }

    /// The cost of one plain search of the whole graph.
    pub fn row_cost(&self) -> f64 {
        Search::cost(&self.graph, self.graph.node_count(), self.graph.arc_count())
    }

    /// The cheapest strategy for `count` tuples that need `sources` distinct rows, and its cost.
    pub fn plan(
        &self,
        count: usize,
        order: usize,
        sources: usize,
        context: &Context,
    ) -> Result<(Strategy, f64)> {
        let meet = count as f64 * self.searches_per_tuple(order) * self.pair_cost(context)?;
        let rows = sources as f64 * self.row_cost();
        let (strategy, cost) =
            if meet <= rows { (Strategy::Meet, meet) } else { (Strategy::Rows, rows) };
        if cost > INDEX_BUDGET / 2.0 * self.row_cost()
            && let Some(index) = self.hierarchy(context)?
        {
            let climb = (count * order) as f64 * index.search_cost;
            if climb < cost {
                return Ok((Strategy::Climb, climb));
            }
        }
        Ok((strategy, cost))
    }

    /// Whether the rows of `sources` points cost far less than `count` independent tuples.
    pub fn prefers_rows(
        &self,
        count: usize,
        order: usize,
        sources: usize,
        context: &Context,
    ) -> Result<bool> {
        // Pooled tuples can be noisier than independent ones, so they must save half the cost.
        let price = 2.0 * sources as f64 * self.row_cost();
        let distinct = self.graph.node_count().min(count * (order - 1));
        let meet = count as f64 * self.searches_per_tuple(order) * self.pair_cost(context)?;
        if meet.min(distinct as f64 * self.row_cost()) <= price {
            return Ok(false);
        }
        // Unless the graph is thin, building its hierarchy takes longer than finding those rows.
        Ok(!self.is_thin(context)? || price < self.plan(count, order, distinct, context)?.1)
    }

    /// A ball serves every pair that its point is in; a bidirectional search serves one.
    fn searches_per_tuple(&self, order: usize) -> f64 {
        if self.graph.is_weighted() { order as f64 / 2.0 } else { pair_count(order) as f64 }
    }

    /// Writes the distance vector of each tuple in `points`.
    pub fn tuples(
        &self,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let mut sources: Vec<_> =
            points.chunks(order).flat_map(|tuple| &tuple[..order - 1]).collect();
        sources.sort_unstable();
        sources.dedup();
        let (strategy, _) =
            self.plan(points.len() / order, order, sources.len(), &context.part(0.2))?;
        self.tuples_by(strategy, points, order, out, context)
    }

    /// [`tuples`](Self::tuples) by a given strategy. Without a hierarchy, `Climb` means `Meet`.
    pub fn tuples_by(
        &self,
        strategy: Strategy,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let index = match strategy {
            Strategy::Rows => {
                return tuples_from_rows(points, order, out, |sources, targets, visit| {
                    let (graph, targets) = (&self.graph, Some(targets));
                    self.answer(Query { graph, sources, targets, may_round: false, visit }, context)
                });
            }
            Strategy::Climb => self.hierarchy(context)?.as_ref(),
            Strategy::Meet => None,
        };
        let work = DISTANCE_COST * out.len() as f64;
        let batch = PAIRS_PER_BATCH.div_ceil(pair_count(order));
        let batches = points.chunks(batch * order).zip(out.chunks_mut(batch * pair_count(order)));
        let solver = || Solver::new(self, index);
        context.for_each_with(work, batches, solver, |solver, (points, out), context| {
            let mut tuples = points.chunks(order).zip(out.chunks_mut(pair_count(order)));
            tuples.try_for_each(|(tuple, out)| solver.solve(tuple, out, &self.components, context))
        })
    }

    pub(super) fn is_thin(&self, context: &Context) -> Result<bool> {
        cached(&self.is_thin, || is_thin(&self.graph, context)).copied()
    }

    pub(super) fn cell_map(&self, context: &Context) -> Result<&CellMap> {
        cached(&self.cell_map, || CellMap::new(&self.graph, context))
    }

    pub(super) fn hierarchy(&self, context: &Context) -> Result<&Option<Hierarchy>> {
        let budget = INDEX_BUDGET * self.row_cost();
        cached(&self.hierarchy, || Hierarchy::new(&self.graph, budget, context))
    }

    /// The mean cost of searching a pair from both ends, over a fixed sample of pairs.
    fn pair_cost(&self, context: &Context) -> Result<f64> {
        let probe = || {
            let (mut solver, mut count) = (Solver::new(self, None)?, 0.0_f64);
            let nodes = self.graph.node_count() as u64;
            let ends: Vec<_> = Key(0)
                .uniforms(0)
                .take(2 * PROBED_PAIRS)
                .map(|bits| (bits % nodes) as u32)
                .collect();
            for pair in ends.chunks(2) {
                solver.solve(pair, &mut [0.0], &self.components, context)?;
                count += 1.0;
                // Pairs that cost most of a row each lose to rows, however rough the estimate.
                let rows = solver.work() / self.row_cost();
                if rows > PROBE_BUDGET || rows > count.max(2.0) / 2.0 {
                    break;
                }
            }
            Ok(solver.work() / count)
        };
        cached(&self.pair_cost, probe).copied()
    }
}

/// One thread's state for finding the distances within tuples.
enum Solver<'a> {
    Bidirectional(Bidirectional<'a>),
    Balls(Balls<'a>),
    Hierarchy(&'a Hierarchy, Vec<UpwardSearch>),
}

impl<'a> Solver<'a> {
    fn new(paths: &'a Paths, index: Option<&'a Hierarchy>) -> Result<Self> {
        Ok(match index {
            Some(index) => Self::Hierarchy(index, Vec::new()),
            None if paths.graph.is_weighted() => Self::Balls(Balls::new(&paths.graph)),
            None => Self::Bidirectional(Bidirectional::new(&paths.graph)?),
        })
    }

    fn work(&self) -> f64 {
        match self {
            Self::Bidirectional(search) => search.work,
            Self::Balls(balls) => balls.work,
            Self::Hierarchy(..) => 0.0,
        }
    }

    fn solve(
        &mut self,
        tuple: &[u32],
        out: &mut [f64],
        components: &Components,
        context: &Context,
    ) -> Result<()> {
        match self {
            Self::Bidirectional(_) => {}
            Self::Balls(balls) => balls.centre_on(tuple),
            Self::Hierarchy(index, searches) => {
                searches.resize_with(tuple.len(), UpwardSearch::default);
                for (search, &node) in searches.iter_mut().zip(tuple) {
                    index.search_upward(node, search);
                }
            }
        }
        for ((i, j), distance) in pairs(tuple.len()).zip(out) {
            context.check()?;
            *distance = match self {
                _ if tuple[i] == tuple[j] => 0.0,
                _ if !components.are_joined(tuple[i], tuple[j]) => f64::INFINITY,
                Self::Bidirectional(search) => search.hops([tuple[i], tuple[j]], context)?,
                Self::Balls(balls) => balls.distance(i, j, context)?,
                Self::Hierarchy(_, searches) => searches[i].distance_to(&searches[j]),
            };
        }
        Ok(())
    }
}
