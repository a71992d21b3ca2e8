//! The hops between two nodes, by breadth-first search from both ends.

use super::WHAT;
use crate::Result;
use crate::graph::Graph;
use crate::runtime::{Context, memory};

/// The costs of marking and unmarking a node, of opening its adjacency list, and of reading an arc.
const NODE_COST: f64 = 10.0;
const LIST_COST: f64 = 20.0;
const ARC_COST: f64 = 2.0;

pub struct Bidirectional<'a> {
    graph: &'a Graph,
    sides: [Side; 2],
    /// Which sides have reached each node. At two bits a node, this tends to stay in cache.
    marks: Vec<u64>,
    /// The cost of all searches so far.
    pub work: f64,
}

#[derive(Default)]
struct Side {
    /// Every node reached. Those from `frontier` on are the last level.
    nodes: Vec<u32>,
    frontier: usize,
    /// Where the last level's adjacency lists are, and their total length.
    lists: Vec<[u32; 2]>,
    volume: usize,
}

impl Side {
    /// Looks up the last level's lists in a loop of its own, so that the cache misses overlap.
    fn find_lists(&mut self, graph: &Graph) {
        let bounds = |&node: &u32| [graph.offsets[node as usize], graph.offsets[node as usize + 1]];
        self.lists.clear();
        self.lists.extend(self.nodes[self.frontier..].iter().map(bounds));
        self.volume = self.lists.iter().map(|[start, end]| (end - start) as usize).sum();
    }
}

/// The word of `marks` that holds the two bits of `node`, and their shift within it.
fn place(node: u32) -> (usize, u32) {
    (node as usize / 32, node % 32 * 2)
}

impl<'a> Bidirectional<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let marks = memory::zeroed(graph.node_count().div_ceil(32), WHAT)?;
        Ok(Self { graph, sides: Default::default(), marks, work: 0.0 })
    }

    /// The hops between two different nodes of one component.
    pub fn hops(&mut self, ends: [u32; 2], context: &Context) -> Result<f64> {
        for (index, (side, end)) in self.sides.iter_mut().zip(ends).enumerate() {
            let (word, shift) = place(end);
            self.marks[word] |= 1 << index << shift;
            side.nodes.push(end);
            side.frontier = 0;
            side.find_lists(self.graph);
        }
        let mut hops = 1;
        while !self.expand(self.smaller_side(), context)? {
            context.check_at(hops)?;
            hops += 1;
        }
        for side in &mut self.sides {
            self.work += NODE_COST * side.nodes.len() as f64;
            for (word, _) in side.nodes.drain(..).map(place) {
                self.marks[word] = 0;
            }
        }
        Ok(hops as f64)
    }

    /// The side whose next level is cheaper to find.
    fn smaller_side(&self) -> usize {
        if self.sides[1].volume < self.sides[0].volume { 1 } else { 0 }
    }

    /// Grows one side by a level, and says whether that touched the other side.
    fn expand(&mut self, index: usize, context: &Context) -> Result<bool> {
        let (side, marks) = (&mut self.sides[index], &mut self.marks[..]);
        let list = |&[start, end]: &[u32; 2]| &self.graph.heads[start as usize..end as usize];
        let (own, other) = if index == 0 { (0b01, 0b10) } else { (0b10, 0b01) };

        // The level in which the sides meet is usually the largest. Looking for the other side
        // first means that this level is never written, and is read only up to the meeting.
        for (step, heads) in side.lists.iter().map(list).enumerate() {
            context.check_at(step)?;
            self.work += LIST_COST + ARC_COST * heads.len() as f64;
            let mut places = heads.iter().map(|&head| place(head));
            if places.any(|(word, shift)| marks[word] >> shift & other != 0) {
                return Ok(true);
            }
        }

        side.frontier = side.nodes.len();
        for (step, heads) in side.lists.iter().map(list).enumerate() {
            context.check_at(step)?;
            for &head in heads {
                let (word, shift) = place(head);
                if marks[word] >> shift & own == 0 {
                    marks[word] |= own << shift;
                    side.nodes.push(head);
                }
            }
        }
        side.find_lists(self.graph);
        Ok(false)
    }
}
