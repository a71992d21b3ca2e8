//! A contraction hierarchy: an index of exact distances.
//!
//! [`elimination`] removes the nodes one by one. They are then ranked, with rank 0 for the last one
//! removed, and each keeps only its links *upward*, to nodes removed later. Some shortest path
//! between any two nodes first goes up and then down. Every node that an upward search can reach
//! lies on its source's path to the root of the *elimination tree*, so the search needs no heap.
//!
//! The hierarchy wins on graphs with small separators, such as trees, roads and meshes. On small
//! worlds the shortcuts multiply, and the build gives up.

mod elimination;
mod thinness;

use std::ops::Range;

use self::elimination::{Elimination, eliminate};
pub use self::thinness::is_thin;
use super::Graph;
use super::cells::Cells;
use crate::Result;
use crate::kernels::relax::Arcs;
use crate::law::lesser;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";

/// The cost of one ancestor in an upward search. Each of its links adds 1.
const ANCESTOR_COST: f64 = 15.0;

pub struct Hierarchy {
    /// The rank of each node. All other fields refer to nodes by rank.
    pub ranks: Vec<u32>,
    /// The elimination tree, in which a root is its own parent.
    parents: Vec<u32>,
    depths: Vec<u32>,
    offsets: Vec<u32>,
    /// For each upward link: its head's rank, its head's depth, and its length.
    heads: Vec<u32>,
    head_depths: Vec<u32>,
    lengths: Vec<f64>,
    /// The mean cost of an upward search.
    pub search_cost: f64,
}

/// The lengths of a node's own link to an ancestor, and of the best path round that link.
#[derive(Clone, Copy)]
struct Routes {
    direct: f64,
    around: f64,
}

const NO_ROUTES: Routes = Routes { direct: f64::INFINITY, around: f64::INFINITY };

/// A node's ancestors and its upward distance to each, both indexed by depth.
#[derive(Default)]
pub struct UpwardSearch {
    ancestors: Vec<u32>,
    distances: Vec<f64>,
}

impl UpwardSearch {
    /// The distance between the sources of two searches, through their best common ancestor.
    pub fn distance_to(&self, other: &Self) -> f64 {
        let shared =
            self.ancestors.iter().zip(&other.ancestors).take_while(|(a, b)| a == b).count();
        let sums = self.distances[..shared].iter().zip(&other.distances).map(|(a, b)| a + b);
        sums.fold(f64::INFINITY, lesser)
    }

    /// Each ancestor's rank and distance.
    pub fn reached(&self) -> impl Iterator<Item = (usize, f64)> {
        self.ancestors.iter().map(|&rank| rank as usize).zip(self.distances.iter().copied())
    }
}

impl Hierarchy {
    /// The hierarchy of `graph`, unless building it would cost more than `budget`.
    pub fn new(graph: &Graph, budget: f64, context: &Context) -> Result<Option<Self>> {
        let cells = Cells::new(graph, context)?;
        let (graph, numbers) = (&cells.graph, &cells.numbers);
        let Some(Elimination { order, mut links }) = eliminate(graph, budget, context)? else {
            return Ok(None);
        };
        let (nodes, arcs) = (order.len(), links.iter().map(Vec::len).sum());
        if u32::try_from(arcs).is_err() {
            return Ok(None);
        }
        let mut index = Self {
            ranks: memory::zeroed(nodes, WHAT)?,
            parents: memory::reserved(nodes, WHAT)?,
            depths: memory::reserved(nodes, WHAT)?,
            offsets: memory::zeroed(nodes + 1, WHAT)?,
            heads: memory::reserved(arcs, WHAT)?,
            head_depths: memory::reserved(arcs, WHAT)?,
            lengths: memory::reserved(arcs, WHAT)?,
            search_cost: 0.0,
        };
        for (rank, &node) in order.iter().rev().enumerate() {
            context.check_at(rank)?;
            index.ranks[node as usize] = rank as u32;
            for link in std::mem::take(&mut links[node as usize]) {
                let head = index.ranks[link.head as usize];
                index.heads.push(head);
                index.head_depths.push(index.depths[head as usize]);
                index.lengths.push(link.length);
            }
            index.offsets[rank + 1] = index.heads.len() as u32;
            let parent = index.heads[index.links(rank)].iter().copied().max();
            index.parents.push(parent.unwrap_or(rank as u32));
            index.depths.push(parent.map_or(0, |parent| index.depths[parent as usize] + 1));
        }
        index.ranks =
            memory::collected(numbers.iter().map(|&number| index.ranks[number as usize]), WHAT)?;
        index.prune_links(graph.is_weighted(), context)?;

        let mut costs = memory::zeroed::<f64>(nodes, WHAT)?;
        for rank in 0..nodes {
            let above = costs[index.parents[rank] as usize];
            costs[rank] = above + ANCESTOR_COST + index.links(rank).len() as f64;
        }
        index.search_cost = costs.iter().sum::<f64>() / nodes as f64;
        Ok(Some(index))
    }

    /// Drops each link that is longer than a path through another of the node's upward neighbours.
    ///
    /// A tie drops the link only in an unweighted graph. With zero or vanishing lengths, two
    /// links could each be dropped in favour of the other.
    fn prune_links(&mut self, is_weighted: bool, context: &Context) -> Result<()> {
        let height = self.depths.iter().max().map_or(0, |&depth| depth as usize + 1);
        // These are the routes from the current node to its ancestor at each depth.
        let mut routes = vec![NO_ROUTES; height];
        let mut is_needed = memory::filled(self.heads.len(), true, WHAT)?;
        for rank in 0..self.parents.len() {
            context.check_every(256, rank)?;
            let own = self.links(rank);
            if own.len() < 2 {
                continue;
            }
            for link in own.clone() {
                let direct = self.lengths[link];
                routes[self.head_depths[link] as usize] = Routes { direct, ..NO_ROUTES };
            }
            for link in own.clone() {
                let (onward, mut best) = (self.links(self.heads[link] as usize), f64::INFINITY);
                let first = self.lengths[link];
                let depths = &self.head_depths[onward.clone()];
                // A link between two upward neighbours gives a path round the link to either.
                for (&depth, length) in depths.iter().zip(&self.lengths[onward]) {
                    let Routes { direct, around } = &mut routes[depth as usize];
                    *around = lesser(*around, first + length);
                    best = lesser(best, *direct + length);
                }
                let around = &mut routes[self.head_depths[link] as usize].around;
                *around = lesser(*around, best);
            }
            for link in own {
                let depth = self.head_depths[link] as usize;
                let Routes { direct, around } = std::mem::replace(&mut routes[depth], NO_ROUTES);
                is_needed[link] = direct < around || (is_weighted && direct == around);
                self.lengths[link] = lesser(direct, around);
            }
        }

        let (mut start, mut kept) = (0, 0);
        for end in &mut self.offsets[1..] {
            for link in (start..*end as usize).filter(|&link| is_needed[link]) {
                self.heads[kept] = self.heads[link];
                self.head_depths[kept] = self.head_depths[link];
                self.lengths[kept] = self.lengths[link];
                kept += 1;
            }
            (start, *end) = (*end as usize, kept as u32);
        }
        self.heads = self.heads[..kept].to_vec();
        self.head_depths = self.head_depths[..kept].to_vec();
        self.lengths = self.lengths[..kept].to_vec();
        Ok(())
    }

    /// The upward links, by rank.
    pub fn arcs(&self) -> Arcs<'_, f64> {
        Arcs { offsets: &self.offsets, heads: &self.heads, lengths: &self.lengths }
    }

    /// Finds the upward distance from `node` to each of its ancestors.
    pub fn search_upward(&self, node: u32, search: &mut UpwardSearch) {
        let mut rank = self.ranks[node as usize];
        let height = self.depths[rank as usize] as usize + 1;
        search.ancestors.resize(height, 0);
        search.distances.clear();
        search.distances.resize(height, f64::INFINITY);
        let distances = &mut search.distances[..];
        distances[height - 1] = 0.0;
        for depth in (0..height).rev() {
            let (links, here) = (self.links(rank as usize), distances[depth]);
            if here < f64::INFINITY {
                let heads = &self.head_depths[links.clone()];
                for (&head, length) in heads.iter().zip(&self.lengths[links]) {
                    distances[head as usize] = lesser(distances[head as usize], here + length);
                }
            }
            search.ancestors[depth] = rank;
            rank = self.parents[rank as usize];
        }
    }

    fn links(&self, rank: usize) -> Range<usize> {
        self.offsets[rank] as usize..self.offsets[rank + 1] as usize
    }
}
