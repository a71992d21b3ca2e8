//! Threads, cancellation and progress.
//!
//! The thread that calls [`run`] is itself a worker, so small jobs never wait for a wake-up. It is
//! also the only thread that calls the monitor, which may therefore call Python.

mod buffer;
pub mod memory;
mod parallel;
mod pool;

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub use buffer::{Buffer, Scratch};
pub use parallel::{Task, lock};
pub use pool::default_workers;

use crate::{Error, Result};

/// This is short enough for Ctrl-C to feel immediate, and long enough to make the calls cheap.
const MONITOR_INTERVAL: Duration = Duration::from_millis(50);

/// Progress is counted in integers, with this many to a whole job.
const WHOLE: u64 = 1 << 60;

/// Runs `job` on up to `workers` threads. About every 50 ms `monitor` is told the fraction done,
/// and an error from it stops the job.
pub fn run<T>(
    workers: usize,
    monitor: &dyn Fn(f64) -> Result<()>,
    job: impl FnOnce(&Context) -> Result<T>,
) -> Result<T> {
    let watch = Watch { monitor, last_call: Cell::new(Instant::now()) };
    job(&Context { job: &Job::default(), watch: Some(&watch), workers, share: Cell::new(WHOLE) })
}

/// Runs `job` on up to `workers` threads with no monitor.
pub fn unwatched<T>(workers: usize, job: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    run(workers, &|_| Ok(()), job)
}

/// What all threads of one call share.
#[derive(Default)]
struct Job {
    stopped: AtomicBool,
    done: AtomicU64,
}

/// The monitor and the time of its last call. Only the calling thread has one.
struct Watch<'a> {
    monitor: &'a dyn Fn(f64) -> Result<()>,
    last_call: Cell<Instant>,
}

/// One thread's handle on a running job: the threads it may use, and a share of the progress bar.
///
/// A loop uses up all that is left of the share, so code with several phases runs the earlier ones
/// on a [`part`](Self::part). Whatever is left counts as done when the context is dropped.
pub struct Context<'a> {
    job: &'a Job,
    watch: Option<&'a Watch<'a>>,
    workers: usize,
    share: Cell<u64>,
}

impl<'a> Context<'a> {
    /// Fails once the job has been stopped. Long loops call this every few milliseconds.
    pub fn check(&self) -> Result<()> {
        if self.job.stopped.load(Relaxed) {
            return Err(Error::Stopped);
        }
        match self.watch {
            Some(watch) if watch.last_call.get().elapsed() >= MONITOR_INTERVAL => {
                let outcome = (watch.monitor)(self.job.done.load(Relaxed) as f64 / WHOLE as f64);
                watch.last_call.set(Instant::now());
                outcome
            }
            _ => Ok(()),
        }
    }

    /// [`check`](Self::check) for tight loops. It checks only at every 4,096th `step`, because a
    /// check reads the clock.
    #[inline]
    pub fn check_at(&self, step: usize) -> Result<()> {
        self.check_every(4096, step)
    }

    /// Checks once in `period` steps, for loops whose steps are too slow for `check_at`.
    #[inline]
    pub fn check_every(&self, period: usize, step: usize) -> Result<()> {
        if step % period == period - 1 { self.check() } else { Ok(()) }
    }

    /// How many threads a loop may use.
    pub fn workers(&self) -> usize {
        self.workers
    }

    /// Splits off `fraction` of the remaining share for one phase.
    pub fn part(&self, fraction: f64) -> Context<'a> {
        let share = ((self.share.get() as f64 * fraction) as u64).min(self.share.get());
        self.share.set(self.share.get() - share);
        self.child(self.workers, share)
    }

    fn child(&self, workers: usize, share: u64) -> Context<'a> {
        Context { job: self.job, watch: self.watch, workers, share: Cell::new(share) }
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        self.job.done.fetch_add(self.share.get(), Relaxed);
    }
}

/// The value in `cell`, computed now if it is missing.
///
/// If several threads find it missing, each computes it. Waiting for another thread instead would
/// ignore Ctrl-C, and would never end in a forked child.
pub fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::thread;

    use super::*;

    #[test]
    fn the_monitor_sees_rising_progress_on_the_calling_thread() {
        let (caller, seen) = (thread::current().id(), RefCell::new(Vec::new()));
        let monitor = |done| {
            assert_eq!(thread::current().id(), caller);
            seen.borrow_mut().push(done);
            Ok(())
        };
        let nap = |_, _: &Context| {
            thread::sleep(Duration::from_millis(5));
            Ok(())
        };
        run(3, &monitor, |context| context.for_each(1e9, 0..150, nap)).unwrap();
        let seen = seen.into_inner();
        assert!(seen.len() >= 2 && seen.is_sorted() && seen[seen.len() - 1] <= 1.0, "{seen:?}");
    }

    #[test]
    fn a_monitor_error_stops_endless_workers_and_is_the_one_reported() {
        let monitor = |_| Err(Error::Invalid("enough".into()));
        let spin = |_, context: &Context| loop {
            context.check()?;
        };
        let outcome = run(4, &monitor, |context| context.for_each(1e9, 0..4, spin));
        assert_eq!(outcome.unwrap_err().to_string(), "enough");
    }

    #[test]
    fn pinned_tasks_stay_on_the_calling_thread() {
        let caller = thread::current().id();
        let tasks = (0..40).map(|item| Task { item, work: 1e8, pinned: item % 2 == 0 }).collect();
        let outcome = unwatched(4, |context| {
            context.schedule(tasks, |item, _| {
                thread::sleep(Duration::from_millis(1));
                Ok((item, thread::current().id()))
            })
        });
        for (index, (item, thread)) in outcome.unwrap().into_iter().enumerate() {
            assert_eq!(item, index);
            assert!(item % 2 == 1 || thread == caller);
        }
    }
}
