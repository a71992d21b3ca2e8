//! A breadth-first tour of a graph, and the graph renumbered along it.
//!
//! On a large graph with arbitrary ids, every step of a search misses the cache. Numbered along
//! the tour, neighbours lie close together, and long searches run several times faster.

use super::{Graph, Search};
use crate::Result;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";

pub struct Tour {
    order: Vec<u32>,
    /// The most hops from any component's first node. No pair is more than twice that apart.
    pub depth: f64,
}

/// A graph under new numbers.
pub struct Renumbered {
    pub graph: Graph,
    /// The new number of each node.
    pub numbers: Vec<u32>,
}

impl Tour {
    pub fn new(graph: &Graph, context: &Context) -> Result<Self> {
        let mut tour = Self { order: memory::reserved(graph.node_count(), WHAT)?, depth: 0.0 };
        let mut search = Search::new(graph)?;
        for node in graph.nodes() {
            if let Some((reached, depth)) = search.explore(node, context)? {
                tour.order.extend_from_slice(reached);
                tour.depth = tour.depth.max(depth);
            }
        }
        Ok(tour)
    }

    pub fn renumber(&self, old: &Graph, context: &Context) -> Result<Renumbered> {
        let mut numbers = memory::zeroed(self.order.len(), WHAT)?;
        self.order.iter().zip(0..).for_each(|(&node, number)| numbers[node as usize] = number);
        let mut graph = Graph {
            offsets: memory::zeroed(old.offsets.len(), WHAT)?,
            heads: memory::reserved(old.heads.len(), WHAT)?,
            lengths: memory::reserved(old.lengths.len(), WHAT)?,
            unit: old.unit,
        };
        for (number, &node) in self.order.iter().enumerate() {
            context.check_at(number)?;
            graph.heads.extend(old.neighbours(node).iter().map(|&head| numbers[head as usize]));
            graph.lengths.extend_from_slice(old.lengths.get(old.arcs(node)).unwrap_or_default());
            graph.offsets[number + 1] = graph.heads.len() as u32;
        }
        Ok(Renumbered { graph, numbers })
    }
}
