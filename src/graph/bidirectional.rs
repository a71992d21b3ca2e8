//! The hops between two nodes, by breadth-first search from both ends.

use super::Graph;
use crate::Result;
use crate::runtime::{Context, memory};

pub struct Bidirectional<'a> {
    graph: &'a Graph,
    sides: [Side; 2],
    /// Two bits a node, one for each side: small enough to stay in cache.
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

fn place(node: u32) -> (usize, u32) {
    (node as usize / 32, node % 32 * 2)
}

impl<'a> Bidirectional<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let marks = memory::zeroed(graph.node_count().div_ceil(32), "a graph search")?;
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
        while !self.expand(usize::from(self.sides[1].volume < self.sides[0].volume), context)? {
            context.check_at(hops)?;
            hops += 1;
        }
        for side in &mut self.sides {
            self.work += 10.0 * side.nodes.len() as f64;
            side.nodes.drain(..).for_each(|node| self.marks[place(node).0] = 0);
        }
        Ok(hops as f64)
    }

    /// Grows one side by a level, and says whether that touched the other side.
    fn expand(&mut self, index: usize, context: &Context) -> Result<bool> {
        let (side, marks) = (&mut self.sides[index], &mut self.marks[..]);
        let list = |&[start, end]: &[u32; 2]| &self.graph.heads[start as usize..end as usize];
        let (own, other) = (1 << index, 2 >> index);

        // The last level is by far the largest, and needs only a read-only pass that ends early.
        for (step, heads) in side.lists.iter().map(list).enumerate() {
            context.check_at(step)?;
            self.work += 20.0 + 2.0 * heads.len() as f64;
            if heads
                .iter()
                .map(|&head| place(head))
                .any(|(word, at)| marks[word] >> at & other != 0)
            {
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
