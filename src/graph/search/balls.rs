//! Weighted distances within a tuple, by growing a ball round each point until the balls meet.
//!
//! This is bidirectional Dijkstra search, with one search for each point and not two for each pair.
//! Adjacency lists are sorted by length, so a ball takes one edge at a time and never has to scan
//! a hub. Each ball serves all the pairs that its point is in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::Result;
use crate::graph::Graph;
use crate::law::lesser;
use crate::runtime::Context;

/// The cost of following one edge, which takes a heap update and up to two hash look-ups.
const STEP_COST: f64 = 200.0;

pub struct Balls<'a> {
    graph: &'a Graph,
    balls: Vec<Ball>,
    /// The cost of all searches so far.
    pub work: f64,
}

#[derive(Default)]
struct Ball {
    /// The nodes reached so far, nearest first.
    members: Vec<Member>,
    distances: HashMap<u32, f64>,
    /// For each member, the distance that its next edge leads to, and the member's position.
    /// Distances are held as bits, because non-negative floats order like their bits.
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

struct Member {
    node: u32,
    distance: f64,
    /// The arcs not yet followed.
    next_arc: u32,
    end_arc: u32,
}

impl Member {
    fn heap_entry(&self, position: usize, graph: &Graph) -> Option<Reverse<(u64, u32)>> {
        let reach = || self.distance + graph.lengths[self.next_arc as usize];
        (self.next_arc < self.end_arc).then(|| Reverse((reach().to_bits(), position as u32)))
    }
}

impl Ball {
    /// Every node nearer than this is a member.
    fn radius(&self) -> f64 {
        self.heap.peek().map_or(f64::INFINITY, |&Reverse((bits, _))| f64::from_bits(bits))
    }

    /// Adds `node` unless it is a member already, and returns whether it was added.
    fn insert(&mut self, node: u32, distance: f64, graph: &Graph) -> bool {
        let Entry::Vacant(entry) = self.distances.entry(node) else { return false };
        entry.insert(distance);
        let arcs = graph.arcs(node);
        let member =
            Member { node, distance, next_arc: arcs.start as u32, end_arc: arcs.end as u32 };
        self.heap.extend(member.heap_entry(self.members.len(), graph));
        self.members.push(member);
        true
    }

    /// Follows the edge that ends nearest to the centre. Returns its head and distance, if new.
    fn grow(&mut self, graph: &Graph) -> Option<(u32, f64)> {
        let mut top = self.heap.peek_mut()?;
        let Reverse((bits, position)) = *top;
        let (distance, position) = (f64::from_bits(bits), position as usize);
        let member = &mut self.members[position];
        let head = graph.heads[member.next_arc as usize];
        member.next_arc += 1;
        match member.heap_entry(position, graph) {
            Some(entry) => {
                *top = entry;
                drop(top);
            }
            None => drop(PeekMut::pop(top)),
        }
        self.insert(head, distance, graph).then_some((head, distance))
    }

    /// The length of a path that takes `distance` to reach `node` and goes on to this ball's
    /// centre, or ∞ if `node` is not a member.
    fn path_via(&self, node: u32, distance: f64) -> f64 {
        self.distances.get(&node).map_or(f64::INFINITY, |rest| distance + rest)
    }

    /// The shortest path into `other` by an unfollowed edge whose midpoint is within `reach`.
    fn best_crossing(&self, other: &Self, reach: f64, graph: &Graph) -> f64 {
        let mut best = f64::INFINITY;
        for member in self.members.iter().take_while(|member| member.distance <= reach) {
            let arcs = member.next_arc as usize..member.end_arc as usize;
            let longest = 2.0 * (reach - member.distance);
            let short = graph.lengths[arcs.clone()].iter().take_while(|&&length| length <= longest);
            for (length, &head) in short.zip(&graph.heads[arcs]) {
                best = lesser(best, other.path_via(head, member.distance + length));
            }
        }
        best
    }
}

impl<'a> Balls<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, balls: Vec::new(), work: 0.0 }
    }

    /// Starts a new ball round each point.
    pub fn centre_on(&mut self, tuple: &[u32]) {
        self.balls.resize_with(tuple.len(), Ball::default);
        for (ball, &centre) in self.balls.iter_mut().zip(tuple) {
            ball.members.clear();
            ball.distances.clear();
            ball.heap.clear();
            ball.insert(centre, 0.0, self.graph);
        }
    }

    /// The distance between the centres of balls `i < j`, which lie in one component.
    pub fn distance(&mut self, i: usize, j: usize, context: &Context) -> Result<f64> {
        let (before, after) = self.balls.split_at_mut(j);
        let (mut small, mut large) = (&mut before[i], &mut after[0]);
        if small.members.len() > large.members.len() {
            (small, large) = (large, small);
        }
        let shared = small.members.iter().map(|m| large.path_via(m.node, m.distance));
        let mut best = shared.fold(f64::INFINITY, lesser);

        let mut steps = 0;
        while small.radius() + large.radius() < best {
            context.check_at(steps)?;
            steps += 1;
            if let Some((node, distance)) = small.grow(self.graph) {
                best = lesser(best, large.path_via(node, distance));
            }
            if small.members.len() > large.members.len() {
                (small, large) = (large, small);
            }
        }
        self.work += STEP_COST * steps as f64;

        // A shorter path would cross from one ball to the other by an edge that neither followed.
        // With two reaches that add up to `best`, that edge's midpoint is within one of them.
        let reach = small.radius().min(best - large.radius().min(best / 2.0));
        let forward = small.best_crossing(large, reach, self.graph);
        Ok(best.min(forward).min(large.best_crossing(small, best - reach, self.graph)))
    }
}
