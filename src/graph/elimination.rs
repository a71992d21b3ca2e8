//! Removes the nodes of a graph one by one, keeping the distances between those that are left.
//!
//! A removed node's neighbours are joined by shortcuts: Gaussian elimination in the (min, +)
//! algebra. Each round removes an independent set of low-degree nodes, so trees and chains go in
//! logarithmically many rounds. Graphs with small separators (roads, meshes) stay sparse.

use std::mem;

use super::Graph;
use crate::Result;
use crate::law::lesser;
use crate::runtime::{Context, memory};

const WHAT: &str = "the graph's index";

/// One node in this many, those of lowest degree, may be removed in a round. More would add links.
const CANDIDATE_SHARE: usize = 32;

#[derive(Clone, Copy)]
pub struct Link {
    pub head: u32,
    pub length: f64,
}

/// The nodes in the order of removal, and for each node the links that it had at that moment.
pub struct Elimination {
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
    /// For the list being rebuilt: the length to each node, or ∞, and the nodes that have one.
    best: Vec<f64>,
    heads: Vec<u32>,
    work: f64,
}

/// Eliminates the whole graph, or gives up once that looks dearer than `budget`.
pub fn eliminate(graph: &Graph, budget: f64, context: &Context) -> Result<Option<Elimination>> {
    let nodes = graph.node_count();
    let list = |node| graph.links(node).map(|(head, length)| Link { head, length }).collect();
    let mut state = Eliminator {
        links: memory::collected(graph.nodes().map(list), WHAT)?,
        states: memory::filled(nodes, State::Present, WHAT)?,
        best: memory::filled(nodes, f64::INFINITY, WHAT)?,
        heads: memory::zeroed(nodes + 1, WHAT)?,
        work: 0.0,
    };
    let mut order = memory::reserved(nodes, WHAT)?;
    let mut left = memory::collected(graph.nodes(), WHAT)?;
    while !left.is_empty() {
        let degree = |&node: &u32| state.links[node as usize].len();
        let mut degrees: Vec<_> = left.iter().map(degree).collect();
        let arcs: usize = degrees.iter().sum();
        let threshold = 2.max(*degrees.select_nth_unstable(left.len() / CANDIDATE_SHARE).1);
        // Past the trees and chains, even a planar graph costs about arcs^1.5 to finish.
        let outlook = if threshold >= 8 { (arcs as f64).powf(1.5) } else { 0.0 };
        state.work += 10.0 * left.len() as f64;
        if state.work + outlook > budget {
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

    /// Replaces the links from `node` to removed nodes by links to what lies behind them.
    fn add_shortcuts(&mut self, node: u32) {
        let mut own = mem::take(&mut self.links[node as usize]);
        let (best, heads) = (&mut self.best[..], &mut self.heads[..]);
        let (mut count, mut steps) = (0, own.len());
        // Whether a head is new cannot be predicted, so there is no branch on it.
        let mut offer = |head: u32, length: f64| {
            let best = &mut best[head as usize];
            heads[count] = head;
            count += usize::from(*best == f64::INFINITY);
            *best = lesser(*best, length);
        };
        for link in &own {
            if self.states[link.head as usize] == State::Removed {
                let onward = &self.links[link.head as usize];
                onward.iter().for_each(|next| offer(next.head, link.length + next.length));
                steps += onward.len();
            } else {
                offer(link.head, link.length);
            }
        }
        own.clear();
        own.reserve(count);
        for &head in &heads[..count] {
            let length = mem::replace(&mut best[head as usize], f64::INFINITY);
            if head != node {
                own.push(Link { head, length });
            }
        }
        self.links[node as usize] = own;
        self.states[node as usize] = State::Present;
        self.work += 30.0 + 1.5 * steps as f64;
    }
}
