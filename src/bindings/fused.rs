//! The fused method.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::method::PyMethod;
use super::optional_values;
use super::run::{Run, execute};
use super::space::PySpace;
use crate::sketch::{Features, Fused, FusedOptions, Histograms};

/// The codes of a space's labels, and its attributes.
type Arrays<'py> = (Option<PyReadonlyArray1<'py, u64>>, Option<PyReadonlyArray2<'py, f64>>);

#[pyclass(frozen, name = "Fused", module = "dmw._core")]
pub struct PyFused(Fused);

#[pymethods]
impl PyFused {
    #[classattr]
    const BLOCKS: usize = Fused::BLOCKS;

    #[classattr]
    const LISTED_POINTS: usize = Fused::LISTED_POINTS;

    #[new]
    fn new(
        py: Python,
        structure: &PyMethod,
        alpha: f64,
        depth: usize,
        attribute_scales: Vec<f64>,
        n_samples: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let options = FusedOptions { alpha, depth, attribute_scales, n_samples, seed };
        execute(py, |_| Fused::new(structure.0.clone(), options)).map(Self)
    }

    fn segments(&self) -> Vec<usize> {
        self.0.layout().segments.clone()
    }

    fn directions<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_slice(py, self.0.directions())
    }

    /// The four arrays of a `dmw._rows.Rows`, with the first one flat.
    fn sketch<'py>(
        &self,
        py: Python<'py>,
        spaces: Vec<(Py<PySpace>, u64)>,
        features: Vec<Arrays<'py>>,
        run: Run,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let mut jobs = Vec::new();
        for ((space, stream), (labels, attributes)) in spaces.iter().zip(&features) {
            let attributes = optional_values(attributes)?.unwrap_or_default();
            let features = Features { labels: optional_values(labels)?, attributes };
            jobs.push((&space.get().space, features, *stream));
        }
        let (dense, Histograms { starts, columns, masses }) =
            run.execute(py, |context| self.0.sketch(&jobs, context))?;
        let sparse = (starts.into_pyarray(py), columns.into_pyarray(py), masses.into_pyarray(py));
        (dense.into_pyarray(py), sparse.0, sparse.1, sparse.2).into_pyobject(py)
    }
}
