//! The nodes of a graph under shortest-path distance.

use std::sync::{Arc, Mutex, OnceLock};

use super::geometry::{Geometry, matrix_from_rows};
use super::symmetry::mirror;
use super::{Table, diameter};
use crate::Result;
use crate::graph::{Graph, Paths, RowVisitor, UNREACHED};
use crate::random::Key;
use crate::runtime::{Context, cached, lock};

/// The most nodes for which all hops are tabulated: 16 MB at a byte each.
const HOP_TABLE_LIMIT: usize = 4096;

/// The same where edges differ in length: 32 MB at eight bytes each.
const LENGTH_TABLE_LIMIT: usize = 2048;

/// Unreachable pairs are put *far*: at the largest finite distance plus the longest edge of a
/// minimum spanning forest, or at 2 if there is no edge.
pub struct Network {
    paths: Arc<Paths>,
    far: OnceLock<f64>,
}

impl Network {
    /// The geometry of a graph.
    pub fn new(paths: Arc<Paths>) -> Self {
        Self { paths, far: OnceLock::new() }
    }

    /// The graph.
    pub(crate) fn paths(&self) -> &Paths {
        &self.paths
    }

    fn is_connected(&self) -> bool {
        self.paths.components().sizes().len() == 1
    }

    /// The distance of unreachable pairs, in the graph's units.
    fn far(&self, context: &Context) -> Result<f64> {
        let graph = self.paths.graph();
        let compute = || match graph.bottleneck(context)? {
            Some(edge) => Ok(diameter::of_components(&self.paths, context)? + edge / graph.unit()),
            None => Ok(2.0),
        };
        if self.is_connected() { Ok(f64::INFINITY) } else { cached(&self.far, compute).copied() }
    }

    /// The map from a search's result to a distance.
    fn finisher(&self, context: &Context) -> Result<impl Fn(f64) -> f64 + use<>> {
        let (far, unit) = (self.far(&context.part(0.1))?, self.paths.graph().unit());
        Ok(move |found| unit * if found == f64::INFINITY { far } else { found })
    }

    /// Runs `search`, and shows `visit` each row that it finds, as distances.
    fn finish_rows(
        &self,
        context: &Context,
        visit: RowVisitor,
        search: impl FnOnce(RowVisitor) -> Result<()>,
    ) -> Result<()> {
        if self.is_connected() && self.paths.graph().unit() == 1.0 {
            return search(visit);
        }
        let (finish, spare_rows) = (self.finisher(context)?, Mutex::new(Vec::new()));
        search(&|position, found| {
            let mut row: Vec<f64> = lock(&spare_rows).pop().unwrap_or_default();
            row.clear();
            row.extend(found.iter().copied().map(&finish));
            visit(position, &row);
            lock(&spare_rows).push(row);
        })
    }
}

impl Geometry for Network {
    fn point_count(&self) -> usize {
        self.paths.graph().node_count()
    }

    fn fingerprint(&self, _: &Context) -> Result<Key> {
        Ok(self.paths.graph().fingerprint())
    }

    fn row_cost(&self) -> f64 {
        self.paths.row_cost()
    }

    fn tuples(
        &self,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let finish = self.finisher(context)?;
        self.paths.tuples(points, order, out, context)?;
        out.iter_mut().for_each(|distance| *distance = finish(*distance));
        Ok(())
    }

    fn rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        self.finish_rows(context, visit, |visit| self.paths.rows(sources, context, visit))
    }

    fn block(
        &self,
        sources: &[u32],
        targets: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        self.finish_rows(context, visit, |visit| self.paths.block(sources, targets, context, visit))
    }

    fn matrix(&self, context: &Context) -> Result<Vec<f64>> {
        let mut matrix = matrix_from_rows(self, context)?;
        // A path's lengths add up to slightly different sums from its two ends.
        if self.paths.graph().is_weighted() {
            mirror(&mut matrix, self.point_count(), context)?;
        }
        Ok(matrix)
    }

    fn graph(&self) -> Option<&Graph> {
        Some(self.paths.graph())
    }

    fn diameter(&self, context: &Context) -> Result<Option<f64>> {
        let units = if self.is_connected() {
            diameter::of_components(&self.paths, context)?
        } else {
            self.far(context)?
        };
        Ok(Some(units * self.paths.graph().unit()))
    }

    fn tabulate(&self, context: &Context) -> Result<Option<Table>> {
        let (graph, len) = (self.paths.graph(), self.point_count());
        if len > if graph.is_weighted() { LENGTH_TABLE_LIMIT } else { HOP_TABLE_LIMIT } {
            return Ok(None);
        }
        let Some(mut hops) = self.paths.hop_table(context)? else {
            return Table::from_symmetric(self.matrix(context)?, len).map(Some);
        };
        if !self.is_connected() {
            let far = self.far(context)? as u8;
            hops.iter_mut().for_each(|hops| *hops = if *hops == UNREACHED { far } else { *hops });
        }
        Ok(Some(Table::from_hops(hops, len, graph.unit())))
    }

    fn prefers_rows(
        &self,
        count: usize,
        order: usize,
        sources: usize,
        context: &Context,
    ) -> Result<bool> {
        let distinct = self.point_count().min(count * (order - 1));
        let (_, cost) = self.paths.plan(count, order, distinct, context)?;
        // Pooled tuples are a little noisier than independent ones, so they must save half the cost.
        Ok(2.0 * sources as f64 * self.row_cost() < cost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Strategy;
    use crate::runtime::unwatched;

    /// The strategy for 512 tuples of 4 points, unless 169 pooled rows are preferred.
    fn choice(nodes: u32, edges: impl Iterator<Item = [u32; 2]>) -> Option<Strategy> {
        let edges: Vec<_> = edges.collect();
        unwatched(1, |context| {
            let paths = Paths::new(Graph::new(nodes as usize, &edges, None, context)?, context)?;
            let (strategy, _) = paths.plan(512, 4, 1536, context)?;
            let is_pooled = Network::new(paths.into()).prefers_rows(512, 4, 169, context)?;
            Ok((!is_pooled).then_some(strategy))
        })
        .unwrap()
    }

    #[test]
    fn each_shape_gets_the_strategy_that_suits_it() {
        const SIDE: u32 = 22;
        const NODES: u32 = SIDE.pow(3);
        let along = |stride: u32| {
            let inner = (0..NODES).filter(move |node| node / stride % SIDE + 1 < SIDE);
            inner.map(move |node| [node, node + stride])
        };
        let random =
            Key(0).uniforms(0).map(|bits| [bits as u32 % NODES, (bits >> 32) as u32 % NODES]);
        assert_eq!(choice(NODES, [1, SIDE, SIDE * SIDE].into_iter().flat_map(along)), None);
        assert_eq!(choice(NODES, (1..NODES).map(|node| [node - 1, node])), Some(Strategy::Climb));
        assert_eq!(choice(NODES, random.take(50_000)), Some(Strategy::Meet));
    }
}
