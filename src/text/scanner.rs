//! The grammar of rows, fields, quotes and comments.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};
use memchr::{memchr, memchr2};

use super::Passage;
use super::numbers::{leading_natural, leading_real};

/// How a table is written.
#[derive(Clone, Copy, Debug)]
pub struct Dialect<'a> {
    /// The ASCII character between fields, or `None` for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// Whether a number's fraction follows a comma.
    pub decimal_comma: bool,
    /// The characters that make a line a comment when it starts with one.
    pub comments: &'a [u8],
    /// Whether any `#` starts a comment. Otherwise only one between spaces does, since `#tag` may
    /// be a name.
    pub has_remarks: bool,
}

/// A position in a passage, which moves forward a field at a time.
///
/// Quoted cells between separators are `csv_core`'s to read. The rest is what a CSV reader does
/// not do: runs of white space, padding, comments, and the tuples and dictionaries of networkx.
pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    line: usize,
    dialect: Dialect<'a>,
    /// Made at the first hard cell, since that takes longer than reading a small file.
    csv: Option<Box<Reader>>,
    /// The end of the last line in which a bracket or a quote had no mate, and of the last in which
    /// a dictionary had none. Looking only once in a line keeps the time linear.
    unbalanced_until: usize,
    no_dictionary_until: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(passage: Passage<'a>, dialect: Dialect<'a>) -> Self {
        let Passage { text, first_line: line } = passage;
        Self { text, at: 0, line, dialect, csv: None, unbalanced_until: 0, no_dictionary_until: 0 }
    }

    /// Moves past any comments to the next line, which may be blank, and returns its number.
    #[inline]
    pub fn start_line(&mut self) -> Option<usize> {
        while self.at < self.text.len() {
            self.skip_padding();
            match self.peek() {
                Some(first) if self.dialect.comments.contains(&first) => self.end_line(),
                _ => return Some(self.line),
            }
        }
        None
    }

    /// Moves to the next line that has a field with content, and returns its number.
    #[inline]
    pub fn start_row(&mut self) -> Option<usize> {
        loop {
            let (line, start) = (self.start_line()?, self.at);
            if let [b'"', first, ..] | [first, ..] = self.rest()
                && first.is_ascii_alphanumeric()
                && Some(*first) != self.dialect.separator
            {
                return Some(line);
            }
            if std::iter::from_fn(|| self.field()).any(|field| !field.is_empty()) {
                (self.at, self.line) = (start, line);
                return Some(line);
            }
            self.end_line();
        }
    }

    /// Moves past the end of this line.
    #[inline]
    pub fn end_line(&mut self) {
        let end = if self.peek() == Some(b'\n') { self.at } else { self.line_end() };
        (self.at, self.line) = ((end + 1).min(self.text.len()), self.line + 1);
    }

    /// Whether the next field is surely none, without reading it.
    #[inline]
    pub fn is_at_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n'))
    }

    /// Whether a separator came last, so that at the end of a row an empty cell follows it.
    pub fn is_after_separator(&self) -> bool {
        let before = self.text[..self.at].trim_end_matches(' ').bytes().next_back();
        self.dialect.separator.is_some_and(|separator| before == Some(separator))
    }

    /// The next field, if it is a natural number in plain digits. This is only a shortcut.
    #[inline]
    pub fn plain_natural(&mut self) -> Option<i64> {
        self.take(leading_natural)
    }

    /// The next field, if it is a finite number with no quotes. This is only a shortcut.
    #[inline]
    pub fn plain_real(&mut self) -> Option<f64> {
        if self.dialect.decimal_comma { None } else { self.take(leading_real) }
    }

    /// The next field, if it starts with a letter or a digit. This is only a shortcut.
    #[inline]
    pub fn plain_word(&mut self) -> Option<&'a str> {
        self.peek()?.is_ascii_alphanumeric().then(|| self.bare())
    }

    #[inline]
    fn take<T>(&mut self, leading: impl Fn(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        self.skip_padding();
        let (value, length) = leading(self.rest())?;
        let end = self.at + length;
        // The caller may have chosen a separator that numbers hold too.
        let is_cut = self.dialect.separator.is_some_and(|byte| {
            !matches!(byte, b',' | b'\t' | b';') && self.rest()[..length].contains(&byte)
        });
        (self.ends_field(end) && !is_cut).then(|| {
            self.pass_field(end);
            value
        })
    }

    /// The next field in this row, trimmed and unquoted.
    pub fn field(&mut self) -> Option<Cow<'a, str>> {
        self.skip_padding();
        let grouped = match (self.peek()?, self.dialect.separator) {
            (b'\n', _) => return None,
            (b'#', _) if self.is_at_remark() => return None,
            (b'"', Some(separator)) => self.quoted_cell(separator),
            (b'"', None) => self.quoted_word(),
            // Python writes ", " inside brackets, so only these two separators can be there.
            (b'(' | b'[' | b'{', None | Some(b',')) => self.dictionary().or_else(|| self.tuple()),
            _ => None,
        };
        Some(grouped.unwrap_or_else(|| Cow::Borrowed(self.bare())))
    }

    #[inline]
    fn bare(&mut self) -> &'a str {
        let rest = self.rest();
        let length = match self.dialect.separator {
            Some(separator) => memchr2(separator, b'\n', rest),
            None => rest.iter().position(u8::is_ascii_whitespace),
        };
        let mut field = &self.text[self.at..self.at + length.unwrap_or(rest.len())];
        if self.dialect.has_remarks {
            field = field.split_once('#').map_or(field, |(before, _)| before);
        }
        self.pass_field(self.at + field.len());
        field.trim_ascii_end()
    }

    /// A cell as RFC 4180 has it, which may span lines. Any other quote is part of a bare field.
    fn quoted_cell(&mut self, separator: u8) -> Option<Cow<'a, str>> {
        let rest = self.rest();
        // Nearly every cell ends at its second quote, and the full reader is half as quick.
        let length = memchr2(b'"', b'\n', &rest[1..])?;
        let (start, stop) = (self.at + 1, self.at + 1 + length);
        if rest[1 + length] == b'"' && self.ends_field(stop + 1) {
            self.pass_field(stop + 1);
            return Some(Cow::Borrowed(&self.text[start..stop]));
        }
        let end = self.cell_end(separator)?;
        let inside = self.text[start..end].trim_ascii_end().strip_suffix('"')?;
        self.line += inside.bytes().filter(|&byte| byte == b'\n').count();
        self.pass_field(end);
        Some(unescaped(inside))
    }

    /// Where the cell that starts here ends, unless its quote is never closed.
    fn cell_end(&mut self, separator: u8) -> Option<usize> {
        let rest = self.rest();
        let csv = self.csv.get_or_insert_with(|| {
            let mut builder = ReaderBuilder::new();
            Box::new(builder.delimiter(separator).terminator(Terminator::Any(b'\n')).build())
        });
        csv.reset();
        let (mut length, mut unquoted) = (0, [0; 64]);
        loop {
            // The last line of a file may lack its newline.
            let input = if length < rest.len() { &rest[length..] } else { b"\n" };
            let (outcome, read, _) = csv.read_field(input, &mut unquoted);
            length += read;
            match outcome {
                ReadFieldResult::Field { .. } => return Some(self.at + length - 1),
                _ if length > rest.len() => return None,
                _ => {}
            }
        }
    }

    /// Words in quotes, up to a quote that is not doubled and that white space follows.
    fn quoted_word(&mut self) -> Option<Cow<'a, str>> {
        let (mut quotes, mut previous) = (0, b' ');
        let group = self.group(|byte| {
            // R puts a backslash before a quote, where others double it.
            quotes += usize::from(byte == b'"' && previous != b'\\');
            previous = byte;
            byte == b'"' && quotes % 2 == 0
        })?;
        Some(unescaped(&group[1..group.len() - 1]))
    }

    /// The attributes that networkx writes at the end of a line.
    fn dictionary(&mut self) -> Option<Cow<'a, str>> {
        if !self.rest().starts_with(b"{'") || self.at < self.no_dictionary_until {
            return None;
        }
        let end = self.line_end();
        let attributes = self.text[self.at..end].trim_ascii_end();
        if !attributes.ends_with('}') {
            self.no_dictionary_until = end;
            return None;
        }
        self.at = end;
        Some(Cow::Borrowed(attributes))
    }

    /// A tuple or a list as Python prints it, with a space after each comma and nowhere else.
    /// The names `(a` and `b)` thus stay apart.
    fn tuple(&mut self) -> Option<Cow<'a, str>> {
        let (mut depth, mut previous, mut is_regular) = (0, b'(', true);
        let group = self.group(|byte| {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
            let ends_single = previous == b',' && byte == b')';
            is_regular &= ends_single || (previous == b',') == byte.is_ascii_whitespace();
            previous = byte;
            depth == 0 && is_regular
        });
        group.map(Cow::Borrowed)
    }

    /// The text up to the first byte in this line that `closes` it and also ends a field.
    fn group(&mut self, mut closes: impl FnMut(u8) -> bool) -> Option<&'a str> {
        if self.at < self.unbalanced_until {
            return None;
        }
        let line = self.rest().iter().take_while(|&&byte| byte != b'\n');
        let mut ends = line.zip(self.at + 1..).filter(|&(&byte, _)| closes(byte));
        let Some((_, end)) = ends.find(|&(_, end)| self.ends_field(end)) else {
            self.unbalanced_until = self.line_end();
            return None;
        };
        let group = &self.text[self.at..end];
        self.pass_field(end);
        Some(group)
    }

    fn is_at_remark(&self) -> bool {
        let Dialect { separator, comments, has_remarks, .. } = self.dialect;
        has_remarks
            || (separator.is_none() && comments.contains(&b'#') && self.ends_field(self.at + 1))
    }

    #[inline]
    fn ends_field(&self, at: usize) -> bool {
        self.text.as_bytes().get(at).is_none_or(|&byte| match self.dialect.separator {
            Some(separator) => byte == separator || byte == b'\n',
            None => byte.is_ascii_whitespace(),
        })
    }

    /// Moves past a field that ends at `end`, and past the separator there.
    #[inline]
    fn pass_field(&mut self, end: usize) {
        let separator = self.dialect.separator.unwrap_or(b' ');
        self.at = end + usize::from(self.text.as_bytes().get(end) == Some(&separator));
    }

    #[inline]
    fn skip_padding(&mut self) {
        while let Some(byte @ (b' ' | b'\t' | b'\r' | b'\x0c')) = self.peek()
            && Some(byte) != self.dialect.separator
        {
            self.at += 1;
        }
    }

    fn line_end(&self) -> usize {
        memchr(b'\n', self.rest()).map_or(self.text.len(), |length| self.at + length)
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

fn unescaped(inside: &str) -> Cow<'_, str> {
    if inside.contains('"') { inside.replace("\"\"", "\"").into() } else { inside.into() }
}
