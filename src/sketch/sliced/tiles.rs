//! Projects samples on tiles of directions.
//!
//! Memory is one tile of values for each active tile of directions, however many directions there
//! are. With stored samples each thread works through tiles of its own. A streamed sample is drawn
//! again for each pass, so there all threads share one pass over as many tiles as the budget holds.

use std::sync::Mutex;

use crate::Result;
use crate::kernels::BATCH;
use crate::kernels::points::pair_count;
use crate::kernels::project::project;
use crate::kernels::tile::Shape;
use crate::runtime::{Context, Scratch, lock};
use crate::sample::{Sample, batches_per_job, check_range};

/// The bytes of values that one pass over streamed samples may fill.
const PASS_BUDGET: usize = 128 << 20;

/// One tile of directions, to be applied to a sample of each of `SIDES` spaces.
pub struct Job<'a, T, const SIDES: usize> {
    pub samples: [&'a Sample<'a>; SIDES],
    pub order: usize,
    pub directions: &'a [f32],
    /// The shape of the projected values.
    pub shape: Shape,
    /// Where the result goes.
    pub output: T,
}

impl<T, const SIDES: usize> Job<'_, T, SIDES> {
    /// The memory that its projected values take.
    fn bytes(&self) -> usize {
        SIDES * self.shape.size() * size_of::<f32>()
    }
}

/// The rough cost in nanoseconds of projecting and sorting one tile: about 6 to sort a row, and
/// 0.15 for each multiply-add.
pub fn work(count: usize, order: usize) -> f64 {
    count as f64 * (6.0 + 0.15 * pair_count(order) as f64)
}

/// Calls `reduce` with each job and its projected values. Jobs of one order stand together.
pub fn run<'a, T: Send, const SIDES: usize>(
    jobs: Vec<Job<'a, T, SIDES>>,
    context: &Context,
    reduce: impl Fn(Job<'a, T, SIDES>, [&mut [f32]; SIDES], &Context) -> Result<()> + Sync,
) -> Result<()> {
    let is_streamed = jobs.iter().flat_map(|job| job.samples).any(Sample::is_streamed);
    let of_job = |job: &Job<T, SIDES>| SIDES as f64 * work(job.samples[0].count(), job.order);
    // Threads that are no more than the sides lose little by sharing a job, and save its memory.
    let is_large = |job: &Job<T, SIDES>| context.workers() * job.bytes() > PASS_BUDGET;
    let is_shared = is_streamed || (context.workers() <= SIDES && jobs.iter().any(is_large));
    let work = if is_shared { 0.0 } else { jobs.iter().map(of_job).sum() };
    let mut passes = Vec::<Vec<Job<T, SIDES>>>::new();
    for job in jobs {
        let room = if is_streamed { PASS_BUDGET / job.bytes() } else { 1 };
        match passes.last_mut() {
            Some(pass) if pass.len() < room && pass[0].order == job.order => pass.push(job),
            _ => passes.push(vec![job]),
        }
    }
    let scratch = || Ok(Scratch::default());
    context.for_each_with(work, passes.into_iter(), scratch, |scratch, pass, context| {
        run_pass(pass, scratch, context, &reduce)
    })
}

fn run_pass<'a, T: Send, const SIDES: usize>(
    jobs: Vec<Job<'a, T, SIDES>>,
    scratch: &mut Scratch,
    context: &Context,
    reduce: &(impl Fn(Job<'a, T, SIDES>, [&mut [f32]; SIDES], &Context) -> Result<()> + Sync),
) -> Result<()> {
    let Job { samples, order, shape, .. } = jobs[0];
    let size = shape.size();
    let values = scratch.take(jobs.len() * SIDES * size, "the projected values")?;
    let directions: Vec<_> = jobs.iter().map(|job| job.directions).collect();
    for (side, sample) in samples.into_iter().enumerate() {
        let tiles = values.chunks_mut(size).skip(side).step_by(SIDES);
        fill(sample, order, shape, &directions, tiles, &context.part(0.3))?;
    }
    let sorting = (jobs.len() * SIDES) as f64 * work(samples[0].count(), 2);
    let jobs = jobs.into_iter().zip(values.chunks_mut(SIDES * size));
    context.for_each(sorting, jobs, |(job, mut values), context| {
        let tiles = std::array::from_fn(|_| values.split_off_mut(..size).unwrap_or_default());
        reduce(job, tiles, context)
    })
}

/// Projects a sample on several tiles of directions, reading it once.
fn fill<'a>(
    sample: &Sample,
    order: usize,
    shape: Shape,
    directions: &[&[f32]],
    tiles: impl Iterator<Item = &'a mut [f32]>,
    context: &Context,
) -> Result<()> {
    // A stored sample needs no scratch, so it is read in longer spans.
    let span = batches_per_job(order) * if sample.is_streamed() { 1 } else { 64 };
    let batches = sample.count().div_ceil(BATCH);
    let mut tiles: Vec<_> =
        tiles.map(|tile| tile.chunks_mut(span * BATCH * shape.lists())).collect();
    let spans = (0..batches)
        .step_by(span)
        .map(|first| (first, tiles.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>()));
    // A streamed distance takes about 2 ns to find again, and a stored one 0.2 to project.
    let work =
        (sample.count() * pair_count(order)) as f64 * if sample.is_streamed() { 2.0 } else { 0.2 };
    let largest = Mutex::new(0.0_f64);
    context.for_each_with(
        work,
        spans,
        || Ok(Vec::new()),
        |scratch, (first, parts), _| {
            let reading = sample.read(first..batches.min(first + span), order, scratch);
            for (part, directions) in parts.into_iter().zip(directions) {
                project(shape, reading.batches, directions, part);
            }
            let mut largest = lock(&largest);
            *largest = largest.max(reading.largest);
            Ok(())
        },
    )?;
    check_range(*lock(&largest))
}
