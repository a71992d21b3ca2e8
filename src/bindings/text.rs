//! Delimited text.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::run::execute;
use crate::text::{self, Dialect, Kind};

/// Read from a `dmw.readers._text.Dialect`.
#[derive(FromPyObject)]
pub struct PyDialect {
    separator: Option<char>,
    decimal: char,
    comments: String,
}

impl PyDialect {
    fn borrow(&self) -> Dialect<'_> {
        Dialect {
            separator: self.separator.filter(char::is_ascii).map(|separator| separator as u8),
            decimal_comma: self.decimal == ',',
            comments: self.comments.as_bytes(),
        }
    }
}

#[pyfunction]
pub fn split_line(line: &str, dialect: PyDialect) -> Vec<String> {
    let mut fields = Vec::new();
    text::split(line, dialect.borrow(), &mut fields);
    fields.into_iter().map(String::from).collect()
}

#[pyfunction]
pub fn number(field: &str) -> Option<f64> {
    text::number(field)
}

type Parsed<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f64>>, Vec<String>);

/// `kinds` has a letter a field: `i`nteger, i`d`, `r`eal, `n`ame, or anything else to skip it.
#[pyfunction]
pub fn parse_table<'py>(
    py: Python<'py>,
    text: &str,
    first_line: usize,
    dialect: PyDialect,
    kinds: &str,
) -> PyResult<Parsed<'py>> {
    let kind = |letter| match letter {
        'i' => Kind::Integer,
        'd' => Kind::Id,
        'r' => Kind::Real,
        'n' => Kind::Name,
        _ => Kind::Skip,
    };
    let kinds: Vec<_> = kinds.chars().map(kind).collect();
    let columns =
        execute(py, |context| text::parse(text, first_line, dialect.borrow(), &kinds, context))?;
    Ok((columns.integers.into_pyarray(py), columns.reals.into_pyarray(py), columns.names))
}

type Listed<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<i64>>);

#[pyfunction]
pub fn parse_lists<'py>(
    py: Python<'py>,
    text: &str,
    first_line: usize,
    dialect: PyDialect,
    keyword: Option<&str>,
) -> PyResult<Listed<'py>> {
    let lists = execute(py, |context| {
        text::parse_lists(text, first_line, dialect.borrow(), keyword, context)
    })?;
    Ok((lists.numbers.into_pyarray(py), lists.counts.into_pyarray(py)))
}
