//! Spaces.

use std::any::Any;

use numpy::{
    IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::graph::{self, PyGraph};
use super::run::{Run, execute, foreign};
use super::{optional_values, values};
use crate::kernels::points::Norm;
use crate::runtime::{Context, memory};
use crate::space::{Geometry, Network, Oracle, Points, Space, Table};

const NORMS: [(&str, Norm); 4] = [
    ("euclidean", Norm::Euclidean),
    ("cityblock", Norm::Cityblock),
    ("chebyshev", Norm::Chebyshev),
    ("angle", Norm::Angle),
];

type Masses<'py> = Option<PyReadonlyArray1<'py, f64>>;

#[pyclass(frozen, name = "Space", module = "dmw._core")]
pub struct PySpace {
    pub space: Space,
    /// An oracle's function, for pickling.
    function: Option<Py<PyAny>>,
}

impl PySpace {
    fn build<G: Geometry>(
        py: Python,
        masses: Masses,
        geometry: impl FnOnce(&Context) -> crate::Result<G> + Send,
    ) -> PyResult<Self> {
        let masses = optional_values(&masses)?;
        let space = execute(py, |context| Space::new(geometry(context)?, masses))?;
        Ok(Self { space, function: None })
    }
}

/// A hash of `seed` and the content of some spaces.
#[pyfunction]
pub fn fingerprint(py: Python, spaces: Vec<Py<PySpace>>, seed: u64) -> PyResult<u64> {
    execute(py, |context| {
        spaces
            .iter()
            .try_fold(seed, |hash, space| Ok(space.get().space.fingerprint(context)?.with(hash).0))
    })
}

#[pyfunction]
pub fn symmetrize(py: Python, mut matrix: PyReadwriteArray2<f64>) -> PyResult<()> {
    let (len, cells) = (matrix.shape()[0], matrix.as_slice_mut()?);
    execute(py, |context| crate::space::symmetrize(cells, len, context))
}

#[pymethods]
impl PySpace {
    #[staticmethod]
    fn from_square(py: Python, matrix: PyReadonlyArray2<f64>, masses: Masses) -> PyResult<Self> {
        let (cells, len) = (values(&matrix)?, matrix.shape()[0]);
        Self::build(py, masses, |context| Table::from_square(cells, len, context))
    }

    #[staticmethod]
    fn from_condensed(py: Python, matrix: PyReadonlyArray1<f64>, masses: Masses) -> PyResult<Self> {
        let cells = values(&matrix)?;
        Self::build(py, masses, |context| Table::from_condensed(cells, context))
    }

    #[staticmethod]
    fn from_points(
        py: Python,
        points: PyReadonlyArray2<f64>,
        norm: &str,
        masses: Masses,
    ) -> PyResult<Self> {
        let known = NORMS.iter().find(|(name, _)| *name == norm);
        let &(_, norm) = known.ok_or_else(|| PyValueError::new_err(format!("no norm {norm:?}")))?;
        let (coordinates, dimension) = (values(&points)?, points.shape()[1]);
        Self::build(py, masses, |_| {
            Points::new(
                memory::collected(coordinates.iter().copied(), "the points")?,
                dimension,
                norm,
            )
        })
    }

    #[staticmethod]
    fn from_graph(py: Python, graph: &PyGraph, masses: Masses) -> PyResult<Self> {
        Self::build(py, masses, |_| Ok(Network::new(graph.0.clone())))
    }

    #[staticmethod]
    fn from_oracle(
        py: Python,
        n_points: usize,
        function: Py<PyAny>,
        masses: Masses,
    ) -> PyResult<Self> {
        let own = function.clone_ref(py);
        let ask = move |from: &[u32], to: &[u32]| {
            Python::attach(|py| {
                let indices = |points: &[u32]| {
                    PyArray1::from_iter(py, points.iter().map(|&point| i64::from(point)))
                };
                let found: PyReadonlyArray1<f64> =
                    own.bind(py).call1((indices(from), indices(to)))?.extract()?;
                Ok(values(&found)?.to_vec())
            })
            .map_err(foreign)
        };
        let built = Self::build(py, masses, |_| Oracle::new(n_points, Box::new(ask)))?;
        Ok(Self { function: Some(function), ..built })
    }

    /// The name of a constructor, then the arguments that make this space again.
    fn recipe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (geometry, masses) = (self.space.geometry(), self.masses(py));
        let (len, any) = (geometry.point_count(), geometry as &dyn Any);
        if let Some(function) = &self.function {
            ("from_oracle", len, function, masses).into_pyobject(py)
        } else if let Some(graph) = self.space.graph() {
            ("from_graph", graph::recipe(py, graph)?, masses).into_pyobject(py)
        } else if let Some((coordinates, dimension, norm)) = any.downcast_ref().map(Points::parts) {
            let points = PyArray1::from_slice(py, coordinates).reshape([len, dimension])?;
            ("from_points", points, NORMS[norm as usize].0, masses).into_pyobject(py)
        } else {
            let matrix = self.matrix(py, Run::default())?.reshape([len, len])?;
            ("from_square", matrix, masses).into_pyobject(py)
        }
    }

    fn __len__(&self) -> usize {
        self.space.geometry().point_count()
    }

    fn masses<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        self.space.measure().uneven().map(|masses| PyArray1::from_slice(py, masses))
    }

    fn is_uniform(&self) -> bool {
        self.space.measure().uneven().is_none()
    }

    fn is_ordered(&self) -> bool {
        self.space.is_ordered()
    }

    fn diameter(&self, py: Python) -> PyResult<f64> {
        execute(py, |context| self.space.diameter(context))
    }

    fn distances<'py>(
        &self,
        py: Python<'py>,
        pairs: PyReadonlyArray2<u32>,
        run: Run,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let pairs = values(&pairs)?;
        let distances = run.execute(py, |context| {
            let mut out = memory::zeroed(pairs.len() / 2, "the distances")?;
            self.space.view(&context.part(0.1))?.geometry().tuples(pairs, 2, &mut out, context)?;
            Ok(out)
        })?;
        Ok(distances.into_pyarray(py))
    }

    fn matrix<'py>(&self, py: Python<'py>, run: Run) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(run.execute(py, |context| self.space.geometry().matrix(context))?.into_pyarray(py))
    }
}
