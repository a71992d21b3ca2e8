//! An index of exact distances, built on an [elimination](super::elimination) of the graph.
//!
//! Nodes are ranked in the order of removal, and keep only their links upward. Some shortest path
//! between any two nodes first climbs and then descends. All that a node can climb to lies on its
//! way to the root of the *elimination tree*, so a query walks that way, and needs no heap.

use std::ops::Range;

use super::Graph;
use super::elimination::{Elimination, eliminate};
use crate::Result;
use crate::law::lesser;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";
const NO_PARENT: u32 = u32::MAX;

/// How many sources share one downward sweep.
pub const SWEEP_WIDTH: usize = 8;

pub struct Hierarchy {
    /// By node. Everything else is by rank.
    ranks: Vec<u32>,
    vertices: Vec<Vertex>,
    /// For each upward link: its head's rank, its head's depth, and its length.
    heads: Vec<u32>,
    head_depths: Vec<u32>,
    lengths: Vec<f64>,
    /// The mean cost of a climb.
    pub climb_cost: f64,
}

#[derive(Clone, Default)]
struct Vertex {
    parent: u32,
    depth: u32,
    links: Range<usize>,
}

/// A node's ancestors and how far it climbs to each, both by depth.
#[derive(Default)]
pub struct Climb {
    ancestors: Vec<u32>,
    distances: Vec<f64>,
}

impl Climb {
    /// The distance between the two nodes that climbed.
    pub fn meet(&self, other: &Self) -> f64 {
        let shared =
            self.ancestors.iter().zip(&other.ancestors).take_while(|(a, b)| a == b).count();
        let sums = self.distances[..shared].iter().zip(&other.distances).map(|(a, b)| a + b);
        sums.fold(f64::INFINITY, lesser)
    }
}

impl Hierarchy {
    /// The index, unless building it would cost more than `budget`.
    pub fn new(graph: &Graph, budget: f64, context: &Context) -> Result<Option<Self>> {
        let Some(Elimination { order, mut links }) = eliminate(graph, budget, context)? else {
            return Ok(None);
        };
        let mut index = Self {
            ranks: memory::zeroed(order.len(), WHAT)?,
            vertices: memory::filled(order.len(), Vertex::default(), WHAT)?,
            heads: Vec::new(),
            head_depths: Vec::new(),
            lengths: Vec::new(),
            climb_cost: 0.0,
        };
        let mut climb_costs = memory::zeroed::<f64>(order.len(), WHAT)?;
        for (rank, &node) in order.iter().enumerate().rev() {
            context.check_at(rank)?;
            index.ranks[node as usize] = rank as u32;
            let start = index.heads.len();
            let mut parent = NO_PARENT;
            for link in std::mem::take(&mut links[node as usize]) {
                let head = index.ranks[link.head as usize];
                parent = parent.min(head);
                index.heads.push(head);
                index.head_depths.push(index.vertices[head as usize].depth);
                index.lengths.push(link.length);
            }
            let depth = index.vertices.get(parent as usize).map_or(0, |parent| parent.depth + 1);
            index.vertices[rank] = Vertex { parent, depth, links: start..index.heads.len() };
            let above = climb_costs.get(parent as usize).copied().unwrap_or(0.0);
            climb_costs[rank] = above + 10.0 + (index.heads.len() - start) as f64;
        }
        index.climb_cost = climb_costs.iter().sum::<f64>() / order.len() as f64;
        Ok(Some(index))
    }

    /// Climbs from `node` to its root.
    pub fn climb(&self, node: u32, climb: &mut Climb) {
        let mut rank = self.ranks[node as usize];
        let height = self.vertices[rank as usize].depth as usize + 1;
        climb.ancestors.resize(height, 0);
        climb.distances.clear();
        climb.distances.resize(height, f64::INFINITY);
        let distances = &mut climb.distances[..];
        distances[height - 1] = 0.0;
        for depth in (0..height).rev() {
            let (Vertex { parent, links, .. }, here) =
                (&self.vertices[rank as usize], distances[depth]);
            climb.ancestors[depth] = rank;
            for (&head, length) in
                self.head_depths[links.clone()].iter().zip(&self.lengths[links.clone()])
            {
                distances[head as usize] = lesser(distances[head as usize], here + length);
            }
            rank = *parent;
        }
    }
}

/// Reusable state for distances from a few sources to every node: climb, then sweep down.
pub struct Sweep<'a> {
    index: &'a Hierarchy,
    climb: Climb,
    by_rank: Vec<[f64; SWEEP_WIDTH]>,
    rows: Vec<f64>,
}

impl<'a> Sweep<'a> {
    pub fn new(index: &'a Hierarchy) -> Result<Self> {
        let nodes = index.ranks.len();
        let by_rank = memory::zeroed(nodes, WHAT)?;
        let rows = memory::zeroed(nodes * SWEEP_WIDTH, WHAT)?;
        Ok(Self { index, climb: Climb::default(), by_rank, rows })
    }

    /// The row of each of `sources`.
    pub fn run(
        &mut self,
        sources: &[u32],
        context: &Context,
    ) -> Result<impl Iterator<Item = &[f64]>> {
        let (index, by_rank) = (self.index, &mut self.by_rank[..]);
        by_rank.fill([f64::INFINITY; SWEEP_WIDTH]);
        for (lane, &source) in sources.iter().enumerate() {
            index.climb(source, &mut self.climb);
            for (&rank, &distance) in self.climb.ancestors.iter().zip(&self.climb.distances) {
                by_rank[rank as usize][lane] = distance;
            }
        }
        for (rank, Vertex { links, .. }) in index.vertices.iter().enumerate().rev() {
            context.check_at(rank)?;
            let mut best = by_rank[rank];
            for (&head, length) in
                index.heads[links.clone()].iter().zip(&index.lengths[links.clone()])
            {
                let above = &by_rank[head as usize];
                best = std::array::from_fn(|lane| lesser(best[lane], above[lane] + length));
            }
            by_rank[rank] = best;
        }
        let nodes = index.ranks.len();
        for (node, &rank) in index.ranks.iter().enumerate() {
            for (lane, &distance) in by_rank[rank as usize].iter().enumerate() {
                self.rows[lane * nodes + node] = distance;
            }
        }
        Ok(self.rows.chunks_exact(nodes).take(sources.len()))
    }
}
