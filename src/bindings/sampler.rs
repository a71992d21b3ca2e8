//! Sampling, apart from any method.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::run::{Run, execute};
use super::space::{PySpace, Spaces};
use crate::sample::{BlindSpot, Normalize, Sampler};

pub type Reals<'py> = Bound<'py, PyArray1<f64>>;

/// The fields of a `dmw.methods.base.BlindSpot`.
pub fn fields(BlindSpot { missed, inflation, is_estimated }: BlindSpot) -> (f64, f64, bool) {
    (missed, inflation, is_estimated)
}

pub fn normalization(name: Option<&str>) -> PyResult<Normalize> {
    match name {
        None => Ok(Normalize::No),
        Some("diameter") => Ok(Normalize::Diameter),
        Some("mean") => Ok(Normalize::Mean),
        Some(other) => Err(PyValueError::new_err(format!("no normalisation {other:?}"))),
    }
}

#[pyclass(frozen, name = "Sampler", module = "dmw._core")]
pub struct PySampler(pub Sampler);

#[pymethods]
impl PySampler {
    #[new]
    fn new(
        orders: Vec<usize>,
        n_samples: Option<usize>,
        balanced: bool,
        normalize: Option<&str>,
        seed: u64,
    ) -> PyResult<Self> {
        Ok(Self(Sampler {
            orders,
            n_samples,
            balanced,
            normalize: normalization(normalize)?,
            seed,
        }))
    }

    fn vectors<'py>(&self, py: Python<'py>, space: &PySpace, order: usize) -> PyResult<Reals<'py>> {
        Ok(execute(py, |context| self.0.vectors(&space.0, order, context))?.into_pyarray(py))
    }

    /// The blind spot of transport between distance vectors, each entry of which has two ends.
    fn blind_spot(
        &self,
        py: Python,
        space: &PySpace,
        stream: u64,
        p: f64,
        run: Run,
    ) -> PyResult<(f64, f64, bool)> {
        run.execute(py, |context| {
            let unseen = self.0.unseen(&space.0.on_stream(stream).view(context)?, context)?;
            Ok(fields(unseen.blind_spot(unseen.shift(2, p, None))))
        })
    }

    /// For each space and each order, the distinct vectors and their masses.
    fn laws<'py>(
        &self,
        py: Python<'py>,
        spaces: Spaces,
        run: Run,
    ) -> PyResult<Vec<Vec<(Reals<'py>, Reals<'py>)>>> {
        let spaces = spaces.borrow();
        let laws = run.execute(py, |context| self.0.laws_of_all(&spaces, context))?;
        let convert = |law: crate::sample::Population| {
            (law.vectors.into_pyarray(py), law.masses.into_pyarray(py))
        };
        Ok(laws.into_iter().map(|laws| laws.into_iter().map(convert).collect()).collect())
    }
}
