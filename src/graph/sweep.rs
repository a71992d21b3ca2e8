//! Distances from eight sources to every node, by relaxing arcs in a fixed order.

use super::Graph;
use super::hierarchy::{Climb, Hierarchy};
use crate::Result;
use crate::kernels::relax::{Arcs, relax};
use crate::kernels::{LANES, Level};
use crate::runtime::{Context, memory};

const WHAT: &str = "a graph search";

/// The passes over a plain graph after which Dijkstra's algorithm would have been cheaper.
const MAX_PASSES: usize = 48;

pub struct Sweep {
    distances: Vec<[f64; LANES]>,
    rows: Vec<f64>,
    climb: Climb,
}

impl Sweep {
    pub fn new(nodes: usize) -> Result<Self> {
        let (distances, rows) =
            (memory::zeroed(nodes, WHAT)?, memory::zeroed(nodes * LANES, WHAT)?);
        Ok(Self { distances, rows, climb: Climb::default() })
    }

    /// The rows of `sources`, one after another: each climbs, and then a single pass descends.
    pub fn down(
        &mut self,
        index: &Hierarchy,
        sources: &[u32],
        context: &Context,
    ) -> Result<&[f64]> {
        self.distances.fill([f64::INFINITY; LANES]);
        for (lane, &source) in sources.iter().enumerate() {
            index.climb(source, &mut self.climb);
            self.climb.reached().for_each(|(rank, distance)| self.distances[rank][lane] = distance);
        }
        self.pass(index.arcs(), context)?;
        Ok(self.transpose(sources.len(), |node| index.ranks[node] as usize))
    }

    /// The same by the Bellman–Ford algorithm, unless shortest paths have too many edges.
    pub fn repeatedly(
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

    fn pass(&mut self, arcs: Arcs, context: &Context) -> Result<bool> {
        const STRIDE: usize = 1 << 14;
        let (nodes, mut has_changed) = (self.distances.len(), false);
        for first in (0..nodes).step_by(STRIDE) {
            context.check()?;
            has_changed |=
                relax(Level::new(), arcs, first..nodes.min(first + STRIDE), &mut self.distances);
        }
        Ok(has_changed)
    }

    fn transpose(&mut self, count: usize, position: impl Fn(usize) -> usize) -> &[f64] {
        const BLOCK: usize = 64;
        let (nodes, mut block) = (self.distances.len(), [[0.0; LANES]; BLOCK]);
        for first in (0..nodes).step_by(BLOCK) {
            (first..nodes)
                .zip(&mut block)
                .for_each(|(node, slot)| *slot = self.distances[position(node)]);
            for (lane, row) in (0..LANES).zip(self.rows.chunks_exact_mut(nodes)) {
                row[first..].iter_mut().zip(&block).for_each(|(slot, lanes)| *slot = lanes[lane]);
            }
        }
        &self.rows[..count * nodes]
    }
}
