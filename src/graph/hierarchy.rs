//! An index of exact distances, built on an [elimination](super::elimination) of the graph.
//!
//! Nodes are ranked from the last removed down, and keep only their links upward. Some shortest
//! path between any two nodes first climbs and then descends. All that a node can climb to lies on
//! its way to the root of the *elimination tree*, so a query walks that way, and needs no heap.

use std::ops::Range;

use super::elimination::{Elimination, eliminate};
use super::tour::Renumbered;
use crate::Result;
use crate::kernels::relax::Arcs;
use crate::law::lesser;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";

pub struct Hierarchy {
    /// By node. Everything else is by rank.
    pub ranks: Vec<u32>,
    /// A root is its own parent.
    parents: Vec<u32>,
    depths: Vec<u32>,
    offsets: Vec<u32>,
    /// For each upward link: its head's rank, its head's depth, and its length.
    heads: Vec<u32>,
    head_depths: Vec<u32>,
    lengths: Vec<f64>,
    /// The mean cost of a climb.
    pub climb_cost: f64,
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

    /// Each ancestor's rank and distance.
    pub fn reached(&self) -> impl Iterator<Item = (usize, f64)> {
        self.ancestors.iter().map(|&rank| rank as usize).zip(self.distances.iter().copied())
    }
}

impl Hierarchy {
    /// The index, unless building it would cost more than `budget`.
    pub fn new(
        Renumbered { graph, numbers }: &Renumbered,
        budget: f64,
        context: &Context,
    ) -> Result<Option<Self>> {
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
            climb_cost: 0.0,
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
        index.drop_detours(graph.is_weighted(), context)?;

        let mut costs = memory::zeroed::<f64>(nodes, WHAT)?;
        for rank in 0..nodes {
            costs[rank] =
                costs[index.parents[rank] as usize] + 15.0 + index.links(rank).len() as f64;
        }
        index.climb_cost = costs.iter().sum::<f64>() / nodes as f64;
        Ok(Some(index))
    }

    /// Drops the links that a way through another of the node's heads makes needless.
    ///
    /// A tie drops a link only between hop counts: with zero or vanishing lengths, two links could
    /// each be dropped in favour of the other.
    fn drop_detours(&mut self, is_weighted: bool, context: &Context) -> Result<()> {
        let height = self.depths.iter().max().map_or(0, |&depth| depth as usize + 1);
        // By depth: the length of the node's own link, and of the best way round it.
        let mut ways = vec![[f64::INFINITY; 2]; height];
        let mut is_needed = memory::filled(self.heads.len(), true, WHAT)?;
        for rank in 0..self.parents.len() {
            context.check_at(16 * rank + 15)?;
            let own = self.links(rank);
            if own.len() < 2 {
                continue;
            }
            for link in own.clone() {
                ways[self.head_depths[link] as usize] = [self.lengths[link], f64::INFINITY];
            }
            for link in own.clone() {
                let (onward, mut best) = (self.links(self.heads[link] as usize), f64::INFINITY);
                let first = self.lengths[link];
                for (&depth, length) in
                    self.head_depths[onward.clone()].iter().zip(&self.lengths[onward])
                {
                    let [direct, around] = &mut ways[depth as usize];
                    (*around, best) =
                        (lesser(*around, first + length), lesser(best, *direct + length));
                }
                let around = &mut ways[self.head_depths[link] as usize][1];
                *around = lesser(*around, best);
            }
            for link in own {
                let [direct, around] = std::mem::replace(
                    &mut ways[self.head_depths[link] as usize],
                    [f64::INFINITY; 2],
                );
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
    pub fn arcs(&self) -> Arcs<'_> {
        Arcs { offsets: &self.offsets, heads: &self.heads, lengths: &self.lengths }
    }

    /// Climbs from `node` to its root.
    pub fn climb(&self, node: u32, climb: &mut Climb) {
        let mut rank = self.ranks[node as usize];
        let height = self.depths[rank as usize] as usize + 1;
        climb.ancestors.resize(height, 0);
        climb.distances.clear();
        climb.distances.resize(height, f64::INFINITY);
        let distances = &mut climb.distances[..];
        distances[height - 1] = 0.0;
        for depth in (0..height).rev() {
            let (links, here) = (self.links(rank as usize), distances[depth]);
            if here < f64::INFINITY {
                for (&head, length) in
                    self.head_depths[links.clone()].iter().zip(&self.lengths[links])
                {
                    distances[head as usize] = lesser(distances[head as usize], here + length);
                }
            }
            (climb.ancestors[depth], rank) = (rank, self.parents[rank as usize]);
        }
    }

    fn links(&self, rank: usize) -> Range<usize> {
        self.offsets[rank] as usize..self.offsets[rank + 1] as usize
    }
}
