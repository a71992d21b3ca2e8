//! Distances from many sources at once, by relaxing all arcs in a fixed order.

use super::WHAT;
use super::labels::{BatchSearch, Lengths};
use crate::Result;
use crate::graph::Graph;
use crate::graph::hierarchy::{Hierarchy, UpwardSearch};
use crate::kernels::Level;
use crate::kernels::relax::{Arcs, Label, Line, pull};
use crate::runtime::{Context, memory};

/// Bellman–Ford gives up after this many passes for each source, where Dijkstra's algorithm would
/// have been cheaper.
const MAX_PASSES_PER_LANE: usize = 6;

struct Sweep<'a, T> {
    arcs: Arcs<'a, T>,
    lines: Vec<Line>,
}

impl<'a, T: Label> Sweep<'a, T> {
    fn new(arcs: Arcs<'a, T>) -> Result<Self> {
        Ok(Self { arcs, lines: memory::reserved(arcs.offsets.len() - 1, WHAT)? })
    }

    fn reset(&mut self) {
        self.lines.clear();
        self.lines.resize(self.arcs.offsets.len() - 1, Line::unreached::<T>());
    }

    /// Relaxes every arc once, and returns whether any label fell.
    fn pass(&mut self, context: &Context) -> Result<bool> {
        /// The nodes between two checks for cancellation.
        const STRIDE: usize = 1 << 14;
        let (nodes, mut has_changed) = (self.lines.len(), false);
        for first in (0..nodes).step_by(STRIDE) {
            context.check()?;
            let stretch = first..nodes.min(first + STRIDE);
            has_changed |= pull(Level::new(), self.arcs, stretch, &mut self.lines);
        }
        Ok(has_changed)
    }
}

/// The PHAST algorithm: an upward search from each source, and then a single pass over all nodes
/// from the top of the hierarchy down. It numbers the nodes by rank.
pub struct Phast<'a, T> {
    hierarchy: &'a Hierarchy,
    sweep: Sweep<'a, T>,
    unit: f64,
    upward: UpwardSearch,
}

impl<'a, T: Label> Phast<'a, T> {
    pub fn new(hierarchy: &'a Hierarchy, lengths: &'a Lengths<T>) -> Result<Self> {
        let Arcs { offsets, heads, .. } = hierarchy.arcs();
        let sweep = Sweep::new(lengths.along(offsets, heads))?;
        Ok(Self { hierarchy, sweep, unit: lengths.unit, upward: UpwardSearch::default() })
    }
}

impl<T: Label> BatchSearch for Phast<'_, T> {
    type Label = T;
    const MAY_GIVE_UP: bool = false;

    fn run(&mut self, sources: &[u32], context: &Context) -> Result<Option<&[Line]>> {
        self.sweep.reset();
        for (lane, &source) in sources.iter().enumerate() {
            self.hierarchy.search_upward(source, &mut self.upward);
            for (rank, distance) in self.upward.reached() {
                self.sweep.lines[rank].labels_mut()[lane] = T::rounding(distance / self.unit);
            }
        }
        self.sweep.pass(context)?;
        Ok(Some(&self.sweep.lines))
    }
}

/// The Bellman–Ford algorithm. It gives up if shortest paths have too many edges.
pub struct BellmanFord<'a, T>(Sweep<'a, T>);

impl<'a, T: Label> BellmanFord<'a, T> {
    pub fn new(graph: &'a Graph, lengths: &'a Lengths<T>) -> Result<Self> {
        Sweep::new(lengths.along(&graph.offsets, &graph.heads)).map(Self)
    }
}

impl<T: Label> BatchSearch for BellmanFord<'_, T> {
    type Label = T;
    const MAY_GIVE_UP: bool = true;

    fn run(&mut self, sources: &[u32], context: &Context) -> Result<Option<&[Line]>> {
        let Self(sweep) = self;
        sweep.reset();
        for (lane, &source) in sources.iter().enumerate() {
            sweep.lines[source as usize].labels_mut()[lane] = T::zeroed();
        }
        for _ in 0..MAX_PASSES_PER_LANE * T::LANES {
            if !sweep.pass(context)? {
                return Ok(Some(&sweep.lines));
            }
        }
        Ok(None)
    }
}
