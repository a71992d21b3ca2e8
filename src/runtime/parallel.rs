//! Parallel loops. Each takes `work`, a rough total in nanoseconds, which decides how many threads
//! it uses. A loop with little work stays on the calling thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::{Context, MONITOR_INTERVAL, pool};
use crate::{Error, Result};

/// The least work that pays for waking a thread.
const WORK_PER_THREAD: f64 = 50e3;

/// How long the calling thread waits for its helpers before it goes to sleep. They often finish
/// at about the same time as it does, and then it need not be woken.
const SPIN: Duration = Duration::from_micros(200);

/// A task with more than this many fair shares of the remaining work runs alone, on every thread.
/// On one thread, it would keep running long after the others had run out of work.
const MAX_FAIR_SHARES: f64 = 1.5;

/// An item for [`Context::schedule`].
pub struct Task<T> {
    /// What to work on.
    pub item: T,
    /// Its rough cost in nanoseconds.
    pub work: f64,
    /// Whether it must run on the calling thread.
    pub pinned: bool,
}

impl Context<'_> {
    /// Calls `body` on every item.
    pub fn for_each<T>(
        &self,
        work: f64,
        items: impl ExactSizeIterator<Item = T> + Send,
        body: impl Fn(T, &Context) -> Result<()> + Sync,
    ) -> Result<()> {
        self.for_each_with(work, items, || Ok(()), |(), item, context| body(item, context))
    }

    /// The results of `body` on every item, in the items' order.
    pub fn map<T, U: Send>(
        &self,
        work: f64,
        items: impl ExactSizeIterator<Item = T> + Send,
        body: impl Fn(T, &Context) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let mut results: Vec<_> = (0..items.len()).map(|_| None).collect();
        self.for_each(work, items.zip(&mut results), |(item, result), context| {
            *result = Some(body(item, context)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Calls `body` on every item, with a scratch value that each thread makes once.
    pub fn for_each_with<T, S>(
        &self,
        work: f64,
        items: impl ExactSizeIterator<Item = T> + Send,
        scratch: impl Fn() -> Result<S> + Sync,
        body: impl Fn(&mut S, T, &Context) -> Result<()> + Sync,
    ) -> Result<()> {
        let share = self.share.take() / items.len().max(1) as u64;
        let threads = self.workers.min(items.len()).min((work / WORK_PER_THREAD) as usize);
        let queue = Mutex::new(items);
        let next = || lock(&queue).next();
        let drain = |context: &Context| {
            let mut own_scratch = None;
            while let Some(item) = next() {
                context.check()?;
                let own_scratch = match &mut own_scratch {
                    Some(made) => made,
                    empty => empty.insert(scratch()?),
                };
                body(own_scratch, item, &context.child(context.workers, share))?;
            }
            Ok(())
        };
        if threads <= 1 { drain(self) } else { self.on_threads(threads, &drain) }
    }

    /// [`map`](Self::map) for items of very different sizes. One that would outlast a thread's
    /// fair share runs alone, with every thread; the rest run side by side, largest first.
    pub fn schedule<T: Send, U: Send>(
        &self,
        tasks: Vec<Task<T>>,
        body: impl Fn(T, &Context) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let mut left: f64 = tasks.iter().map(|task| task.work).sum();
        let mut results: Vec<_> = tasks.iter().map(|_| None).collect();
        let mut tasks: Vec<_> = tasks.into_iter().zip(&mut results).collect();
        tasks.sort_by(|(a, _), (b, _)| b.pinned.cmp(&a.pinned).then(b.work.total_cmp(&a.work)));
        let mut tasks = tasks.into_iter().peekable();
        let too_long = |work: f64, left: f64| work * self.workers as f64 > MAX_FAIR_SHARES * left;
        while let Some((task, result)) =
            tasks.next_if(|(task, _)| task.pinned || too_long(task.work, left))
        {
            self.check()?;
            *result = Some(body(task.item, &self.part(task.work / left))?);
            left -= task.work;
        }
        self.for_each(left, tasks, |(task, result), context| {
            *result = Some(body(task.item, context)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Runs `drain` here and on `threads - 1` helpers. The first failure stops them all.
    fn on_threads(
        &self,
        threads: usize,
        drain: &(dyn Fn(&Context) -> Result<()> + Sync),
    ) -> Result<()> {
        let (job, failure) = (self.job, Mutex::new(None));
        let record = |outcome: Result<()>| {
            if let Err(error) = outcome {
                lock(&failure).get_or_insert(error);
                job.stopped.store(true, Relaxed);
            }
        };
        let pool = pool::with_at_least(threads - 1)?;
        let (busy, caller) = (AtomicUsize::new(threads - 1), thread::current());
        pool.in_place_scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| {
                    let _guard = HelperGuard { busy: &busy, caller: &caller };
                    record(drain(&Context { job, watch: None, workers: 1, share: 0.into() }));
                });
            }
            record(drain(&self.child(1, 0)));
            let idle_since = Instant::now();
            while busy.load(Relaxed) > 0 {
                if idle_since.elapsed() < SPIN {
                    thread::yield_now();
                } else {
                    thread::park_timeout(MONITOR_INTERVAL);
                    record(self.check());
                }
            }
        });
        let failure: Option<Error> = lock(&failure).take();
        failure.map_or(Ok(()), Err)
    }
}

/// Tells the calling thread that a helper has finished, even if it panicked.
struct HelperGuard<'a> {
    busy: &'a AtomicUsize,
    caller: &'a Thread,
}

impl Drop for HelperGuard<'_> {
    fn drop(&mut self) {
        self.busy.fetch_sub(1, Relaxed);
        self.caller.unpark();
    }
}

/// Locks a mutex shared by one loop. Poisoning is ignored, because the loop rethrows any panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
