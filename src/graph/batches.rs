//! Shares out the sources of a query among threads, in batches, and reports their rows.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::search::{BatchSearch, Transposer, WHAT};
use super::{Graph, RowVisitor, Search, select_columns};
use crate::Result;
use crate::kernels::relax::Label;
use crate::runtime::{Context, lock, memory};

/// A search that may give up is tried on this many batches first. The number is fixed, so that
/// which rows it finds, and so their rounding, does not depend on the threads.
const TRIAL_BATCHES: usize = 2;

/// A request for the distances from some sources.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub graph: &'a Graph,
    pub sources: &'a [u32],
    /// `None` stands for every node.
    pub targets: Option<&'a [u32]>,
    /// Whether lengths may be added up in single precision.
    pub may_round: bool,
    pub visit: RowVisitor<'a>,
}

/// How a [`BatchSearch`] is fed and read.
pub struct Batching<'a> {
    /// The positions of the sources, batch after batch.
    pub order: Vec<usize>,
    /// The sources in a batch.
    pub width: usize,
    /// The search's number for each node, unless it keeps the graph's.
    pub numbers: Option<&'a [u32]>,
    /// The length that a label of 1 stands for.
    pub unit: f64,
}

impl<'a> Batching<'a> {
    /// Full batches of the sources as they are listed.
    pub fn as_listed<T: Label>(query: Query, numbers: Option<&'a [u32]>, unit: f64) -> Self {
        Self { order: (0..query.sources.len()).collect(), width: T::LANES, numbers, unit }
    }
}

impl Query<'_> {
    /// Answers for the sources at some positions, with a search from each.
    pub fn one_by_one(
        self,
        positions: impl ExactSizeIterator<Item = usize> + Send,
        context: &Context,
    ) -> Result<()> {
        let (work, search) = (self.work(positions.len()), || Search::new(self.graph));
        context.for_each_with(work, positions, search, |search, position, context| {
            let row = search.run(self.sources[position], context)?;
            match self.targets {
                Some(targets) => select_columns(targets, self.visit)(position, row),
                None => (self.visit)(position, row),
            }
            Ok(())
        })
    }

    /// Answers with a search that each thread makes by `new_search`, or one by one if it gives up.
    pub fn in_batches<S: BatchSearch>(
        self,
        Batching { order, width, numbers, unit }: Batching,
        context: &Context,
        new_search: impl Fn() -> Result<S> + Sync,
    ) -> Result<()> {
        let number = |node: u32| numbers.map_or(node, |numbers| numbers[node as usize]);
        let targets = match self.targets {
            Some(targets) => memory::collected(targets.iter().copied().map(number), WHAT)?,
            None => memory::collected(self.graph.nodes().map(number), WHAT)?,
        };
        let (spare, has_given_up) = (Mutex::new(Vec::new()), AtomicBool::new(false));
        let answer = |batch: &[usize], context: &Context| {
            let kept = lock(&spare).pop();
            let (mut search, mut transposer) = match kept {
                Some(kept) => kept,
                None => (new_search()?, Transposer::new(&targets)?),
            };
            let sources: Vec<_> = batch.iter().map(|&position| self.sources[position]).collect();
            let Some(lines) = search.run(&sources, context)? else {
                has_given_up.store(true, Relaxed);
                return self.one_by_one(batch.iter().copied(), context);
            };
            transposer.read(lines);
            for (lane, &position) in batch.iter().enumerate() {
                context.check_every(8, lane)?;
                (self.visit)(position, transposer.row::<S::Label>(lane, unit));
            }
            lock(&spare).push((search, transposer));
            Ok(())
        };

        let tried = if S::MAY_GIVE_UP { order.len().min(TRIAL_BATCHES * width) } else { 0 };
        let (trial, rest) = order.split_at(tried);
        let share = tried as f64 / order.len() as f64;
        context.part(share).for_each(self.work(tried), trial.chunks(width), answer)?;
        if has_given_up.load(Relaxed) {
            return self.one_by_one(rest.iter().copied(), context);
        }
        context.for_each(self.work(rest.len()), rest.chunks(width), answer)
    }

    fn work(self, sources: usize) -> f64 {
        sources as f64 * Search::cost(self.graph, self.graph.node_count(), self.graph.arc_count())
    }
}
