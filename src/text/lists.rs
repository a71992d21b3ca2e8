//! Lines of numbers that differ in length.

use super::fields::{Dialect, real, split};
use super::{in_pieces, joined};
use crate::Result;
use crate::error::ensure;
use crate::runtime::Context;

/// Lines of numbers, each as long as it likes.
#[derive(Debug, Default, PartialEq)]
pub struct Lists {
    /// The numbers, line after line.
    pub numbers: Vec<f64>,
    /// How many each line holds, or −1 for a line that was passed over.
    pub counts: Vec<i64>,
}

/// Reads every line of `text` that is not a comment. With a `keyword`, only the lines that start
/// with it are read, and of each field only the part before a slash, as in an OBJ file.
///
/// ```
/// use dmw::text::{Dialect, parse_lists};
/// let dialect = Dialect { separator: None, decimal_comma: false, comments: b"#" };
/// let lists = dmw::runtime::unwatched(1, |context| parse_lists("1 2\n\n#\n3", 1, dialect, None, context));
/// assert_eq!(lists.unwrap().counts, [2, 0, -1, 1]);
/// ```
pub fn parse_lists(
    text: &str,
    first_line: usize,
    dialect: Dialect,
    keyword: Option<&str>,
    context: &Context,
) -> Result<Lists> {
    let parts = in_pieces((text, first_line), context, |piece, first_line| {
        let (mut lists, mut row) = (Lists::default(), Vec::new());
        for (content, line) in piece.split_terminator('\n').zip(first_line..) {
            split(content, dialect, &mut row);
            let is_comment = row.is_empty() && !content.trim_ascii().is_empty();
            if is_comment || keyword.is_some_and(|word| row.first() != Some(&word)) {
                lists.counts.push(-1);
                continue;
            }
            let fields = &row[usize::from(keyword.is_some())..];
            for field in fields {
                let head = keyword.and(field.split_once('/')).map_or(*field, |parts| parts.0);
                let number = real(head, dialect);
                ensure!(number.is_some(), "line {line}: {field:?} is not a finite number");
                lists.numbers.extend(number);
            }
            lists.counts.push(fields.len() as i64);
        }
        Ok(lists)
    })?;
    let numbers = joined(parts.iter().map(|part| &part.numbers[..]))?;
    Ok(Lists { numbers, counts: joined(parts.iter().map(|part| &part.counts[..]))? })
}
