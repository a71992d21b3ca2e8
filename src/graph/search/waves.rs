//! Distances from many nearby sources at once, by label correcting, cell by cell.
//!
//! The waves from sources that lie near each other travel together, so one scan of a node serves
//! them all. In a geometric graph, a shortest path first nears the sources' centre and then leaves
//! it. So a *front* moves inward over the [cells](CellMap), and then outward. In each *round* it
//! advances a little, and every cell behind it in which a label has fallen is relaxed until it is
//! quiet. Corrections then catch up with the front before they have spoilt much.
//!
//! The order affects only the speed: the labels always end at the sums that Dijkstra's algorithm
//! would reach in the same precision.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::{replace, take};

use super::labels::{BatchSearch, Lengths};
use super::{Search, WHAT};
use crate::Result;
use crate::graph::cell_map::CellMap;
use crate::kernels::Level;
use crate::kernels::relax::{Arcs, FLAG_GROUP, Label, Line, push};
use crate::runtime::{Context, memory};

/// How many of the sources stand for them all in placing their centre. More save no scans.
const CENTRE_SOURCES: usize = 4;

/// In a round, the front passes one in this many of the cells that wait just ahead of it. A faster
/// front outruns the corrections, and behind a slower one each correction spreads on its own.
const ADVANCE_SHARE: usize = 16;

/// The search gives up after this many steps for each lane and each node or arc, where Dijkstra's
/// algorithm would have been cheaper. A step reads an arc, a group of flags or a cell.
const MAX_STEPS: usize = 4;

/// A search in single precision gives up after this many rounds. Its paths then have so many edges
/// that their rounding errors could add up to some thousandths.
const MAX_ROUNDED_ROUNDS: usize = 1 << 13;

/// The steps between two checks for cancellation, which take about a millisecond.
const STEPS_PER_CHECK: usize = 1 << 19;

/// A cell that is due to be relaxed. Cells are ordered from the inside out.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    /// The cell's remoteness, as bits, which order like it.
    remoteness: u64,
    cell: u32,
}

#[derive(Clone, Copy, Default)]
struct CellState {
    /// The sum of its squared distances to a few of the sources.
    remoteness: f64,
    is_due: bool,
    /// Whether the last search's labels have been cleared from it.
    is_current: bool,
}

/// One thread's state. It numbers the nodes as the cells do.
pub struct Waves<'a, T> {
    map: &'a CellMap,
    arcs: Arcs<'a, T>,
    lines: Vec<Line>,
    /// Marks the nodes whose labels have fallen since they were last scanned.
    flags: Vec<u8>,
    states: Vec<CellState>,
    cell_search: Search<'a>,
    steps: usize,
    rounds: usize,
}

impl<'a, T: Label> Waves<'a, T> {
    pub fn new(map: &'a CellMap, lengths: &'a Lengths<T>) -> Result<Self> {
        let graph = &map.cells.graph;
        Ok(Self {
            map,
            arcs: lengths.along(&graph.offsets, &graph.heads),
            lines: memory::filled(graph.node_count(), Line::unreached::<T>(), WHAT)?,
            flags: memory::zeroed(graph.node_count() + FLAG_GROUP, WHAT)?,
            states: memory::filled(map.cells.count(), CellState::default(), WHAT)?,
            cell_search: Search::new(&map.quotient)?,
            steps: 0,
            rounds: 0,
        })
    }

    /// Places the sources, and returns their cells.
    fn start(&mut self, sources: &[u32], context: &Context) -> Result<BinaryHeap<Due>> {
        let cells = &self.map.cells;
        self.flags.fill(0);
        self.states.fill(CellState::default());
        (self.steps, self.rounds) = (0, 0);
        for &source in sources.iter().step_by(sources.len().div_ceil(CENTRE_SOURCES)) {
            let row = self.cell_search.run(cells.of(source), context)?;
            for (state, distance) in self.states.iter_mut().zip(row) {
                state.remoteness += if distance.is_finite() { distance * distance } else { 0.0 };
            }
        }
        let mut due = BinaryHeap::new();
        for (lane, &source) in sources.iter().enumerate() {
            self.make_current(cells.of(source));
            due.extend(self.make_due(cells.of(source)));
            let node = cells.numbers[source as usize] as usize;
            self.lines[node].labels_mut()[lane] = T::zeroed();
            self.flags[node] = 1;
        }
        Ok(due)
    }

    /// Relaxes each cell at most once, from the outside in, and returns those that are still due.
    fn move_inward(&mut self, mut ahead: BinaryHeap<Due>, context: &Context) -> Result<Vec<Due>> {
        let mut behind = Vec::new();
        while let Some(front) = ahead.pop() {
            self.relax(front.cell, context, |woken| {
                if woken < front { ahead.push(woken) } else { behind.push(woken) }
            })?;
        }
        Ok(behind)
    }

    /// Moves the front outward, until no cell is due.
    fn move_outward(&mut self, due: Vec<Due>, context: &Context) -> Result<()> {
        let mut ahead: BinaryHeap<_> = due.into_iter().map(Reverse).collect();
        let (mut behind, mut front) = (Vec::new(), Due::default());
        while !(self.has_given_up() || ahead.is_empty() && behind.is_empty()) {
            self.rounds += 1;
            for _ in 0..ahead.len().div_ceil(ADVANCE_SHARE) {
                behind.extend(ahead.pop().map(|Reverse(next)| next));
            }
            behind.sort_unstable();
            front = behind.last().map_or(front, |&last| last.max(front));
            for Due { cell, .. } in take(&mut behind) {
                self.relax(cell, context, |woken| {
                    if woken > front { ahead.push(Reverse(woken)) } else { behind.push(woken) }
                })?;
            }
        }
        Ok(())
    }

    /// Scans the flagged nodes of a cell until there are none. If there were any, it passes to
    /// `wake` the neighbouring cells that were not yet due.
    fn relax(&mut self, cell: u32, context: &Context, wake: impl FnMut(Due)) -> Result<()> {
        self.states[cell as usize].is_due = false;
        let (members, first_step) = (self.map.cells.members(cell), self.steps);
        let neighbours = self.map.quotient.neighbours(cell);
        neighbours.iter().for_each(|&next| self.make_current(next));
        while !self.has_given_up() {
            let (lines, flags) = (&mut self.lines, &mut self.flags);
            let followed = push(Level::new(), self.arcs, members.clone(), lines, flags);
            if followed == 0 {
                break;
            }
            self.count(followed + members.len() / FLAG_GROUP, context)?;
        }
        if self.steps > first_step {
            neighbours.iter().filter_map(|&next| self.make_due(next)).for_each(wake);
        }
        self.count(neighbours.len(), context)
    }

    /// Adds to the steps taken, and checks for cancellation now and then.
    fn count(&mut self, steps: usize, context: &Context) -> Result<()> {
        let checks = self.steps / STEPS_PER_CHECK;
        self.steps += steps;
        if self.steps / STEPS_PER_CHECK > checks { context.check() } else { Ok(()) }
    }

    /// Clears a cell's old labels. Doing so only when a wave comes near leaves them in the cache.
    fn make_current(&mut self, cell: u32) {
        if !replace(&mut self.states[cell as usize].is_current, true) {
            self.lines[self.map.cells.members(cell)].fill(Line::unreached::<T>());
        }
    }

    /// Marks a cell as due, unless it already is.
    fn make_due(&mut self, cell: u32) -> Option<Due> {
        let CellState { remoteness, is_due, .. } = &mut self.states[cell as usize];
        (!replace(is_due, true)).then_some(Due { remoteness: remoteness.to_bits(), cell })
    }

    fn has_given_up(&self) -> bool {
        let is_rounded = size_of::<T>() == size_of::<f32>();
        self.steps > MAX_STEPS * T::LANES * (self.lines.len() + self.arcs.heads.len())
            || (is_rounded && self.rounds > MAX_ROUNDED_ROUNDS)
    }
}

impl<T: Label> BatchSearch for Waves<'_, T> {
    type Label = T;
    const MAY_GIVE_UP: bool = true;

    fn run(&mut self, sources: &[u32], context: &Context) -> Result<Option<&[Line]>> {
        let due = self.start(sources, context)?;
        let due = self.move_inward(due, context)?;
        self.move_outward(due, context)?;
        (0..self.states.len() as u32).for_each(|cell| self.make_current(cell));
        Ok((!self.has_given_up()).then_some(&self.lines))
    }
}
