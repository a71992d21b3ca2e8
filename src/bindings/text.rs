//! Delimited text. Each function reads a file's text from the line `first_line` on.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::run::execute;
use crate::text::{self, Dialect, Kind, Passage};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// Read from a `dmw.readers.text.Dialect`.
#[derive(FromPyObject)]
pub struct PyDialect {
    separator: Option<char>,
    decimal: char,
    comments: String,
    has_remarks: bool,
}

impl PyDialect {
    fn borrow(&self) -> Dialect<'_> {
        Dialect {
            separator: self.separator.filter(char::is_ascii).map(|separator| separator as u8),
            decimal_comma: self.decimal == ',',
            comments: self.comments.as_bytes(),
            has_remarks: self.has_remarks,
        }
    }
}

#[pyfunction]
pub fn number(field: &str) -> Option<f64> {
    text::number(field)
}

#[pyfunction]
pub fn split_rows(
    text: &str,
    first_line: usize,
    dialect: PyDialect,
    count: usize,
) -> Vec<(usize, Vec<String>)> {
    text::rows(Passage::from_line(text, first_line), dialect.borrow(), count)
}

/// The numbers of rows and of lines, the integers, the reals and the names.
type Parsed<'py> = (usize, usize, Array<'py, i64>, Array<'py, f64>, Vec<String>);

/// The text may be a block with `lines_before` it. `kinds` has a letter a field:
/// `i`nteger, i`d`, `r`eal, `o`ptional, `n`ame, or anything else to skip it.
#[pyfunction]
pub fn parse_table<'py>(
    py: Python<'py>,
    text: &str,
    first_line: usize,
    dialect: PyDialect,
    kinds: &str,
    is_ragged: bool,
    lines_before: usize,
) -> PyResult<Parsed<'py>> {
    let kind = |letter| match letter {
        'i' => Kind::Integer,
        'd' => Kind::Id,
        'r' => Kind::Real,
        'o' => Kind::Optional,
        'n' => Kind::Name,
        _ => Kind::Skip,
    };
    let kinds: Vec<_> = kinds.chars().map(kind).collect();
    let passage = Passage::from_line(text, first_line).after_lines(lines_before);
    let found =
        execute(py, |context| text::parse(passage, dialect.borrow(), &kinds, is_ragged, context))?;
    let (integers, reals) = (found.integers.into_pyarray(py), found.reals.into_pyarray(py));
    Ok((found.n_rows, found.n_lines, integers, reals, found.names))
}

/// The numbers; and each line's size, number and keyword.
#[pyfunction]
pub fn parse_lists<'py>(
    py: Python<'py>,
    text: &str,
    first_line: usize,
    dialect: PyDialect,
    keywords: Vec<String>,
) -> PyResult<(Array<'py, f64>, [Array<'py, i64>; 3])> {
    let passage = Passage::from_line(text, first_line);
    let lists =
        execute(py, |context| text::parse_lists(passage, dialect.borrow(), &keywords, context))?;
    let per_line = [lists.sizes, lists.lines, lists.keywords].map(|column| column.into_pyarray(py));
    Ok((lists.numbers.into_pyarray(py), per_line))
}
