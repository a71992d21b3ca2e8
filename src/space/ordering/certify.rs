//! Proves that a ranking does not depend on the listing, by finding the symmetries behind its ties.
//!
//! Where refinement had to single out one point of a cell, any other must have been as good: some
//! isometry that keeps the earlier choices must carry the one to the other. As in nauty, choices
//! are checked from the last to the first, so that the orbits found so far spare most checks. As in
//! saucy, a candidate is tried as soon as two partitions differ only in their settled points.

use super::refine::Partition;
use crate::Result;
use crate::graph::Graph;
use crate::kernels::points::Query;
use crate::runtime::Context;
use crate::space::pair_cost;

/// The work, in nanoseconds, after which the proof is given up. That is a few sketches' worth, and
/// far more than molecules and other small graphs need.
const BUDGET: f64 = 4e6;

/// The nanoseconds that copying and comparing partitions takes, for each point.
const COPY_COST: f64 = 2.0;

/// A partition at which refinement stalled, and the point that was then singled out.
pub(super) struct Choice<'a> {
    pub partition: Partition<'a>,
    pub point: u32,
}

/// Whether so many choices on so many points could be checked within the budget.
pub(super) fn is_affordable(choices: usize, points: usize) -> bool {
    COPY_COST * (choices * points) as f64 <= BUDGET
}

/// Whether every choice on the way to `last` was among equivalent points. `graph` is given if its
/// automorphisms are the isometries.
pub(super) fn are_symmetries(
    choices: &[Choice],
    last: &Partition,
    graph: Option<&Graph>,
    context: &Context,
) -> Result<bool> {
    let identity: Vec<_> = (0..last.lookup.point_count() as u32).collect();
    let mut prover = Prover { graph, orbits: identity.clone(), image: identity, budget: BUDGET };
    let mut chosen = last;
    for Choice { partition, point } in choices.iter().rev() {
        for &rival in partition.first_open_cell() {
            if prover.orbit(rival) != prover.orbit(*point) {
                let mut other = partition.clone();
                if !(prover.advance(&mut other, rival, context)?
                    && prover.find_isometry(chosen.clone(), other, context)?)
                {
                    return Ok(false);
                }
            }
        }
        chosen = partition;
    }
    Ok(true)
}

struct Prover<'a> {
    graph: Option<&'a Graph>,
    /// A union-find forest of the points that are known to be equivalent.
    orbits: Vec<u32>,
    /// Where the candidate being tried sends each point. Between candidates it is the identity.
    image: Vec<u32>,
    budget: f64,
}

impl Prover<'_> {
    fn orbit(&mut self, mut point: u32) -> u32 {
        while self.orbits[point as usize] != point {
            self.orbits[point as usize] = self.orbits[self.orbits[point as usize] as usize];
            point = self.orbits[point as usize];
        }
        point
    }

    /// Singles out a point and refines. Says whether the budget allowed that.
    fn advance(
        &mut self,
        partition: &mut Partition,
        point: u32,
        context: &Context,
    ) -> Result<bool> {
        let reads_before = partition.reads;
        partition.single_out(point);
        let is_done = partition.refine(context)?;
        self.budget -= (partition.reads - reads_before) * (pair_cost(partition.lookup) + COPY_COST);
        self.budget -= COPY_COST * partition.points.len() as f64;
        Ok(is_done && self.budget >= 0.0)
    }

    /// Looks for an isometry from one partition to the other, and joins the orbits that it shows.
    fn find_isometry(
        &mut self,
        mut from: Partition,
        mut to: Partition,
        context: &Context,
    ) -> Result<bool> {
        loop {
            if !from.open_cells().eq(to.open_cells()) {
                return Ok(false);
            }
            let differs = |cell: &std::ops::Range<usize>| {
                sorted(from.points[cell.clone()].iter().copied())
                    != sorted(to.points[cell.clone()].iter().copied())
            };
            let Some(cell) = from.open_cells().find(differs) else { break };
            let (source, target) = (from.points[cell.start], to.points[cell.start]);
            if !(self.advance(&mut from, source, context)?
                && self.advance(&mut to, target, context)?)
            {
                return Ok(false);
            }
        }
        // The open cells hold the same points on both sides, and those stay where they are.
        for cell in from.open_cells() {
            to.points[cell.clone()].copy_from_slice(&from.points[cell]);
        }
        let pairs = from.points.iter().zip(&to.points);
        let moves: Vec<_> = pairs.filter(|(a, b)| a != b).map(|(&a, &b)| [a, b]).collect();
        let is_isometry = match self.graph {
            Some(graph) => self.keeps_edges(graph, &moves),
            None => self.keeps_distances(&from, &to.points, &moves),
        };
        for &[a, b] in &moves {
            let (a, b) = (self.orbit(a), self.orbit(b));
            self.orbits[a as usize] = b;
        }
        Ok(is_isometry)
    }

    fn keeps_edges(&mut self, graph: &Graph, moves: &[[u32; 2]]) -> bool {
        moves.iter().for_each(|&[a, b]| self.image[a as usize] = b);
        let keeps = moves.iter().all(|&[a, b]| {
            let images = graph.neighbours(a).iter().map(|&other| self.image[other as usize]);
            sorted(images) == graph.neighbours(b)
        });
        moves.iter().for_each(|&[a, _]| self.image[a as usize] = a);
        keeps
    }

    fn keeps_distances(&mut self, from: &Partition, images: &[u32], moves: &[[u32; 2]]) -> bool {
        self.budget -= 2.0 * (moves.len() * images.len()) as f64 * pair_cost(from.lookup);
        let (mut before, mut after) = (vec![0.0; images.len()], vec![0.0; images.len()]);
        self.budget >= 0.0
            && moves.iter().all(|&[a, b]| {
                from.lookup.answer(Query::From(a, &from.points), &mut before);
                from.lookup.answer(Query::From(b, images), &mut after);
                before.iter().zip(&after).all(|(&x, &y)| from.are_tied(x, y))
            })
    }
}

fn sorted(points: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut points: Vec<_> = points.collect();
    points.sort_unstable();
    points
}
