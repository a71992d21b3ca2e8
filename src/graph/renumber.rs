//! A breadth-first order of a graph's nodes, and the graph renumbered in that order.
//!
//! On a large graph with arbitrary ids, every step of a search misses the cache. Numbered in
//! this order, neighbours lie close together, and long searches run several times faster.

use super::{Graph, Search};
use crate::Result;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";

pub(super) struct BreadthFirstOrder {
    nodes: Vec<u32>,
    /// The most hops from any component's first node. No pair is more than twice that apart.
    pub depth: f64,
}

/// A graph under new numbers.
pub(super) struct Renumbered {
    pub graph: Graph,
    /// The new number of each node.
    pub numbers: Vec<u32>,
}

impl BreadthFirstOrder {
    pub fn new(graph: &Graph, context: &Context) -> Result<Self> {
        let mut order = Self { nodes: memory::reserved(graph.node_count(), WHAT)?, depth: 0.0 };
        let mut search = Search::new(graph)?;
        for node in graph.nodes() {
            if let Some((reached, depth)) = search.explore(node, context)? {
                order.nodes.extend_from_slice(reached);
                order.depth = order.depth.max(depth);
            }
        }
        Ok(order)
    }

    pub fn renumber(&self, old: &Graph, context: &Context) -> Result<Renumbered> {
        let mut numbers = memory::zeroed(self.nodes.len(), WHAT)?;
        for (&node, number) in self.nodes.iter().zip(0..) {
            numbers[node as usize] = number;
        }
        let mut graph = Graph {
            offsets: memory::zeroed(old.offsets.len(), WHAT)?,
            heads: memory::reserved(old.heads.len(), WHAT)?,
            lengths: memory::reserved(old.lengths.len(), WHAT)?,
            unit: old.unit,
        };
        for (number, &node) in self.nodes.iter().enumerate() {
            context.check_at(number)?;
            graph.heads.extend(old.neighbours(node).iter().map(|&head| numbers[head as usize]));
            graph.lengths.extend_from_slice(old.lengths.get(old.arcs(node)).unwrap_or_default());
            graph.offsets[number + 1] = graph.heads.len() as u32;
        }
        Ok(Renumbered { graph, numbers })
    }
}
