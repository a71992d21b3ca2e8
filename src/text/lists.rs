//! Lines of numbers that differ in length.

use super::numbers::real;
use super::scanner::{Dialect, Scanner};
use super::{Passage, in_parallel};
use crate::runtime::{Context, memory};
use crate::{Error, Result};

/// Lines of numbers, each as long as it likes.
#[derive(Debug, Default, PartialEq)]
pub struct Lists {
    /// The numbers, line after line. They may be infinite, and a missing one is NaN.
    pub numbers: Vec<f64>,
    /// How many numbers each line holds.
    pub sizes: Vec<i64>,
    /// The number of each line in the file.
    pub lines: Vec<i64>,
    /// The position of each line's first word among the keywords, if there are any.
    pub keywords: Vec<i64>,
}

/// Reads every line that is not a comment, blank ones too. With `keywords`, only the lines that
/// start with one are read, and of each field only the part before a slash, as in an OBJ file.
pub fn parse_lists(
    passage: Passage,
    dialect: Dialect,
    keywords: &[String],
    context: &Context,
) -> Result<Lists> {
    let pieces = passage.pieces(dialect);
    // Even a blank line has a size and a number, which are held twice while the parts are joined.
    let n_lines = pieces.iter().map(|(_, lines)| lines).sum();
    memory::reserved::<[i64; 4]>(n_lines, "the lines of a file")?;
    let parts = in_parallel(pieces, passage.text.len(), context, |(piece, _)| {
        read_piece(Scanner::new(piece, dialect), keywords)
    })?;
    Ok(Lists {
        numbers: joined(&parts, |part| &part.numbers)?,
        sizes: joined(&parts, |part| &part.sizes)?,
        lines: joined(&parts, |part| &part.lines)?,
        keywords: joined(&parts, |part| &part.keywords)?,
    })
}

fn read_piece(mut scanner: Scanner, keywords: &[String]) -> Result<Lists> {
    let mut lists = Lists::default();
    while let Some(line) = scanner.start_line() {
        if !keywords.is_empty() {
            let word = scanner.field().unwrap_or_default();
            let Some(keyword) = keywords.iter().position(|keyword| *keyword == word) else {
                scanner.end_line();
                continue;
            };
            lists.keywords.push(keyword as i64);
        }
        let before = lists.numbers.len();
        while !scanner.is_at_end() {
            if let Some(number) = scanner.plain_real() {
                lists.numbers.push(number);
                continue;
            }
            let Some(field) = scanner.field() else { break };
            let head = match field.split_once('/') {
                Some((head, _)) if !keywords.is_empty() => head,
                _ => &field,
            };
            let bad = || Error::Invalid(format!("line {line}: {field:?} is not a number"));
            lists.numbers.push(real(head, false).ok_or_else(bad)?);
        }
        lists.sizes.push((lists.numbers.len() - before) as i64);
        lists.lines.push(line as i64);
        scanner.end_line();
    }
    Ok(lists)
}

fn joined<T: Copy>(parts: &[Lists], of: impl Fn(&Lists) -> &Vec<T>) -> Result<Vec<T>> {
    let length = parts.iter().map(|part| of(part).len()).sum();
    let mut whole = memory::reserved(length, "the numbers in a file")?;
    parts.iter().for_each(|part| whole.extend_from_slice(of(part)));
    Ok(whole)
}
