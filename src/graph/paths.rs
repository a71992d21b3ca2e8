//! Answers batches of distance queries by the cheapest means.
//!
//! The choice depends on the graph and the batch alone, never on what happens to be built already:
//! different searches add lengths up in different orders, and results must repeat bit for bit.

use std::sync::{Mutex, OnceLock};

use super::balls::Balls;
use super::bidirectional::Bidirectional;
use super::hierarchy::{Climb, Hierarchy, SWEEP_WIDTH, Sweep};
use super::wide::{UNREACHED, WIDTH, WideSearch};
use super::{Components, Graph, Search};
use crate::Result;
use crate::kernels::points::{pair_count, pair_index, pairs};
use crate::random::Key;
use crate::runtime::{Context, cached, lock, memory};

/// The hierarchy may cost as much as this many full searches to build.
const INDEX_BUDGET: f64 = 300.0;

/// A way to find the distances within tuples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Search from both ends of each pair. Wins on small worlds.
    Meet,
    /// Climb the elimination hierarchy. Wins on trees, roads and meshes.
    Climb,
    /// Search the whole graph from each distinct point. Wins when points repeat.
    Rows,
}

/// A graph, with whatever has been learnt about it to speed up its searches.
pub struct Paths {
    graph: Graph,
    components: Components,
    pair_cost: OnceLock<f64>,
    is_shallow: OnceLock<bool>,
    hierarchy: OnceLock<Option<Hierarchy>>,
}

impl Paths {
    /// Finds the components. Everything else waits until a query needs it.
    pub fn new(graph: Graph, context: &Context) -> Result<Self> {
        let components = Components::new(&graph, context)?;
        let (pair_cost, is_shallow, hierarchy) = Default::default();
        Ok(Self { graph, components, pair_cost, is_shallow, hierarchy })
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
        // A ball serves every pair that its point is in; a bidirectional search serves one.
        let searches =
            if self.graph.is_weighted() { order as f64 / 2.0 } else { pair_count(order) as f64 };
        let meet = count as f64 * searches * self.pair_cost(context)?;
        let rows = sources as f64 * self.row_cost();
        let mut best = if meet <= rows { (Strategy::Meet, meet) } else { (Strategy::Rows, rows) };
        if best.1 > INDEX_BUDGET / 2.0 * self.row_cost()
            && let Some(index) = self.hierarchy(context)?
        {
            let climb = (count * order) as f64 * index.climb_cost;
            if climb < best.1 {
                best = (Strategy::Climb, climb);
            }
        }
        Ok(best)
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
            Strategy::Rows => return self.tuples_from_rows(points, order, out, context),
            Strategy::Climb => self.hierarchy(context)?.as_ref(),
            Strategy::Meet => None,
        };
        let work = 2e3 * out.len() as f64;
        let batch = 64usize.div_ceil(pair_count(order));
        let batches = points.chunks(batch * order).zip(out.chunks_mut(batch * pair_count(order)));
        let solver = || Solver::new(self, index);
        context.for_each_with(work, batches, solver, |solver, (points, out), context| {
            let mut tuples = points.chunks(order).zip(out.chunks_mut(pair_count(order)));
            tuples.try_for_each(|(tuple, out)| solver.solve(tuple, out, &self.components, context))
        })
    }

    fn tuples_from_rows(
        &self,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let mut slots = memory::collected(0..points.len(), "the queries")?;
        slots.retain(|slot| slot % order < order - 1);
        slots.sort_unstable_by_key(|&slot| points[slot]);
        let groups: Vec<_> = slots.chunk_by(|&a, &b| points[a] == points[b]).collect();
        let sources: Vec<_> = groups.iter().map(|group| points[group[0]]).collect();
        let out = Mutex::new(out);
        self.rows(&sources, context, &|group, row| {
            let mut out = lock(&out);
            for (tuple, i) in groups[group].iter().map(|slot| (slot / order, slot % order)) {
                for j in i + 1..order {
                    let distance = row[points[tuple * order + j] as usize];
                    out[tuple * pair_count(order) + pair_index(i, j)] = distance;
                }
            }
        })
    }

    /// Calls `visit` with the position of each source and its distances to all nodes.
    pub fn rows(
        &self,
        sources: &[u32],
        context: &Context,
        visit: &(dyn Fn(usize, &[f64]) + Sync),
    ) -> Result<()> {
        let work = sources.len() as f64 * self.row_cost();
        if sources.len() >= 16 && self.is_shallow(context)? {
            return self.wide_rows(sources, context, visit);
        }
        if sources.len() as f64 >= INDEX_BUDGET
            && let Some(index) = self.hierarchy(&context.part(0.1))?
        {
            let batches = sources.chunks(SWEEP_WIDTH).enumerate();
            let sweep = || Sweep::new(index);
            return context.for_each_with(
                work,
                batches,
                sweep,
                |sweep, (batch, sources), context| {
                    for (lane, row) in sweep.run(sources, context)?.enumerate() {
                        context.check()?;
                        visit(batch * SWEEP_WIDTH + lane, row);
                    }
                    Ok(())
                },
            );
        }
        let (sources, search) = (sources.iter().enumerate(), || Search::new(&self.graph));
        context.for_each_with(work, sources, search, |search, (position, &source), context| {
            visit(position, search.run(source, context)?);
            Ok(())
        })
    }

    fn wide_rows(
        &self,
        sources: &[u32],
        context: &Context,
        visit: &(dyn Fn(usize, &[f64]) + Sync),
    ) -> Result<()> {
        let nodes = self.graph.node_count();
        let scratch = || {
            let eight_rows = memory::zeroed::<[u8; 8]>(nodes, "a graph search")?;
            Ok((
                WideSearch::new(&self.graph)?,
                eight_rows,
                memory::zeroed(nodes, "a graph search")?,
            ))
        };
        let (work, batches) = ((sources.len() * nodes) as f64, sources.chunks(WIDTH).enumerate());
        context.for_each_with(work, batches, scratch, |scratch, (batch, sources), context| {
            let (search, eight_rows, row) = scratch;
            let hops = search.run(sources, context)?;
            for lane in 0..sources.len() {
                context.check()?;
                if lane % 8 == 0 {
                    let eights = hops.iter().map(|hops| hops.as_chunks().0[lane / 8]);
                    eight_rows.iter_mut().zip(eights).for_each(|(slot, eight)| *slot = eight);
                }
                for (distance, hops) in row.iter_mut().zip(eight_rows.iter().map(|e| e[lane % 8])) {
                    *distance = if hops == UNREACHED { f64::INFINITY } else { f64::from(hops) };
                }
                visit(batch * WIDTH + lane, row);
            }
            Ok(())
        })
    }

    /// The hops between all pairs, row after row, if the graph is unweighted and shallow.
    pub fn hop_table(&self, context: &Context) -> Result<Option<Vec<u8>>> {
        if !self.is_shallow(context)? {
            return Ok(None);
        }
        let nodes = self.graph.node_count();
        let table = Mutex::new(memory::zeroed(nodes * nodes, "a distance table")?);
        let sources: Vec<_> = self.graph.nodes().collect();
        let (work, search) = ((nodes * nodes) as f64, || WideSearch::new(&self.graph));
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

    /// Whether bit-parallel search is valid here, and is worth it.
    fn is_shallow(&self, context: &Context) -> Result<bool> {
        let limit = if self.graph.node_count() <= 512 { UNREACHED / 2 } else { 32 };
        let decide = || {
            Ok(!self.graph.is_weighted() && Search::depth(&self.graph, context)? <= limit.into())
        };
        cached(&self.is_shallow, decide).copied()
    }

    fn hierarchy(&self, context: &Context) -> Result<&Option<Hierarchy>> {
        cached(&self.hierarchy, || {
            Hierarchy::new(&self.graph, INDEX_BUDGET * self.row_cost(), context)
        })
    }

    /// The mean cost of searching a pair from both ends, over a fixed sample of pairs.
    fn pair_cost(&self, context: &Context) -> Result<f64> {
        let probe = || {
            let (mut solver, mut count) = (Solver::new(self, None)?, 0.0);
            let nodes = self.graph.node_count() as u64;
            let ends: Vec<_> =
                Key(0).uniforms(0).take(128).map(|bits| (bits % nodes) as u32).collect();
            for pair in ends.chunks(2) {
                if solver.work() < 3.0 * self.row_cost() {
                    solver.solve(pair, &mut [0.0], &self.components, context)?;
                    count += 1.0;
                }
            }
            Ok(solver.work() / count)
        };
        cached(&self.pair_cost, probe).copied()
    }
}

/// One thread's means of solving tuples.
enum Solver<'a> {
    Hops(Bidirectional<'a>),
    Lengths(Balls<'a>),
    Index(&'a Hierarchy, Vec<Climb>),
}

impl<'a> Solver<'a> {
    fn new(paths: &'a Paths, index: Option<&'a Hierarchy>) -> Result<Self> {
        Ok(match index {
            Some(index) => Self::Index(index, Vec::new()),
            None if paths.graph.is_weighted() => Self::Lengths(Balls::new(&paths.graph)),
            None => Self::Hops(Bidirectional::new(&paths.graph)?),
        })
    }

    fn work(&self) -> f64 {
        match self {
            Self::Hops(search) => search.work,
            Self::Lengths(balls) => balls.work,
            Self::Index(..) => 0.0,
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
            Self::Hops(_) => {}
            Self::Lengths(balls) => balls.centre_on(tuple),
            Self::Index(index, climbs) => {
                climbs.resize_with(tuple.len(), Climb::default);
                climbs.iter_mut().zip(tuple).for_each(|(climb, &node)| index.climb(node, climb));
            }
        }
        for ((i, j), distance) in pairs(tuple.len()).zip(out) {
            context.check()?;
            *distance = match self {
                _ if tuple[i] == tuple[j] => 0.0,
                _ if !components.are_joined(tuple[i], tuple[j]) => f64::INFINITY,
                Self::Hops(search) => search.hops([tuple[i], tuple[j]], context)?,
                Self::Lengths(balls) => balls.distance(i, j, context)?,
                Self::Index(_, climbs) => climbs[i].meet(&climbs[j]),
            };
        }
        Ok(())
    }
}
