//! A partition of a graph into small, compact *cells*, and a copy that is numbered cell by cell.
//!
//! On a large graph with arbitrary ids, every step of a search misses the cache. In the copy,
//! neighbours lie close together. The cells are the Voronoi cells, in hops, of some random *seeds*.

use std::ops::Range;

use super::Graph;
use super::search::PREFETCH_BATCH;
use crate::Result;
use crate::random::Key;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";

/// The mean number of nodes in a cell. Their labels and arcs then about fill the L1 cache. Smaller
/// cells take longer to schedule, and in larger ones a search scans each node more often.
const CELL_SIZE: u64 = 256;

/// The nodes in one unit of parallel work, which then takes about a millisecond.
const NODES_PER_JOB: usize = 1 << 14;

/// The cost of copying one arc, mostly in cache misses.
const ARC_COST: f64 = 5.0;

const NO_CELL: u32 = u32::MAX;

pub struct Cells {
    /// The copy. Each cell lists its seed first, and then its other nodes in breadth-first order.
    pub graph: Graph,
    /// The number that each node has in the copy.
    pub numbers: Vec<u32>,
    /// The cell of each node of the copy.
    pub owners: Vec<u32>,
    /// Where each cell starts, and last of all the number of nodes.
    starts: Vec<u32>,
    /// The most hops from a seed to a node of its cell.
    pub radius: usize,
}

/// A breadth-first search in which each node joins the cell of the node that reaches it first.
struct Voronoi {
    owners: Vec<u32>,
    /// The nodes reached so far are `queue[..count]`. One spare slot follows the last node.
    queue: Vec<u32>,
    count: usize,
    cell_count: u32,
    radius: usize,
}

impl Voronoi {
    /// Starts a cell at each seed, and grows them all until they meet.
    fn grow(
        &mut self,
        graph: &Graph,
        seeds: impl Iterator<Item = u32>,
        context: &Context,
    ) -> Result<()> {
        let (owners, queue) = (&mut self.owners[..], &mut self.queue[..]);
        let (mut done, mut count, mut hops) = (self.count, self.count, 0);
        for seed in seeds {
            (owners[seed as usize], queue[count]) = (self.cell_count, seed);
            (self.cell_count, count) = (self.cell_count + 1, count + 1);
        }
        while done < count {
            let level = done..count;
            for first in level.clone().step_by(PREFETCH_BATCH) {
                let batch = first..level.end.min(first + PREFETCH_BATCH);
                graph.prefetch(queue[batch.clone()].iter().copied());
                for position in batch {
                    context.check_at(position)?;
                    let cell = owners[queue[position] as usize];
                    for &head in graph.neighbours(queue[position]) {
                        // This queues the head if it is new, without a branch.
                        let owner = &mut owners[head as usize];
                        let is_new = *owner == NO_CELL;
                        *owner = std::hint::select_unpredictable(is_new, cell, *owner);
                        queue[count] = head;
                        count += usize::from(is_new);
                    }
                }
            }
            self.radius = self.radius.max(hops);
            (done, hops) = (level.end, hops + 1);
        }
        self.count = count;
        Ok(())
    }
}

impl Cells {
    pub fn new(graph: &Graph, context: &Context) -> Result<Self> {
        let nodes = graph.node_count();
        let mut voronoi = Voronoi {
            owners: memory::filled(nodes, NO_CELL, WHAT)?,
            queue: memory::zeroed(nodes + 1, WHAT)?,
            count: 0,
            cell_count: 0,
            radius: 0,
        };
        let draws = graph.nodes().zip(Key(0).uniforms(0));
        let seeds = draws.filter(|(_, bits)| bits % CELL_SIZE == 0).map(|(node, _)| node);
        voronoi.grow(graph, seeds, context)?;
        // A component without a seed becomes one cell.
        for node in graph.nodes() {
            if voronoi.owners[node as usize] == NO_CELL {
                voronoi.grow(graph, std::iter::once(node), context)?;
            }
        }

        // A counting sort by cell. Filling each from its end leaves the cursors at the starts.
        let mut starts = memory::zeroed::<u32>(voronoi.cell_count as usize + 1, WHAT)?;
        voronoi.owners.iter().for_each(|&cell| starts[cell as usize] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let (mut numbers, mut order) = (voronoi.owners, memory::zeroed(nodes, WHAT)?);
        for &node in voronoi.queue[..nodes].iter().rev() {
            let cursor = &mut starts[numbers[node as usize] as usize];
            *cursor -= 1;
            (numbers[node as usize], order[*cursor as usize]) = (*cursor, node);
        }
        let mut owners = memory::reserved(nodes, WHAT)?;
        starts[1..].iter().zip(0..).for_each(|(&end, cell)| owners.resize(end as usize, cell));
        let graph = renumber(graph, &order, &numbers, context)?;
        Ok(Self { graph, numbers, owners, starts, radius: voronoi.radius })
    }

    /// The number of cells.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The nodes of the copy that make up one cell.
    pub fn members(&self, cell: u32) -> Range<usize> {
        self.starts[cell as usize] as usize..self.starts[cell as usize + 1] as usize
    }

    /// The cell of a node of the original graph.
    pub fn of(&self, node: u32) -> u32 {
        self.owners[self.numbers[node as usize] as usize]
    }
}

/// The graph in which the nodes of `order` come one after another. `numbers` is its inverse.
fn renumber(old: &Graph, order: &[u32], numbers: &[u32], context: &Context) -> Result<Graph> {
    let mut offsets = memory::zeroed::<u32>(order.len() + 1, WHAT)?;
    for (number, &node) in order.iter().enumerate() {
        offsets[number + 1] = offsets[number] + old.arcs(node).len() as u32;
    }
    let mut heads = memory::zeroed(old.heads.len(), WHAT)?;
    let mut lengths = memory::zeroed(old.lengths.len(), WHAT)?;
    let (mut heads_left, mut lengths_left) = (&mut heads[..], &mut lengths[..]);
    let jobs = order.chunks(NODES_PER_JOB).enumerate().map(|(job, nodes)| {
        let first = job * NODES_PER_JOB;
        let arcs = (offsets[first + nodes.len()] - offsets[first]) as usize;
        let heads = heads_left.split_off_mut(..arcs).unwrap_or_default();
        (nodes, heads, lengths_left.split_off_mut(..arcs).unwrap_or_default())
    });
    context.for_each(ARC_COST * old.arc_count() as f64, jobs, |(nodes, heads, lengths), _| {
        let mut filled = 0;
        for nodes in nodes.chunks(PREFETCH_BATCH) {
            old.prefetch(nodes.iter().copied());
            for arc in nodes.iter().flat_map(|&node| old.arcs(node)) {
                heads[filled] = old.heads[arc];
                if old.is_weighted() {
                    lengths[filled] = old.lengths[arc];
                }
                filled += 1;
            }
        }
        heads.iter_mut().for_each(|head| *head = numbers[*head as usize]);
        Ok(())
    })?;
    Ok(Graph { offsets, heads, lengths, unit: old.unit })
}
