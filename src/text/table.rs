//! Rows of equal width.

use std::borrow::Cow;

use super::names::{Occurrences, number_names};
use super::numbers::{integer, real};
use super::scanner::{Dialect, Scanner};
use super::{Passage, in_parallel};
use crate::error::ensure;
use crate::runtime::{Context, memory};
use crate::{Error, Result};

/// What to make of one field of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing.
    Skip,
    /// A whole number, which may be spelled like `3.0`.
    Integer,
    /// A whole number with no leading zero: `07` and `7` may name different things.
    Id,
    /// A finite number.
    Real,
    /// Any number, or NaN where the value is missing.
    Optional,
    /// Any text, which stands among the integers as its position in the names.
    Name,
}

impl Kind {
    fn is_integer(self) -> bool {
        matches!(self, Self::Integer | Self::Id | Self::Name)
    }

    fn is_real(self) -> bool {
        matches!(self, Self::Real | Self::Optional)
    }

    fn expectation(self) -> &'static str {
        match self {
            Self::Skip | Self::Name => "a name",
            Self::Integer => "a whole number",
            Self::Id => "an id",
            Self::Real => "a finite number",
            Self::Optional => "a number",
        }
    }
}

/// The fields of each type, row after row.
#[derive(Debug, Default, PartialEq)]
pub struct Columns {
    pub n_rows: usize,
    /// The rows, the comments and the blank lines.
    pub n_lines: usize,
    /// The integers, ids and numbers of names.
    pub integers: Vec<i64>,
    pub reals: Vec<f64>,
    /// The distinct names, sorted.
    pub names: Vec<String>,
}

/// Reads every row of a passage. If `is_ragged`, a row may have more fields than there are `kinds`,
/// or lack some that are not needed.
pub fn parse(
    passage: Passage,
    dialect: Dialect,
    kinds: &[Kind],
    is_ragged: bool,
    context: &Context,
) -> Result<Columns> {
    const WHAT: &str = "the numbers in a file";
    let n_integers = kinds.iter().filter(|kind| kind.is_integer()).count();
    let n_reals = kinds.iter().filter(|kind| kind.is_real()).count();
    let pieces = passage.pieces(dialect);
    let n_lines: usize = pieces.iter().map(|(_, lines)| lines).sum();
    let mut integers = memory::zeroed(n_lines.saturating_mul(n_integers), WHAT)?;
    let mut reals = memory::zeroed(n_lines.saturating_mul(n_reals), WHAT)?;

    // Each piece writes in place, as if each of its lines were a row.
    let (mut free_integers, mut free_reals) = (&mut integers[..], &mut reals[..]);
    let jobs = pieces.iter().map(|&(piece, lines)| Piece {
        scanner: Scanner::new(piece, dialect),
        decimal_comma: dialect.decimal_comma,
        integers: free_integers.split_off_mut(..lines * n_integers).unwrap_or_default().iter_mut(),
        reals: free_reals.split_off_mut(..lines * n_reals).unwrap_or_default().iter_mut(),
        names: Occurrences::default(),
    });
    // Spreadsheets leave out the empty cells at the end of a row.
    let may_be_short = is_ragged || dialect.separator.is_some();
    let parts = in_parallel(jobs.collect(), passage.text.len(), context, |piece| {
        piece.read(kinds, may_be_short, is_ragged)
    })?;

    let counts = || pieces.iter().zip(&parts).map(|((_, lines), part)| (*lines, part.n_rows));
    close_gaps(&mut integers, n_integers, counts());
    close_gaps(&mut reals, n_reals, counts());
    let mut names = Vec::new();
    if kinds.contains(&Kind::Name) {
        let cells = integers.iter_mut().zip(kinds.iter().filter(|kind| kind.is_integer()).cycle());
        let slots = cells.filter(|(_, kind)| **kind == Kind::Name).map(|(slot, _)| slot);
        let occurrences: Vec<_> = parts.iter().map(|part| &part.names).collect();
        names = number_names(&occurrences, slots, context)?;
    }
    let n_rows = parts.iter().map(|part| part.n_rows).sum();
    Ok(Columns { n_rows, n_lines, integers, reals, names })
}

/// Removes the room that was kept for comments and blank lines, given each piece's lines and rows.
fn close_gaps<T: Copy>(
    values: &mut Vec<T>,
    width: usize,
    counts: impl Iterator<Item = (usize, usize)>,
) {
    let (mut from, mut to) = (0, 0);
    for (lines, rows) in counts {
        if from != to {
            values.copy_within(from..from + rows * width, to);
        }
        (from, to) = (from + lines * width, to + rows * width);
    }
    values.truncate(to);
}

/// One unit of work, and the slots that it has yet to fill.
struct Piece<'a, 'out> {
    scanner: Scanner<'a>,
    decimal_comma: bool,
    integers: std::slice::IterMut<'out, i64>,
    reals: std::slice::IterMut<'out, f64>,
    names: Occurrences<'a>,
}

/// What a piece held. Its names keep their places among the integers until all can be numbered.
struct Part<'a> {
    n_rows: usize,
    names: Occurrences<'a>,
}

impl<'a> Piece<'a, '_> {
    fn read(mut self, kinds: &[Kind], may_be_short: bool, may_be_long: bool) -> Result<Part<'a>> {
        let (mut n_rows, expected) = (0, kinds.len());
        while let Some(line) = self.scanner.start_row() {
            for (index, &kind) in kinds.iter().enumerate() {
                if self.store_plain(kind).is_some() {
                    continue;
                }
                let field = self.scanner.field();
                ensure!(
                    field.is_some()
                        || (may_be_short && matches!(kind, Kind::Skip | Kind::Optional)),
                    "line {line} has {index} fields, but {expected} are expected"
                );
                self.store(field.unwrap_or_default(), kind).map_err(|field| {
                    let (position, wanted) = (index + 1, kind.expectation());
                    Error::Invalid(format!(
                        "line {line}: field {position} is {field:?}, which is not {wanted}"
                    ))
                })?;
            }
            if !self.scanner.is_at_end() {
                let found = expected + self.count_spare_fields();
                ensure!(
                    may_be_long || found == expected,
                    "line {line} has {found} fields, but {expected} are expected"
                );
            }
            self.scanner.end_line();
            n_rows += 1;
        }
        Ok(Part { n_rows, names: self.names })
    }

    /// Stores the next field if it is a plain number or word, as nearly all in a large file are.
    #[inline]
    fn store_plain(&mut self, kind: Kind) -> Option<()> {
        match kind {
            Kind::Integer | Kind::Id => put(&mut self.integers, self.scanner.plain_natural()?),
            Kind::Real | Kind::Optional => put(&mut self.reals, self.scanner.plain_real()?),
            Kind::Name => {
                self.names.push(self.scanner.plain_word()?.into());
                put(&mut self.integers, 0);
            }
            Kind::Skip => return None,
        }
        Some(())
    }

    /// Stores a field, or hands it back if it is not of its kind.
    fn store(&mut self, field: Cow<'a, str>, kind: Kind) -> std::result::Result<(), Cow<'a, str>> {
        match kind {
            Kind::Skip => {}
            Kind::Id if matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]) => return Err(field),
            Kind::Integer | Kind::Id => {
                put(&mut self.integers, integer(&field, self.decimal_comma).ok_or(field)?);
            }
            Kind::Real | Kind::Optional => {
                let is_allowed = |value: &f64| kind == Kind::Optional || value.is_finite();
                let value = real(&field, self.decimal_comma).filter(is_allowed);
                put(&mut self.reals, value.ok_or(field)?);
            }
            Kind::Name if field.is_empty() => return Err(field),
            Kind::Name => {
                put(&mut self.integers, 0);
                self.names.push(field);
            }
        }
        Ok(())
    }

    /// The fields that are left in a row, up to the last with content or to a `#`.
    fn count_spare_fields(&mut self) -> usize {
        let fields = std::iter::from_fn(|| self.scanner.field());
        let numbered = fields.take_while(|field| !field.starts_with('#')).zip(1..);
        numbered.filter(|(field, _)| !field.is_empty()).last().map_or(0, |(_, count)| count)
    }
}

#[inline]
fn put<T>(slots: &mut std::slice::IterMut<T>, value: T) {
    *slots.next().expect("a piece has room for a row on each line") = value;
}
