//! Methods, and the bound on GW.

use std::any::Any;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::run::{Run, execute};
use super::sampler::{PySampler, Reals, normalization};
use super::space::PySpace;
use crate::bound;
use crate::runtime::memory;
use crate::sketch::{self, DirectionLaw, Method, Profile, Sliced, SlicedOptions};

#[pyclass(frozen, name = "Method", module = "dmw._core")]
pub struct PyMethod(pub Arc<dyn Method>);

#[pymethods]
impl PyMethod {
    #[staticmethod]
    fn sliced(
        py: Python,
        sampler: &PySampler,
        weights: Vec<f64>,
        p: f64,
        n_projections: usize,
        n_quantiles: Option<usize>,
        directions: &str,
    ) -> PyResult<Self> {
        let directions = match directions {
            "orthogonal" => DirectionLaw::Orthogonal,
            "sphere" => DirectionLaw::Sphere,
            "dual" => DirectionLaw::Dual,
            other => return Err(PyValueError::new_err(format!("no direction law {other:?}"))),
        };
        let options = SlicedOptions { weights, p, n_projections, n_quantiles, directions };
        Ok(Self(Arc::new(execute(py, |context| Sliced::new(sampler.0.clone(), options, context))?)))
    }

    #[staticmethod]
    fn profile(
        p: f64,
        n_quantiles: usize,
        n_samples: Option<usize>,
        normalize: Option<&str>,
        seed: u64,
    ) -> PyResult<Self> {
        Ok(Self(Arc::new(Profile {
            p,
            n_quantiles,
            n_samples,
            normalize: normalization(normalize)?,
            seed,
        })))
    }

    fn segments(&self, py: Python) -> PyResult<Vec<usize>> {
        Ok(execute(py, |_| self.0.layout())?.segments)
    }

    fn projections<'py>(&self, py: Python<'py>, order: usize) -> PyResult<Reals<'py>> {
        let sliced: Option<&Sliced> = (&*self.0 as &dyn Any).downcast_ref();
        let sliced = sliced.ok_or_else(|| PyTypeError::new_err("only Sliced has projections"))?;
        Ok(execute(py, |_| sliced.projections(order))?.into_pyarray(py))
    }

    fn sketch<'py>(
        &self,
        py: Python<'py>,
        spaces: Vec<(Py<PySpace>, u64)>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let spaces: Vec<_> =
            spaces.iter().map(|(space, stream)| (&space.get().space, *stream)).collect();
        Ok(run.execute(py, |context| sketch::sketch(&*self.0, &spaces, context))?.into_pyarray(py))
    }

    fn terms(
        &self,
        py: Python,
        x: &PySpace,
        y: &PySpace,
        stream: u64,
        run: Run,
    ) -> PyResult<Vec<f64>> {
        run.execute(py, |context| self.0.terms([&x.space, &y.space], stream, context))
    }
}

#[pyfunction]
pub fn gw_lower_bound(
    py: Python,
    x: &PySpace,
    y: &PySpace,
    p: f64,
    normalize: Option<&str>,
    run: Run,
) -> PyResult<f64> {
    let normalize = normalization(normalize)?;
    run.execute(py, |context| bound::gw_lower_bound([&x.space, &y.space], p, normalize, context))
}

/// Refuses sketches that would not fit, before any is made. Untouched memory costs nothing.
#[pyfunction]
pub fn require_room(py: Python, count: usize, width: usize) -> PyResult<()> {
    execute(py, |_| memory::reserved::<f32>(count.saturating_mul(width), "the sketches").map(drop))
}
