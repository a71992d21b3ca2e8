//! Distances from eight sources to every node, by relaxing arcs in a fixed order.

use super::WHAT;
use crate::Result;
use crate::graph::Graph;
use crate::graph::hierarchy::{Hierarchy, UpwardSearch};
use crate::kernels::relax::{Arcs, relax};
use crate::kernels::{LANES, Level};
use crate::runtime::{Context, memory};

/// Bellman–Ford gives up after this many passes, where Dijkstra's algorithm would have been
/// cheaper.
const MAX_PASSES: usize = 48;

pub struct Sweep {
    distances: Vec<[f64; LANES]>,
    rows: Vec<f64>,
    upward: UpwardSearch,
}

impl Sweep {
    pub fn new(nodes: usize) -> Result<Self> {
        let (distances, rows) =
            (memory::zeroed(nodes, WHAT)?, memory::zeroed(nodes * LANES, WHAT)?);
        Ok(Self { distances, rows, upward: UpwardSearch::default() })
    }

    /// The rows of `sources`, one after another, by the PHAST algorithm: an upward search from each
    /// source, and then a single pass over all nodes from the top of the hierarchy down.
    pub fn phast(
        &mut self,
        hierarchy: &Hierarchy,
        sources: &[u32],
        context: &Context,
    ) -> Result<&[f64]> {
        self.distances.fill([f64::INFINITY; LANES]);
        for (lane, &source) in sources.iter().enumerate() {
            hierarchy.search_upward(source, &mut self.upward);
            for (rank, distance) in self.upward.reached() {
                self.distances[rank][lane] = distance;
            }
        }
        self.pass(hierarchy.arcs(), context)?;
        Ok(self.transpose(sources.len(), |node| hierarchy.ranks[node] as usize))
    }

    /// The same by the Bellman–Ford algorithm, unless shortest paths have too many edges.
    pub fn bellman_ford(
        &mut self,
        graph: &Graph,
        sources: &[u32],
        context: &Context,
    ) -> Result<Option<&[f64]>> {
        self.distances.fill([f64::INFINITY; LANES]);
        for (lane, &source) in sources.iter().enumerate() {
            self.distances[source as usize][lane] = 0.0;
        }
        let arcs = Arcs { offsets: &graph.offsets, heads: &graph.heads, lengths: &graph.lengths };
        for _ in 0..MAX_PASSES {
            if !self.pass(arcs, context)? {
                return Ok(Some(self.transpose(sources.len(), |node| node)));
            }
        }
        Ok(None)
    }

    /// Relaxes every arc once, and returns whether any distance fell.
    fn pass(&mut self, arcs: Arcs, context: &Context) -> Result<bool> {
        /// The nodes between two checks for cancellation.
        const STRIDE: usize = 1 << 14;
        let (nodes, mut has_changed) = (self.distances.len(), false);
        for first in (0..nodes).step_by(STRIDE) {
            context.check()?;
            has_changed |=
                relax(Level::new(), arcs, first..nodes.min(first + STRIDE), &mut self.distances);
        }
        Ok(has_changed)
    }

    /// The first `count` lanes as rows. A node's distances are at `position(node)`.
    fn transpose(&mut self, count: usize, position: impl Fn(usize) -> usize) -> &[f64] {
        /// This many nodes stay in the L1 cache while each lane is copied out.
        const BLOCK: usize = 64;
        let (nodes, mut block) = (self.distances.len(), [[0.0; LANES]; BLOCK]);
        for first in (0..nodes).step_by(BLOCK) {
            for (node, slot) in (first..nodes).zip(&mut block) {
                *slot = self.distances[position(node)];
            }
            for (lane, row) in (0..LANES).zip(self.rows.chunks_exact_mut(nodes)) {
                row[first..].iter_mut().zip(&block).for_each(|(slot, lanes)| *slot = lanes[lane]);
            }
        }
        &self.rows[..count * nodes]
    }
}
