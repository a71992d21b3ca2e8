//! Weighted distances from one source, with a ring of buckets in place of Dijkstra's heap.
//!
//! Nodes at about the same distance are handled together, in any order, and again if they improve.
//! That saves the heap and lets cache misses overlap, unless lengths vary over many scales.

use super::Graph;
use crate::Result;
use crate::law::range;
use crate::runtime::{Context, memory};

const RING: usize = 4096;

/// Steps a node after which a heap would have been cheaper.
const PATIENCE: usize = 6;

pub struct BucketSearch<'a> {
    graph: &'a Graph,
    /// Buckets per unit of length. No edge reaches right round the ring.
    density: f64,
    ring: Vec<Vec<(u32, f64)>>,
    distances: Vec<f64>,
}

impl<'a> BucketSearch<'a> {
    /// For a weighted graph. A bucket is as wide as a typical node's shortest edge.
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let some_nodes = graph.nodes().step_by(graph.node_count().div_ceil(1024));
        let mut shortest: Vec<_> = some_nodes.filter_map(|node| graph.links(node).next()).collect();
        shortest.sort_by(|a, b| a.1.total_cmp(&b.1));
        let typical = shortest.get(shortest.len() / 2).map_or(0.0, |link| link.1);
        let width = typical.max(range(&graph.lengths).1 / (RING - 2) as f64).max(f64::MIN_POSITIVE);
        let distances = memory::zeroed(graph.node_count(), "a graph search")?;
        Ok(Self { graph, density: width.recip(), ring: vec![Vec::new(); RING], distances })
    }

    /// The distance from `source` to every node, or `None` if this graph does not suit buckets.
    pub fn run(&mut self, source: u32, context: &Context) -> Result<Option<&[f64]>> {
        let (graph, distances, ring) =
            (self.graph, &mut self.distances[..], &mut self.ring[..RING]);
        ring.iter_mut().for_each(Vec::clear);
        distances.fill(f64::INFINITY);
        distances[source as usize] = 0.0;
        ring[0].push((source, 0.0));
        let (mut bucket, mut pending, mut steps, mut batch) = (0, 1, 0, Vec::new());
        while pending > 0 {
            context.check_at(steps)?;
            steps += 1;
            if steps > PATIENCE * distances.len() {
                return Ok(None);
            } else if ring[bucket].is_empty() {
                bucket = (bucket + 1) % RING;
                continue;
            }
            std::mem::swap(&mut batch, &mut ring[bucket]);
            pending -= batch.len();
            batch.retain(|&(node, distance)| distance == distances[node as usize]);
            for entries in batch.chunks(256) {
                graph.prefetch(entries.iter().map(|entry| entry.0));
                for &(node, distance) in entries {
                    context.check_at(steps)?;
                    steps += 1;
                    let arcs = graph.arcs(node);
                    for (&head, length) in
                        graph.heads[arcs.clone()].iter().zip(&graph.lengths[arcs])
                    {
                        let offer = distance + length;
                        if offer < distances[head as usize] {
                            distances[head as usize] = offer;
                            ring[(offer * self.density) as usize % RING].push((head, offer));
                            pending += 1;
                        }
                    }
                }
            }
            batch.clear();
        }
        Ok(Some(distances))
    }
}
