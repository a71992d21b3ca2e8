//! Generated graphs for the Rust benchmarks.

use dmw::graph::Graph;
use dmw::random::Key;
use dmw::runtime;

pub type Edges = Vec<[u32; 2]>;

/// A grid with the given sides.
pub fn lattice(sides: &[u32]) -> Edges {
    let (nodes, mut stride, mut edges) = (sides.iter().product(), 1, Vec::new());
    for side in sides {
        edges.extend(
            (0..nodes)
                .filter(|node| node / stride % side + 1 < *side)
                .map(|node| [node, node + stride]),
        );
        stride *= side;
    }
    edges
}

/// Preferential attachment: each new edge copies an end of an earlier one.
pub fn preferential(nodes: u32, links: usize) -> Edges {
    let mut edges = vec![[0, 1]];
    for node in 2..nodes {
        let ends = 2 * edges.len();
        for bits in Key(node.into()).uniforms(0).take(links) {
            edges.push([node, edges.as_flattened()[bits as usize % ends]]);
        }
    }
    edges
}

/// The graph of some edges.
pub fn graph(edges: &Edges, lengths: Option<&[f64]>) -> Graph {
    let nodes = edges.as_flattened().iter().max().map_or(1, |&last| last as usize + 1);
    runtime::unwatched(1, |context| Graph::new(nodes, edges, lengths, context)).unwrap()
}
