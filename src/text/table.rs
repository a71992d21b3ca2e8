//! Rows of equal width.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_128;

use super::fields::{Dialect, integer, real, split};
use super::{in_pieces, joined};
use crate::error::ensure;
use crate::runtime::Context;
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
    /// Any text, which stands among the integers as its position in the names.
    Name,
}

/// The fields of each type, row after row.
#[derive(Debug, Default, PartialEq)]
pub struct Columns {
    /// The integers, ids and numbers of names.
    pub integers: Vec<i64>,
    /// The reals.
    pub reals: Vec<f64>,
    /// The distinct names, sorted.
    pub names: Vec<String>,
}

/// Reads every row of `text`, whose first line has the number `first_line`. Empty rows are skipped.
///
/// ```
/// use dmw::text::{Dialect, Kind, parse};
/// let dialect = Dialect { separator: Some(b';'), decimal_comma: true, comments: b"#" };
/// let kinds = [Kind::Name, Kind::Real];
/// let columns = dmw::runtime::unwatched(1, |context| parse("\"a;b\";1,5\n;\n", 1, dialect, &kinds, context));
/// assert_eq!(columns.map(|c| (c.names, c.reals)).unwrap(), (vec!["a;b".into()], vec![1.5]));
/// ```
pub fn parse(
    text: &str,
    first_line: usize,
    dialect: Dialect,
    kinds: &[Kind],
    context: &Context,
) -> Result<Columns> {
    let parts = in_pieces((text, first_line), context, |piece, line| {
        parse_piece(piece, line, dialect, kinds)
    })?;
    let mut columns = Columns {
        integers: joined(parts.iter().map(|part| &part.integers[..]))?,
        reals: joined(parts.iter().map(|part| &part.reals[..]))?,
        names: Vec::new(),
    };
    if kinds.contains(&Kind::Name) {
        let whole = kinds.iter().filter(|kind| !matches!(kind, Kind::Skip | Kind::Real));
        let cells = columns.integers.iter_mut().zip(whole.cycle());
        let slots = cells.filter(|(_, kind)| **kind == Kind::Name).map(|(slot, _)| slot);
        columns.names = number_names(parts.iter().map(|part| &part.names[..]), slots, context)?;
    }
    Ok(columns)
}

/// The distinct names in order. The position of each occurrence among them goes to its slot.
fn number_names<'a>(
    pieces: impl Iterator<Item = &'a [&'a str]>,
    slots: impl Iterator<Item = &'a mut i64>,
    context: &Context,
) -> Result<Vec<String>> {
    // A 128-bit hash stands for its name, which spares a cache miss on every comparison.
    let (mut numbers, mut names, mut found) =
        (HashTable::<([u64; 2], u32)>::new(), Vec::new(), Vec::new());
    for piece in pieces {
        context.check()?;
        let hashes: Vec<[u64; 2]> =
            piece.iter().map(|name| bytemuck::cast(xxh3_128(name.as_bytes()))).collect();
        for (&name, hash) in piece.iter().zip(hashes) {
            let entry = numbers.entry(hash[0], |entry| entry.0 == hash, |entry| entry.0[0]);
            let (_, number) = *entry.or_insert((hash, names.len() as u32)).get();
            if number as usize == names.len() {
                names.push((name.replace("\"\"", "\""), number));
            }
            found.push(number);
        }
    }
    // The first bytes nearly always decide, and need no trip to the heap.
    let head = |name: &str| {
        u128::from_be_bytes(std::array::from_fn(|at| *name.as_bytes().get(at).unwrap_or(&0)))
    };
    let mut names: Vec<_> =
        names.into_iter().map(|(name, number)| (head(&name), name, number)).collect();
    names.sort_unstable();
    let mut ranks = vec![0; names.len()];
    names.iter().zip(0..).for_each(|((.., number), rank)| ranks[*number as usize] = rank);
    slots.zip(found).for_each(|(slot, number)| *slot = ranks[number as usize]);
    Ok(names.into_iter().map(|(_, name, _)| name).collect())
}

/// What one piece holds. A name keeps a place among the integers until all can be numbered.
#[derive(Default)]
struct Piece<'a> {
    integers: Vec<i64>,
    reals: Vec<f64>,
    names: Vec<&'a str>,
}

fn parse_piece<'a>(
    text: &'a str,
    first_line: usize,
    dialect: Dialect,
    kinds: &[Kind],
) -> Result<Piece<'a>> {
    let (mut columns, mut row) = (Piece::default(), Vec::new());
    let needed = kinds.iter().rposition(|&kind| kind != Kind::Skip).map_or(0, |last| last + 1);
    let mut start = 0;
    for (end, line) in
        memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).zip(first_line..)
    {
        split(&text[start..end], dialect, &mut row);
        start = end + 1;
        if row.is_empty() {
            continue;
        }
        let (found, expected) = (row.len(), kinds.len());
        let is_complete = found >= if dialect.separator.is_some() { needed } else { expected };
        ensure!(
            is_complete && found <= expected,
            "line {line} has {found} fields, but {expected} are expected"
        );
        for (index, (&field, kind)) in row.iter().zip(kinds).enumerate() {
            let bad = |what| {
                Error::Invalid(format!(
                    "line {line}: field {} is {field:?}, which is not {what}",
                    index + 1
                ))
            };
            match kind {
                Kind::Skip => {}
                Kind::Id if matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]) => {
                    return Err(bad("an id"));
                }
                Kind::Integer | Kind::Id => columns
                    .integers
                    .push(integer(field, dialect).ok_or_else(|| bad("a whole number"))?),
                Kind::Real => {
                    columns.reals.push(real(field, dialect).ok_or_else(|| bad("a finite number"))?)
                }
                Kind::Name if field.is_empty() => return Err(bad("a name")),
                Kind::Name => {
                    columns.integers.push(0);
                    columns.names.push(field);
                }
            }
        }
    }
    Ok(columns)
}
