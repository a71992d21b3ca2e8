//! Runs the core without the GIL, and turns its failures into Python exceptions.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::Error;
use crate::runtime::{self, Context};

thread_local! {
    /// The threads for this thread's calls that name no number.
    static WORKERS: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The settings of one call, read from a `dmw._base.run.Run`.
#[derive(Default, FromPyObject)]
pub struct Run {
    workers: Option<usize>,
    /// Called with the fraction done.
    report: Option<Py<PyAny>>,
    /// The sequence of titles by which errors refer to the call's spaces.
    titles: Option<Py<PyAny>>,
}

impl Run {
    pub fn execute<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&Context) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        let workers = self.workers.unwrap_or_else(default_workers);
        let monitor = |done: f64| {
            Python::attach(|py| {
                py.check_signals()?;
                self.report.iter().try_for_each(|report| report.call1(py, (done,)).map(drop))
            })
            .map_err(foreign)
        };
        // PyO3's own exception for a panic would escape `except Exception`.
        match py.detach(|| catch_unwind(AssertUnwindSafe(|| runtime::run(workers, &monitor, job))))
        {
            Ok(outcome) => outcome.map_err(|error| self.exception(py, error, String::new())),
            Err(_) => Err(PyRuntimeError::new_err("a bug in dmw stopped this call; see stderr")),
        }
    }

    fn exception(&self, py: Python, error: Error, prefix: String) -> PyErr {
        match (error, &self.titles) {
            (Error::Item { index, source }, Some(titles)) => {
                match titles.bind(py).get_item(index) {
                    Ok(name) => self.exception(py, *source, format!("{name}: ")),
                    Err(error) => error,
                }
            }
            (Error::Foreign(error), _) => match error.downcast::<PyErr>() {
                Ok(error) => *error,
                Err(error) => PyRuntimeError::new_err(error.to_string()),
            },
            (error @ Error::Memory { .. }, _) => PyMemoryError::new_err(format!("{prefix}{error}")),
            (error, _) => PyValueError::new_err(format!("{prefix}{error}")),
        }
    }
}

/// The outcome of work that is too quick to be worth releasing the GIL for.
pub fn raised<T>(py: Python, outcome: crate::Result<T>) -> PyResult<T> {
    outcome.map_err(|error| Run::default().exception(py, error, String::new()))
}

/// [`Run::execute`] with the default settings.
pub fn execute<T: Send>(
    py: Python,
    job: impl FnOnce(&Context) -> crate::Result<T> + Send,
) -> PyResult<T> {
    Run::default().execute(py, job)
}

#[pyfunction]
pub fn default_workers() -> usize {
    WORKERS.get().unwrap_or_else(runtime::default_workers)
}

/// Sets this thread's default, and returns the previous setting.
#[pyfunction]
pub fn set_workers(workers: Option<usize>) -> Option<usize> {
    WORKERS.replace(workers)
}

/// Carries a Python exception through the core.
pub fn foreign(error: PyErr) -> Error {
    Error::Foreign(Box::new(error))
}
