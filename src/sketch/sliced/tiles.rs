//! Projects samples on tiles of directions and sorts the results.
//!
//! Memory is one tile of rows for each active tile of directions, however many directions there
//! are. With stored samples each thread works through tiles of its own. A streamed sample is drawn
//! again for each pass, so there all threads share one pass over as many tiles as the budget holds.

use std::sync::Mutex;

use bytemuck::Zeroable;

use crate::Result;
use crate::kernels::points::pair_count;
use crate::kernels::project::project;
use crate::kernels::sort::{sort, tile_len};
use crate::kernels::{BATCH, LANES, Level, Row};
use crate::runtime::{Context, lock, memory};
use crate::sample::{Sample, batches_per_job, check_range};

/// The bytes of rows that one pass over streamed samples may fill.
const PASS_BUDGET: usize = 128 << 20;

/// One tile of directions, to be applied to a sample of each of `SIDES` spaces.
pub struct Job<'a, T, const SIDES: usize> {
    pub samples: [&'a Sample<'a>; SIDES],
    pub order: usize,
    pub directions: &'a [[f32; LANES]],
    /// How far to sort; see [`sort`].
    pub grain: usize,
    /// Where the result goes.
    pub output: T,
}

/// The rough cost in nanoseconds of projecting and sorting one tile: about 8 to sort a row, and 0.2
/// for each multiply-add.
pub fn work(count: usize, order: usize) -> f64 {
    count as f64 * (8.0 + 0.2 * pair_count(order) as f64)
}

/// Calls `reduce` with each job's output and its sorted tiles. Jobs of one order stand together.
pub fn run<T: Send, const SIDES: usize>(
    jobs: Vec<Job<T, SIDES>>,
    context: &Context,
    reduce: impl Fn(T, [&mut [Row]; SIDES]) + Sync,
) -> Result<()> {
    let (mut passes, mut parallel_work, mut is_streamed) =
        (Vec::<Vec<Job<T, SIDES>>>::new(), 0.0, false);
    for job in jobs {
        let count = job.samples[0].count();
        parallel_work += SIDES as f64 * work(count, job.order);
        is_streamed |= job.samples.iter().any(|sample| sample.is_streamed());
        let room = if is_streamed { PASS_BUDGET / (SIDES * count * size_of::<Row>()) } else { 1 };
        match passes.last_mut() {
            Some(pass) if pass.len() < room && pass[0].order == job.order => pass.push(job),
            _ => passes.push(vec![job]),
        }
    }
    let work = if is_streamed { 0.0 } else { parallel_work };
    context.for_each_with(
        work,
        passes.into_iter(),
        || Ok(Vec::new()),
        |rows, pass, context| run_pass(pass, rows, context, &reduce),
    )
}

fn run_pass<T: Send, const SIDES: usize>(
    jobs: Vec<Job<T, SIDES>>,
    rows: &mut Vec<Row>,
    context: &Context,
    reduce: &(impl Fn(T, [&mut [Row]; SIDES]) + Sync),
) -> Result<()> {
    let Job { samples, order, grain, .. } = jobs[0];
    let (count, len) = (samples[0].count(), tile_len(samples[0].count()));
    let needed = jobs.len() * SIDES * len;
    if rows.len() < needed {
        // The old rows go first, so that both never exist at once.
        *rows = Vec::new();
        *rows = memory::reserved(needed, "the projected values")?;
        while rows.len() < needed {
            context.check()?;
            rows.resize(needed.min(rows.len() + (1 << 20)), Row::zeroed());
        }
    }
    let rows = &mut rows[..needed];

    let directions: Vec<_> = jobs.iter().map(|job| job.directions).collect();
    for (side, sample) in samples.into_iter().enumerate() {
        let tiles = rows.chunks_mut(len).skip(side).step_by(SIDES);
        fill(sample, order, &directions, tiles, &context.part(0.3))?;
    }
    let sorting = (jobs.len() * SIDES) as f64 * work(count, 2);
    context.for_each(sorting, rows.chunks_mut(len), |tile, context| {
        sort(Level::new(), tile, count, grain, &|| context.check())
    })?;
    context.for_each(
        sorting / 8.0,
        jobs.into_iter().zip(rows.chunks_mut(SIDES * len)),
        |(job, mut rows), _| {
            let tiles = std::array::from_fn(|_| {
                &mut rows.split_off_mut(..len).unwrap_or_default()[..count]
            });
            reduce(job.output, tiles);
            Ok(())
        },
    )
}

/// Projects a sample on several tiles of directions, reading it once.
fn fill<'a>(
    sample: &Sample,
    order: usize,
    directions: &[&[[f32; LANES]]],
    tiles: impl Iterator<Item = &'a mut [Row]>,
    context: &Context,
) -> Result<()> {
    // A stored sample needs no scratch, so it is read in longer spans.
    let span = batches_per_job(order) * if sample.is_streamed() { 1 } else { 64 };
    let batches = sample.count().div_ceil(BATCH);
    let mut tiles: Vec<_> = tiles.map(|tile| tile.chunks_mut(span * BATCH)).collect();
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
                project(Level::new(), reading.columns, reading.stride, directions, part);
            }
            let mut largest = lock(&largest);
            *largest = largest.max(reading.largest);
            Ok(())
        },
    )?;
    check_range(*lock(&largest))
}
