//! Rows of delimited text into columns of numbers and names.
//!
//! The caller has decoded the text, made every line end in `\n`, and worked out its dialect.

use std::borrow::Cow;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_128;

use crate::error::ensure;
use crate::runtime::{Context, memory};
use crate::{Error, Result};

/// The bytes of text in one unit of work.
const PIECE: usize = 1 << 18;

/// How a table is written.
#[derive(Clone, Copy, Debug)]
pub struct Dialect<'a> {
    /// The ASCII character between fields, or `None` for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// Whether a number's fraction follows a comma.
    pub decimal_comma: bool,
    /// The characters that make a line a comment when it starts with one.
    pub comments: &'a [u8],
}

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

fn joined<'a, T: Copy + 'a>(parts: impl Iterator<Item = &'a [T]> + Clone) -> Result<Vec<T>> {
    let mut whole = memory::reserved(parts.clone().map(<[T]>::len).sum(), "the numbers in a file")?;
    parts.for_each(|part| whole.extend_from_slice(part));
    Ok(whole)
}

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

/// The fields of one line, trimmed and unquoted, without any empty ones at its end.
/// A comment has no fields, and a `#` after white space starts one in a space-separated line.
pub fn split<'a>(line: &'a str, dialect: Dialect, fields: &mut Vec<&'a str>) {
    fields.clear();
    let bytes = line.as_bytes();
    // Nearly every line has no quote and no mark of a comment, and takes the short way.
    let is_plain = |byte: &u8| (*byte > b'#') | (*byte == b' ') | (*byte == b'\t');
    let first = line.trim_ascii_start().bytes().next();
    if bytes.iter().fold(true, |all, byte| all & is_plain(byte))
        && first.is_some_and(|first| !dialect.comments.contains(&first))
        && dialect.separator.is_none()
    {
        return fields.extend(line.split_ascii_whitespace());
    }
    let is_padding = |byte: u8| byte.is_ascii_whitespace() && Some(byte) != dialect.separator;
    let is_end = |byte: u8| dialect.separator.map_or(byte.is_ascii_whitespace(), |end| byte == end);
    let skip = |from: usize, goes_on: &dyn Fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|&&byte| goes_on(byte)).count()
    };
    let mut at = 0;
    while at < bytes.len() {
        let start = skip(at, &is_padding);
        let Some(first) = bytes.get(start) else { break };
        let is_remark = *first == b'#'
            && dialect.separator.is_none()
            && bytes.get(start + 1).is_none_or(u8::is_ascii_whitespace);
        if is_remark || (at == 0 && dialect.comments.contains(first)) {
            break;
        }
        let closing = if *first == b'"' { closing_quote(bytes, start) } else { None };
        let end = skip(closing.unwrap_or(start), &|byte| !is_end(byte));
        let field = line[start..end].trim_ascii_end();
        let is_quoted = closing == Some(start + field.len().max(1) - 1);
        fields.push(if is_quoted { &field[1..field.len() - 1] } else { field });
        at = end + 1;
    }
    while fields.last() == Some(&"") {
        fields.pop();
    }
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

fn real(field: &str, dialect: Dialect) -> Option<f64> {
    let spelled = match dialect.decimal_comma {
        // Beside decimal commas, a point could only group thousands.
        true if field.contains('.') => return None,
        true => Cow::Owned(field.replace(',', ".")),
        false => Cow::Borrowed(field),
    };
    spelled.parse().ok().filter(|value: &f64| value.is_finite())
}

fn integer(field: &str, dialect: Dialect) -> Option<i64> {
    let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < (1_u64 << 53) as f64;
    field.parse().ok().or_else(|| real(field, dialect).filter(is_exact).map(|value| value as i64))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::runtime::unwatched;

    const SPACED: Dialect = Dialect { separator: None, decimal_comma: false, comments: b"#" };

    #[test]
    fn long_texts_keep_their_order_and_line_numbers() {
        let mut text: String = (0..200_000).map(|n| format!("{n} {n}.5\n")).collect();
        let read =
            |text: &str| unwatched(3, |c| parse(text, 1, SPACED, &[Kind::Id, Kind::Real], c));
        assert!(read(&text).unwrap().integers.into_iter().eq(0..200_000));
        text.push_str("\n7 seven\n");
        let message = "line 200002: field 2 is \"seven\", which is not a finite number";
        assert_eq!(read(&text).unwrap_err().to_string(), message);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn any_text_gives_a_count_for_each_line_or_an_error(
            text in "[-0-9vfé\"/.# \t\n]{0,40}",
            keyword in prop::option::of(Just("v")),
        ) {
            match unwatched(1, |c| parse_lists(&text, 1, SPACED, keyword, c)) {
                Ok(Lists { numbers, counts }) => {
                    prop_assert_eq!(counts.len(), text.split_terminator('\n').count());
                    prop_assert_eq!(counts.iter().map(|&n| n.max(0)).sum::<i64>(), numbers.len() as i64);
                }
                Err(error) => prop_assert!(error.to_string().starts_with("line ")),
            }
        }

        #[test]
        fn names_are_numbered_in_sorted_order(names in prop::collection::vec("a{0,17}[a-cé]{1,2}", 1..30)) {
            let columns = unwatched(1, |c| parse(&names.join("\n"), 1, SPACED, &[Kind::Name], c)).unwrap();
            prop_assert!(columns.names.is_sorted_by(|a, b| a < b));
            prop_assert!(columns.integers.iter().map(|&at| &columns.names[at as usize]).eq(&names));
        }

        #[test]
        fn any_text_gives_whole_rows_or_an_error(
            text in "[-0-9eé\",;.# \t\n]{0,40}",
            separator in prop::option::of(prop::sample::select(&b",;\t"[..])),
            decimal_comma: bool,
        ) {
            let dialect = Dialect { separator, decimal_comma, ..SPACED };
            match unwatched(1, |c| parse(&text, 1, dialect, &[Kind::Name, Kind::Real], c)) {
                Ok(columns) => prop_assert_eq!(columns.integers.len(), columns.reals.len()),
                Err(error) => prop_assert!(error.to_string().starts_with("line ")),
            }
        }
    }
}
