//! Weighted distances from one source, with a ring of buckets in place of Dijkstra's heap.
//!
//! As in Δ-stepping, nodes at about the same distance are handled together, in any order, and again
//! if they improve. That saves the heap and lets cache misses overlap, but repeats too much work if
//! lengths vary over many scales.

use super::{PREFETCH_BATCH, WHAT};
use crate::Result;
use crate::graph::Graph;
use crate::law::range;
use crate::runtime::{Context, memory};

/// The number of buckets. It is a power of two, so that wrapping round the ring is a bit mask.
const RING: usize = 4096;

/// The search gives up after this many steps per node, where a heap would have been cheaper.
const MAX_STEPS_PER_NODE: usize = 6;

/// The most nodes that are sampled to choose the width of a bucket, so that choosing stays cheap.
const SAMPLED_NODES: usize = 1024;

pub struct BucketSearch<'a> {
    graph: &'a Graph,
    /// Buckets per unit of length. No edge reaches right round the ring.
    density: f64,
    /// Each bucket lists nodes with the distance that they had when they were put in it.
    ring: Vec<Vec<(u32, f64)>>,
    distances: Vec<f64>,
}

impl<'a> BucketSearch<'a> {
    /// The graph must be weighted. A bucket is as wide as the median node's shortest edge, or
    /// wider if the longest edge would otherwise wrap round the ring.
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let some_nodes = graph.nodes().step_by(graph.node_count().div_ceil(SAMPLED_NODES));
        let mut shortest: Vec<_> = some_nodes.filter_map(|node| graph.links(node).next()).collect();
        shortest.sort_by(|a, b| a.length.total_cmp(&b.length));
        let typical = shortest.get(shortest.len() / 2).map_or(0.0, |link| link.length);
        let (_, longest) = range(&graph.lengths);
        let width = typical.max(longest / (RING - 2) as f64).max(f64::MIN_POSITIVE);
        let distances = memory::zeroed(graph.node_count(), WHAT)?;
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
            if steps > MAX_STEPS_PER_NODE * distances.len() {
                return Ok(None);
            } else if ring[bucket].is_empty() {
                bucket = (bucket + 1) % RING;
                continue;
            }
            std::mem::swap(&mut batch, &mut ring[bucket]);
            pending -= batch.len();
            // A node that has improved since it was listed has a newer entry.
            batch.retain(|&(node, distance)| distance == distances[node as usize]);
            for entries in batch.chunks(PREFETCH_BATCH) {
                graph.prefetch(entries.iter().map(|&(node, _)| node));
                for &(node, distance) in entries {
                    context.check_at(steps)?;
                    steps += 1;
                    let arcs = graph.arcs(node);
                    let heads = &graph.heads[arcs.clone()];
                    for (&head, length) in heads.iter().zip(&graph.lengths[arcs]) {
                        let candidate = distance + length;
                        if candidate < distances[head as usize] {
                            distances[head as usize] = candidate;
                            ring[(candidate * self.density) as usize % RING]
                                .push((head, candidate));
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
