//! The comparison of sketches.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;

use super::run::{Run, execute};
use super::sampler::Reals;
use super::values;
use crate::compare::{self, Cell};
use crate::runtime::{Context, memory};
use crate::sketch::{Layout, Rows};

/// Read from a `dmw.methods.rows.Rows`.
#[derive(FromPyObject)]
pub struct PyRows<'py> {
    dense: PyReadonlyArray2<'py, f32>,
    starts: PyReadonlyArray1<'py, i64>,
    columns: PyReadonlyArray1<'py, i32>,
    masses: PyReadonlyArray1<'py, f32>,
}

impl PyRows<'_> {
    fn borrow(&self) -> PyResult<Rows<'_>> {
        Ok(Rows {
            dense: values(&self.dense)?,
            starts: values(&self.starts)?,
            columns: values(&self.columns)?,
            masses: values(&self.masses)?,
        })
    }
}

#[derive(FromPyObject)]
pub enum Out<'py> {
    Double(PyReadwriteArray1<'py, f64>),
    Single(PyReadwriteArray1<'py, f32>),
}

/// Fills `out` as `cdist` of `xs` and `ys`, or without `ys` as `pdist`.
#[pyfunction]
pub fn fill_distances(
    py: Python,
    xs: PyRows,
    ys: Option<PyRows>,
    segments: Vec<usize>,
    p: f64,
    out: Out,
    run: Run,
) -> PyResult<()> {
    fn fill(
        (xs, ys, layout): (Rows, Option<Rows>, Layout),
        out: &mut [impl Cell],
        context: &Context,
    ) -> crate::Result<()> {
        match ys {
            Some(ys) => compare::cdist([xs, ys], &layout, out, context),
            None => compare::pdist(xs, &layout, out, context),
        }
    }
    let job = (xs.borrow()?, ys.as_ref().map(PyRows::borrow).transpose()?, Layout { p, segments });
    match out {
        Out::Double(mut out) => {
            let out = out.as_slice_mut()?;
            run.execute(py, |context| fill(job, out, context))
        }
        Out::Single(mut out) => {
            let out = out.as_slice_mut()?;
            run.execute(py, |context| fill(job, out, context))
        }
    }
}

#[pyfunction]
pub fn nearest<'py>(
    py: Python<'py>,
    queries: PyRows,
    collection: PyRows,
    k: usize,
    segments: Vec<usize>,
    p: f64,
    run: Run,
) -> PyResult<(Reals<'py>, Bound<'py, PyArray1<i64>>)> {
    let (lists, layout) = ([queries.borrow()?, collection.borrow()?], Layout { p, segments });
    let (distances, positions) =
        run.execute(py, |context| compare::nearest(lists, k, &layout, context))?;
    Ok((distances.into_pyarray(py), positions.into_pyarray(py)))
}

/// Room for distances. Unlike `np.zeros`, this refuses more than the free memory.
#[pyfunction]
pub fn zeros(py: Python, len: usize) -> PyResult<Reals> {
    Ok(execute(py, |_| memory::zeroed(len, "the distances"))?.into_pyarray(py))
}
