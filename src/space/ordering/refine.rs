//! Ranks the points by individualisation and refinement.
//!
//! Points sit in an ordered list of *cells*. Each cell in turn serves as a *splitter*: the other
//! cells are split by their members' distances to it. When nothing splits any more, one tied point
//! is singled out and refinement goes on. If those tied points were equivalent, as they nearly
//! always are, the ranking is the same for every listing of the space, up to an isometry;
//! [`certify`](super::certify) checks that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;
use std::ops::Range;

use super::Order;
use super::certify::{self, Choice};
use crate::Result;
use crate::kernels::points::Query;
use crate::law::range;
use crate::random::Key;
use crate::runtime::Context;
use crate::space::{Lookup, Measure, View, pair_cost};

/// Keys are about 1 in size, and are tied when closer than this: above `f32` rounding of the input.
const TOLERANCE: f64 = 1e-6;

/// The work, in nanoseconds, allowed before and again after refinement is cut short.
const BUDGET: f64 = 6e7;

/// The distances a point that refinement may always read, however dear they are.
const READS_PER_POINT: f64 = 32.0;

/// Shifts distances away from the pole of 1/x. It is irrational-looking, so that sums over whole
/// numbers of hops seldom coincide.
const SHIFT: f64 = 0.618;

/// Dense keys are cut at gaps of their mean spacing over this. It is no whole number, so that
/// evenly spaced keys never fall right on the threshold.
const SPACING_DIVISOR: f64 = 4.1;

#[derive(Clone)]
pub(super) struct Partition<'a> {
    pub lookup: &'a dyn Lookup,
    measure: &'a Measure,
    colours: &'a [u64],
    /// The cells, one after another. A cell is known by where it starts.
    pub points: Vec<u32>,
    sizes: Vec<u32>,
    /// The cells of several points, and their members gathered in one list.
    open: Vec<usize>,
    active: Vec<u32>,
    /// The cells that have yet to serve as splitters, by size and start. Some entries are stale.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    is_queued: Vec<bool>,
    /// One over the size of a typical distance.
    inverse_scale: f64,
    /// The distances read so far.
    pub reads: f64,
}

/// The support, by rank. `spreads` are the points' mean squared distances. Any `colours` are hashes
/// of what else tells them apart.
pub(super) fn rank(
    view: &View,
    lookup: &dyn Lookup,
    spreads: &[f64],
    colours: &[u64],
    context: &Context,
) -> Result<Order> {
    let measure = view.measure();
    let mut partition = Partition::new(lookup, measure, colours, measure.support()?);
    let masses =
        || partition.points.iter().map(|&point| (measure.mass(point), spreads[point as usize]));
    let mean_spread = masses().map(|(mass, spread)| mass * spread).sum::<f64>()
        / masses().map(|(mass, _)| mass).sum::<f64>();
    let inverse_scale = mean_spread.max(f64::MIN_POSITIVE).sqrt().recip();
    partition.inverse_scale = inverse_scale;

    let mut keys = Vec::new();
    keys.extend(
        partition.active.iter().map(|&point| -spreads[point as usize] * inverse_scale.powi(2)),
    );
    partition.split(&keys, TOLERANCE);
    keys.clear();
    keys.extend(partition.active.iter().map(|&point| measure.mass(point)));
    partition.split(&keys, TOLERANCE);
    if !colours.is_empty() {
        keys.clear();
        keys.extend(partition.active.iter().map(|&point| colours[point as usize] as f64));
        partition.split(&keys, 0.0);
    }

    // Among equivalent points any choice is right. Among others the listing must not decide.
    let tie_break = || Ok(view.space().fingerprint(context)?.named("ties"));
    let (mut choices, mut is_provable) = (Vec::new(), true);
    loop {
        if !partition.refine(context)? {
            partition.shuffle_open_cells(tie_break()?);
            return Ok(Order { points: partition.points, is_invariant: false });
        }
        if partition.open.is_empty() {
            break;
        }
        let (key, cell) = (tie_break()?, partition.first_open_cell());
        let point = cell.iter().copied().min_by_key(|&point| key.with(point.into()).0).unwrap_or(0);
        is_provable &= certify::is_affordable(choices.len() + 1, partition.points.len());
        if is_provable {
            choices.push(Choice { partition: partition.clone(), point });
        }
        partition.single_out(point);
    }
    let is_whole = partition.points.len() == lookup.point_count();
    let graph = view.space().geometry().graph().filter(|graph| is_whole && !graph.is_weighted());
    let is_invariant = is_provable
        && (choices.is_empty() || certify::are_symmetries(&choices, &partition, graph, context)?);
    Ok(Order { points: partition.points, is_invariant })
}

impl<'a> Partition<'a> {
    fn new(
        lookup: &'a dyn Lookup,
        measure: &'a Measure,
        colours: &'a [u64],
        points: Vec<u32>,
    ) -> Self {
        let len = points.len();
        let mut partition = Self {
            lookup,
            measure,
            colours,
            points,
            sizes: vec![0; len],
            open: Vec::new(),
            active: Vec::new(),
            queue: BinaryHeap::new(),
            is_queued: vec![false; len],
            inverse_scale: 1.0,
            reads: 0.0,
        };
        partition.add_cell(0, len, true);
        partition.gather_active();
        partition
    }

    /// Splits cells until no splitter is left. Says whether the budget allowed that.
    pub fn refine(&mut self, context: &Context) -> Result<bool> {
        let allowance =
            BUDGET / pair_cost(self.lookup) + READS_PER_POINT * self.points.len() as f64;
        let (mut keys, mut distances) = (Vec::new(), Vec::new());
        while !self.open.is_empty() {
            context.check()?;
            if self.reads > 2.0 * allowance {
                return Ok(false);
            }
            // Once the allowance is spent, only single points are worth the price of a splitter.
            let affordable =
                ((allowance - self.reads) / self.active.len() as f64).max(1.0) as usize;
            let Some(splitter) = self.next_splitter(affordable) else { break };
            keys.clear();
            keys.resize(self.active.len(), 0.0);
            distances.resize(keys.len(), 0.0);
            for &source in &self.points[splitter.clone()] {
                self.lookup.answer(Query::From(source, &self.active), &mut distances);
                for (key, distance) in keys.iter_mut().zip(&distances) {
                    // Any curved function will do: its sum tells different sets of distances apart.
                    *key += (distance * self.inverse_scale + SHIFT).recip();
                }
            }
            self.reads += (splitter.len() * keys.len()) as f64;
            self.split(&keys, TOLERANCE * (splitter.len() as f64).sqrt());
        }
        Ok(true)
    }

    /// Whether two distances are equal, up to rounding.
    pub fn are_tied(&self, a: f64, b: f64) -> bool {
        (a - b).abs() * self.inverse_scale <= TOLERANCE
    }

    /// Where each cell of several points lies.
    pub fn open_cells(&self) -> impl Iterator<Item = Range<usize>> {
        self.open.iter().map(|&start| self.cell(start))
    }

    pub fn first_open_cell(&self) -> &[u32] {
        &self.points[self.cell(self.open[0])]
    }

    fn cell(&self, start: usize) -> Range<usize> {
        start..start + self.sizes[start] as usize
    }

    /// Records a new cell. One of twins is closed at once, and acts through its first point.
    fn add_cell(&mut self, start: usize, mut size: usize, as_splitter: bool) {
        let (first, others) = (self.points[start], &self.points[start + 1..start + size]);
        let is_twin = |&other: &u32| {
            (self.measure.mass(first) - self.measure.mass(other)).abs() <= TOLERANCE
                && self.colours.get(first as usize) == self.colours.get(other as usize)
                && self.lookup.are_twins(first, other)
        };
        if others.iter().all(is_twin) {
            size = 1;
        } else {
            self.open.push(start);
        }
        self.sizes[start] = size as u32;
        self.is_queued[start] = as_splitter;
        if as_splitter {
            self.queue.push(Reverse((size as u32, start)));
        }
    }

    fn gather_active(&mut self) {
        self.active.clear();
        for &start in &self.open {
            self.active.extend_from_slice(&self.points[start..][..self.sizes[start] as usize]);
        }
    }

    /// The smallest cell that has not served yet, among those of at most `limit` points.
    fn next_splitter(&mut self, limit: usize) -> Option<Range<usize>> {
        while let Some(Reverse((size, start))) = self.queue.pop() {
            let is_current = self.sizes[start] == size && take(&mut self.is_queued[start]);
            if is_current && size as usize <= limit {
                return Some(self.cell(start));
            }
        }
        None
    }

    /// Splits every open cell by `keys`, one for each active point.
    fn split(&mut self, mut keys: &[f64], tolerance: f64) {
        let (mut has_changed, mut members) = (false, Vec::new());
        for start in take(&mut self.open) {
            let cell = self.cell(start);
            let keys = keys.split_off(..cell.len()).unwrap_or_default();
            let (low, high) = range(keys);
            if high - low <= tolerance {
                self.open.push(start);
                continue;
            }
            has_changed = true;
            members.clear();
            members.extend(keys.iter().copied().zip(self.points[cell.clone()].iter().copied()));
            members.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            self.points[cell].iter_mut().zip(&members).for_each(|(slot, member)| *slot = member.1);

            // Keys can be so dense that no gap reaches the tolerance, and must be cut all the same.
            let gap = tolerance.min((high - low) / (SPACING_DIVISOR * members.len() as f64));
            let sizes = members.chunk_by(|a, b| b.0 - a.0 <= gap).map(<[_]>::len);
            // If the whole has served, its largest part can tell nothing that the others cannot.
            let mut spared = if self.is_queued[start] { None } else { sizes.clone().max() };
            let mut next = start;
            for size in sizes {
                let is_spared = spared.take_if(|largest| *largest == size && size > 1).is_some();
                self.add_cell(next, size, !is_spared);
                next += size;
            }
        }
        if has_changed {
            self.gather_active();
        }
    }

    /// Splits one point off its cell.
    pub fn single_out(&mut self, chosen: u32) {
        let keys: Vec<_> = self.active.iter().map(|&point| f64::from(point != chosen)).collect();
        self.split(&keys, TOLERANCE);
    }

    fn shuffle_open_cells(&mut self, tie_break: Key) {
        for &start in &self.open {
            let cell = self.cell(start);
            self.points[cell].sort_by_cached_key(|&point| tie_break.with(point.into()).0);
        }
    }
}
