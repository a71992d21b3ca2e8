//! The helper threads.
//!
//! Each calling thread owns its pool. Calls from several threads then never queue behind one
//! another, and there is no global lock that a `fork` could leave held.

use std::cell::RefCell;
use std::rc::Rc;
use std::{env, mem, process, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

thread_local! {
    static POOL: RefCell<Option<ProcessPool>> = const { RefCell::new(None) };
    /// This is cached because counting cores reads the cgroup files, which outlasts a small job.
    static CORES: usize = thread::available_parallelism().map_or(1, usize::from);
}

/// A pool, and the process that started its threads.
struct ProcessPool {
    process: u32,
    pool: Rc<ThreadPool>,
}

impl Drop for ProcessPool {
    fn drop(&mut self) {
        // A forked child has the pool's memory but none of its threads, and must not signal them.
        if self.process != process::id() {
            mem::forget(Rc::clone(&self.pool));
        }
    }
}

/// The available cores, capped by `OMP_NUM_THREADS`, which joblib and Dask set in their workers.
pub fn default_workers() -> usize {
    let setting = env::var("OMP_NUM_THREADS").unwrap_or_default();
    // OpenMP allows a list, with one count for each level of nesting.
    let outermost = setting.split(',').next().and_then(|count| count.trim().parse().ok());
    CORES.with(|&cores| outermost.filter(|&count| count > 0).map_or(cores, |cap| cores.min(cap)))
}

/// This thread's pool, rebuilt if it is too small or came from a parent process.
pub(super) fn with_at_least(threads: usize) -> Result<Rc<ThreadPool>> {
    POOL.with_borrow_mut(|slot| {
        if let Some(ProcessPool { process, pool }) = slot
            && *process == process::id()
            && pool.current_num_threads() >= threads
        {
            return Ok(Rc::clone(pool));
        }
        let builder = ThreadPoolBuilder::new().thread_name(|index| format!("dmw-{index}"));
        let pool = Rc::new(builder.num_threads(threads).build().map_err(|error| {
            Error::Invalid(format!("cannot start {threads} threads ({error}); lower workers"))
        })?);
        *slot = Some(ProcessPool { process: process::id(), pool: Rc::clone(&pool) });
        Ok(pool)
    })
}
