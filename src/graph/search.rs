//! Distances from one source: breadth-first search, or Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;

use super::Graph;
use crate::Result;
use crate::runtime::{Context, memory};

const WHAT: &str = "a graph search";

/// Reusable state for single-source searches. Each costs only as much as its component.
///
/// ```
/// use dmw::graph::{Graph, Search};
/// dmw::runtime::unwatched(1, |context| {
///     let graph = Graph::new(4, &[[0, 1], [1, 2], [0, 2]], Some(&[1.0, 2.0, 9.0]), context)?;
///     assert_eq!(Search::new(&graph)?.run(0, context)?, [0.0, 1.0, 3.0, f64::INFINITY]);
///     Ok(())
/// })
/// .unwrap();
/// ```
pub struct Search<'a> {
    graph: &'a Graph,
    distances: Vec<f64>,
    /// `reached[..count]` are the nodes with a finite distance.
    reached: Vec<u32>,
    count: usize,
    seen: Vec<bool>,
    arrivals: Vec<u32>,
    /// Non-negative floats order like their bits.
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

impl<'a> Search<'a> {
    /// The cost of searching `nodes` nodes and `arcs` arcs of `graph`.
    pub fn cost(graph: &Graph, nodes: usize, arcs: usize) -> f64 {
        let (per_node, per_arc) = if graph.is_weighted() { (60.0, 4.0) } else { (6.0, 2.0) };
        per_node * nodes as f64 + per_arc * arcs as f64
    }

    /// Allocates the state.
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let nodes = graph.node_count();
        Ok(Self {
            graph,
            distances: memory::filled(nodes, f64::INFINITY, WHAT)?,
            reached: memory::zeroed(nodes, WHAT)?,
            count: 0,
            arrivals: Vec::new(),
            seen: memory::zeroed(nodes, WHAT)?,
            heap: BinaryHeap::new(),
        })
    }

    /// The distance from `source` to every node.
    pub fn run(&mut self, source: u32, context: &Context) -> Result<&[f64]> {
        self.reset();
        if self.graph.is_weighted() {
            self.dijkstra(source, context)?;
        } else {
            self.breadth_first(source, context)?;
        }
        Ok(&self.distances)
    }

    fn reset(&mut self) {
        if self.count > self.seen.len() / 8 {
            self.distances.fill(f64::INFINITY);
            self.seen.fill(false);
        } else {
            for &node in &self.reached[..self.count] {
                self.distances[node as usize] = f64::INFINITY;
                self.seen[node as usize] = false;
            }
        }
    }

    fn breadth_first(&mut self, source: u32, context: &Context) -> Result<()> {
        let (graph, queue, seen) = (self.graph, &mut self.reached[..], &mut self.seen[..]);
        (queue[0], seen[source as usize]) = (source, true);
        let (mut level, mut hops, mut steps) = (0..1, 0.0, 0);
        while !level.is_empty() {
            let mut count = level.end;
            for first in level.clone().step_by(256) {
                context.check_at(steps)?;
                steps += 1;
                // Each step has a loop of its own, in which no load waits on an earlier one.
                let nodes = &queue[first..level.end.min(first + 256)];
                graph.prefetch(nodes.iter().copied());
                self.arrivals.clear();
                for &node in nodes {
                    self.distances[node as usize] = hops;
                    self.arrivals.extend(graph.neighbours(node).iter().copied());
                }
                for heads in self.arrivals.chunks(64) {
                    let mut new = 0_u64;
                    for (bit, &head) in heads.iter().enumerate() {
                        new |= u64::from(!replace(&mut seen[head as usize], true)) << bit;
                    }
                    while new != 0 {
                        queue[count] = heads[new.trailing_zeros() as usize];
                        (count, new) = (count + 1, new & (new - 1));
                    }
                }
            }
            (level, hops) = (level.end..count, hops + 1.0);
        }
        self.count = level.end;
        Ok(())
    }

    fn dijkstra(&mut self, source: u32, context: &Context) -> Result<()> {
        let graph = self.graph;
        self.count = 0;
        self.distances[source as usize] = 0.0;
        self.heap.push(Reverse((0, source)));
        while let Some(Reverse((bits, node))) = self.heap.pop() {
            let distance = f64::from_bits(bits);
            if distance > self.distances[node as usize] {
                continue;
            }
            context.check_at(self.count)?;
            self.reached[self.count] = node;
            self.count += 1;
            let arcs = graph.arcs(node);
            for (&head, &length) in graph.heads[arcs.clone()].iter().zip(&graph.lengths[arcs]) {
                let offer = distance + length;
                if offer < self.distances[head as usize] {
                    self.distances[head as usize] = offer;
                    self.heap.push(Reverse((offer.to_bits(), head)));
                }
            }
        }
        Ok(())
    }

    /// The component of `source` in breadth-first order, and its depth in hops, unless an earlier
    /// call has been there. It resets nothing, so it cannot be mixed with [`run`](Self::run).
    pub(super) fn explore(
        &mut self,
        source: u32,
        context: &Context,
    ) -> Result<Option<(&[u32], f64)>> {
        if self.seen[source as usize] {
            return Ok(None);
        }
        self.breadth_first(source, context)?;
        let reached = &self.reached[..self.count];
        Ok(Some((reached, self.distances[reached[self.count - 1] as usize])))
    }
}
