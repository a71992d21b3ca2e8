//! Removes the nodes of a graph one by one, keeping the distances between those that are left.
//!
//! A removed node's neighbours are joined by shortcuts: Gaussian elimination in the (min, +)
//! algebra. Each round removes an independent set of low-degree nodes, so trees and chains go in
//! logarithmically many rounds. Graphs with small separators (roads, meshes) stay sparse.

use std::mem;

use super::WHAT;
use crate::Result;
use crate::graph::{Graph, Link};
use crate::law::lesser;
use crate::runtime::{Context, memory};

/// A round considers the nodes of lowest degree, one in this many. Removing nodes of higher degree
/// would add more shortcuts.
const CANDIDATE_SHARE: usize = 32;

/// Once candidates have this degree, the trees and chains are gone, and what is left is costly.
const CORE_DEGREE: usize = 8;

/// The costs of considering a node in a round, of rebuilding its list, and of each link read.
const NODE_COST: f64 = 10.0;
const LIST_COST: f64 = 30.0;
const LINK_COST: f64 = 1.5;

/// The nodes in the order of removal, and for each node the links that it had at that moment.
pub(super) struct Elimination {
    pub order: Vec<u32>,
    pub links: Vec<Vec<Link>>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Present,
    NextToRemoved,
    Removed,
}

struct Eliminator {
    links: Vec<Vec<Link>>,
    states: Vec<State>,
    /// Where a head stands in the list being rebuilt. An entry is stale, left from another list,
    /// unless the link at that position has this head.
    slots: Vec<u32>,
    /// The links to removed nodes in the list being rebuilt.
    to_removed: Vec<Link>,
    work: f64,
}

/// Eliminates the whole graph, or gives up once that looks likely to cost more than `budget`.
pub(super) fn eliminate(
    graph: &Graph,
    budget: f64,
    context: &Context,
) -> Result<Option<Elimination>> {
    let nodes = graph.node_count();
    let list = |node| graph.links(node).collect();
    let mut state = Eliminator {
        links: memory::collected(graph.nodes().map(list), WHAT)?,
        states: memory::filled(nodes, State::Present, WHAT)?,
        slots: memory::zeroed(nodes, WHAT)?,
        to_removed: Vec::new(),
        work: 0.0,
    };
    let mut order = memory::reserved(nodes, WHAT)?;
    let mut left = memory::collected(graph.nodes(), WHAT)?;
    while !left.is_empty() {
        let degree = |&node: &u32| state.links[node as usize].len();
        let mut degrees: Vec<_> = left.iter().map(degree).collect();
        let arcs: usize = degrees.iter().sum();
        let (_, &mut low_degree, _) = degrees.select_nth_unstable(left.len() / CANDIDATE_SHARE);
        // Removing a node of degree 2 or less never adds to the number of links.
        let threshold = low_degree.max(2);
        // Past the trees and chains, even a planar graph costs about arcs^1.5 to finish.
        let cost_to_finish = if threshold >= CORE_DEGREE { (arcs as f64).powf(1.5) } else { 0.0 };
        state.work += NODE_COST * left.len() as f64;
        if state.work + cost_to_finish > budget {
            return Ok(None);
        }
        let mut candidates: Vec<_> =
            left.iter().copied().filter(|n| degree(n) <= threshold).collect();
        candidates.sort_by_key(degree);

        let neighbours = state.remove_independent(&candidates, &mut order);
        for (step, &node) in neighbours.iter().enumerate() {
            context.check_at(step)?;
            state.add_shortcuts(node);
            if state.work > budget {
                return Ok(None);
            }
        }
        context.check()?;
        left.retain(|&node| state.states[node as usize] != State::Removed);
    }
    Ok(Some(Elimination { order, links: state.links }))
}

impl Eliminator {
    /// Removes candidates, no two of them adjacent, and returns their neighbours.
    fn remove_independent(&mut self, candidates: &[u32], order: &mut Vec<u32>) -> Vec<u32> {
        let mut neighbours = Vec::new();
        for &node in candidates {
            if self.states[node as usize] == State::Present {
                self.states[node as usize] = State::Removed;
                order.push(node);
                for link in &self.links[node as usize] {
                    let state = &mut self.states[link.head as usize];
                    if mem::replace(state, State::NextToRemoved) == State::Present {
                        neighbours.push(link.head);
                    }
                }
            }
        }
        neighbours
    }

    /// Replaces the links from `node` to removed nodes by shortcuts to their neighbours.
    fn add_shortcuts(&mut self, node: u32) {
        let mut own = mem::take(&mut self.links[node as usize]);
        let (mut kept, mut steps) = (0, own.len());
        own.retain(|link| {
            let stays = self.states[link.head as usize] != State::Removed;
            if stays {
                self.slots[link.head as usize] = kept;
                kept += 1;
            } else {
                self.to_removed.push(*link);
            }
            stays
        });
        for removed in self.to_removed.drain(..) {
            let onward = &self.links[removed.head as usize];
            steps += onward.len();
            for &Link { head, length } in onward {
                let (length, slot) = (removed.length + length, &mut self.slots[head as usize]);
                match own.get_mut(*slot as usize) {
                    Some(link) if link.head == head => link.length = lesser(link.length, length),
                    _ if head == node => {}
                    _ => {
                        *slot = own.len() as u32;
                        own.push(Link { head, length });
                    }
                }
            }
        }
        self.links[node as usize] = own;
        self.states[node as usize] = State::Present;
        self.work += LIST_COST + LINK_COST * steps as f64;
    }
}
