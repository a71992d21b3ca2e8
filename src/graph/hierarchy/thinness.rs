//! Tells from a small piece of a graph whether its hierarchy is likely to be cheap.

use hashbrown::HashMap;

use super::elimination::eliminate;
use crate::Result;
use crate::graph::Graph;
use crate::runtime::Context;

/// The nodes in the piece. They are enough to show the separators of a lattice growing, and few
/// enough to take under a millisecond.
const PIECE_NODES: usize = 1024;

/// The most that eliminating the piece may cost for each node. Trees and roads cost up to 200, a
/// square grid 900, and meshes and neighbour graphs 1,400 or more.
const NODE_BUDGET: f64 = 500.0;

/// Whether a piece of `graph` is as cheap to eliminate as trees, roads and narrow strips are. A
/// graph that is hardly larger than the piece counts as thin, since trying the whole costs little.
pub fn is_thin(graph: &Graph, context: &Context) -> Result<bool> {
    if graph.node_count() <= 2 * PIECE_NODES || graph.arc_count() == 0 {
        return Ok(true);
    }
    let piece = ball(graph, graph.heads[graph.arc_count() / 2], context)?;
    Ok(eliminate(&piece, NODE_BUDGET * piece.node_count() as f64, context)?.is_some())
}

/// The unweighted graph on the first nodes that a breadth-first search from `centre` reaches.
fn ball(graph: &Graph, centre: u32, context: &Context) -> Result<Graph> {
    let (mut nodes, mut numbers) = (vec![centre], HashMap::<u32, u32>::from([(centre, 0)]));
    let (mut edges, mut tail) = (Vec::new(), 0);
    while let Some(&node) = nodes.get(tail as usize) {
        for &head in graph.neighbours(node).iter().take(PIECE_NODES) {
            if nodes.len() < PIECE_NODES && numbers.try_insert(head, nodes.len() as u32).is_ok() {
                nodes.push(head);
            }
            edges.extend(numbers.get(&head).filter(|&&head| head > tail).map(|&head| [tail, head]));
        }
        tail += 1;
    }
    Graph::new(nodes.len(), &edges, None, context)
}
