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
    /// Where a head stands in the list being rebuilt. Stale entries are told by checking the list.
    slots: Vec<u32>,
    detours: Vec<Link>,
    work: f64,
}

/// Eliminates the whole graph, or gives up once that looks dearer than `budget`.
pub fn eliminate(graph: &Graph, budget: f64, context: &Context) -> Result<Option<Elimination>> {
    let nodes = graph.node_count();
    let list = |node| graph.links(node).map(|(head, length)| Link { head, length }).collect();
    let mut state = Eliminator {
        links: memory::collected(graph.nodes().map(list), WHAT)?,
        states: memory::filled(nodes, State::Present, WHAT)?,
        slots: memory::zeroed(nodes, WHAT)?,
        detours: Vec::new(),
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
        let (mut kept, mut steps) = (0, own.len());
        own.retain(|link| {
            let stays = self.states[link.head as usize] != State::Removed;
            if stays {
                self.slots[link.head as usize] = kept;
                kept += 1;
            } else {
                self.detours.push(*link);
            }
            stays
        });
        for detour in self.detours.drain(..) {
            let onward = &self.links[detour.head as usize];
            steps += onward.len();
            for &Link { head, length } in onward {
                let (length, slot) = (detour.length + length, &mut self.slots[head as usize]);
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
        self.work += 30.0 + 1.5 * steps as f64;
    }
}
