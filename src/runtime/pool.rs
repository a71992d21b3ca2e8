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
    static POOL: RefCell<Option<Owned>> = const { RefCell::new(None) };
    /// Asking reads the cgroup files, which takes longer than a small job.
    static CORES: usize = thread::available_parallelism().map_or(1, usize::from);
}

struct Owned {
    process: u32,
    pool: Rc<ThreadPool>,
}

impl Drop for Owned {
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
    let outermost = setting.split(',').next().and_then(|count| count.trim().parse().ok());
    CORES.with(|&cores| outermost.filter(|&count| count > 0).map_or(cores, |cap| cores.min(cap)))
}

/// This thread's pool, rebuilt if it is too small or came from a parent process.
pub(super) fn with_at_least(threads: usize) -> Result<Rc<ThreadPool>> {
    POOL.with_borrow_mut(|slot| match slot {
        Some(Owned { process, pool })
            if *process == process::id() && pool.current_num_threads() >= threads =>
        {
            Ok(Rc::clone(pool))
        }
        _ => {
            let builder = ThreadPoolBuilder::new().num_threads(threads);
            let pool =
                builder.thread_name(|index| format!("dmw-{index}")).build().map_err(|error| {
                    Error::Invalid(format!(
                        "cannot start {threads} threads ({error}); lower workers"
                    ))
                })?;
            Ok(Rc::clone(&slot.insert(Owned { process: process::id(), pool: pool.into() }).pool))
        }
    })
}
