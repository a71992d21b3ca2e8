//! Rows of delimited text into columns of numbers and names.
//!
//! The caller has decoded the text, made every line end in `\n`, and worked out its dialect.

mod fields;
mod lists;
mod table;

pub use fields::{Dialect, number, split};
pub use lists::parse_lists;
pub use table::{Kind, parse};

use crate::Result;
use crate::runtime::{Context, memory};

/// The bytes of text in one unit of work.
const PIECE: usize = 1 << 18;

/// The results of `read` on runs of whole lines, each with the number of its first line.
fn in_pieces<'a, T: Send>(
    (text, first_line): (&'a str, usize),
    context: &Context,
    read: impl Fn(&'a str, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (mut pieces, mut rest, mut line) = (Vec::new(), text, first_line);
    while !rest.is_empty() {
        let tail = rest.as_bytes().get(PIECE..).unwrap_or_default();
        let piece;
        (piece, rest) =
            rest.split_at(memchr::memchr(b'\n', tail).map_or(rest.len(), |at| PIECE + at + 1));
        pieces.push((piece, line));
        line += memchr::memchr_iter(b'\n', piece.as_bytes()).count();
    }
    // Failures are gathered, not raised, so that the first bad line is always the one named.
    let work = 3.0 * text.len() as f64;
    let outcomes =
        context.map(work, pieces.into_iter(), |(piece, line), _| Ok(read(piece, line)))?;
    outcomes.into_iter().collect()
}

fn joined<'a, T: Copy + 'a>(parts: impl Iterator<Item = &'a [T]> + Clone) -> Result<Vec<T>> {
    let mut whole = memory::reserved(parts.clone().map(<[T]>::len).sum(), "the numbers in a file")?;
    parts.for_each(|part| whole.extend_from_slice(part));
    Ok(whole)
}

#[cfg(test)]
mod tests;
