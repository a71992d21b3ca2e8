//! Rows of delimited text into columns of numbers and names.
//!
//! The caller has decoded the text and made every line end in `\n`. It works out the dialect from
//! a few [`rows`], which come from the same [`scanner`] as the whole file does afterwards.

mod lists;
mod names;
mod numbers;
mod scanner;
mod table;

pub use lists::parse_lists;
pub use numbers::number;
pub use scanner::Dialect;
pub use table::{Kind, parse};

use memchr::{memchr, memchr_iter};

use crate::Result;
use crate::runtime::Context;
use scanner::Scanner;

/// The bytes of text in one unit of work.
const PIECE: usize = 1 << 18;

/// Whole lines of a file, and the number of the first.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    text: &'a str,
    first_line: usize,
}

impl<'a> Passage<'a> {
    /// The part of a file from one line on. Lines are numbered from 1.
    pub fn from_line(file: &'a str, first_line: usize) -> Self {
        let mut starts =
            std::iter::once(0).chain(memchr_iter(b'\n', file.as_bytes()).map(|at| at + 1));
        let start = starts.nth(first_line.saturating_sub(1)).unwrap_or(file.len());
        Self { text: &file[start..], first_line }
    }

    /// The same passage, in a file that has `count` more lines before its text.
    pub fn after_lines(self, count: usize) -> Self {
        Self { first_line: self.first_line + count, ..self }
    }

    /// The passage in units of work, each with a bound on its number of rows.
    fn pieces(mut self, dialect: Dialect) -> Vec<(Self, usize)> {
        let mut pieces = Vec::new();
        while !self.text.is_empty() {
            let (text, rest) = self.text.split_at(piece_end(self.text.as_bytes(), dialect));
            let breaks = memchr_iter(b'\n', text.as_bytes()).count();
            pieces.push((Self { text, ..self }, breaks + usize::from(!text.ends_with('\n'))));
            self = Self { text: rest, first_line: self.first_line + breaks };
        }
        pieces
    }
}

/// The first end of a line after [`PIECE`] bytes that is not inside a quoted cell.
fn piece_end(bytes: &[u8], dialect: Dialect) -> usize {
    let line_end = |from: usize| {
        let tail = bytes.get(from..).unwrap_or_default();
        memchr(b'\n', tail).map_or(bytes.len(), |at| from + at + 1)
    };
    let has_odd_quotes = |part: &[u8]| memchr_iter(b'"', part).count() % 2 == 1;
    let first = line_end(PIECE);
    if dialect.separator.is_none() || !has_odd_quotes(&bytes[..first]) {
        return first;
    }
    let mut end = first;
    while end < bytes.len().min(first + PIECE) {
        let start = end;
        end = line_end(start);
        if has_odd_quotes(&bytes[start..end]) {
            return end;
        }
    }
    // No cell is that long, so the odd quote is a stray one.
    first
}

/// The results of `read` on every piece of a passage of `bytes` bytes.
fn in_parallel<P: Send, T: Send>(
    pieces: Vec<P>,
    bytes: usize,
    context: &Context,
    read: impl Fn(P) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    /// The cost of one byte, in the runtime's units.
    const WORK_PER_BYTE: f64 = 3.0;
    // Failures are gathered, not raised, so that the first bad line is always the one named.
    let work = WORK_PER_BYTE * bytes as f64;
    context.map(work, pieces.into_iter(), |piece, _| Ok(read(piece)))?.into_iter().collect()
}

/// The line and the fields of each of the first `count` rows.
pub fn rows(passage: Passage, dialect: Dialect, count: usize) -> Vec<(usize, Vec<String>)> {
    let (mut scanner, mut rows) = (Scanner::new(passage, dialect), Vec::new());
    while rows.len() < count
        && let Some(line) = scanner.start_row()
    {
        let mut fields: Vec<_> = std::iter::from_fn(|| scanner.field().map(String::from)).collect();
        if scanner.is_after_separator() {
            fields.push(String::new());
        }
        rows.push((line, fields));
        scanner.end_line();
    }
    rows
}

#[cfg(test)]
mod tests;
