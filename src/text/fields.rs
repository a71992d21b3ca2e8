//! One line into fields, and one field into a number.

use std::borrow::Cow;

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

pub fn real(field: &str, dialect: Dialect) -> Option<f64> {
    let spelled = match dialect.decimal_comma {
        // Beside decimal commas, a point could only group thousands.
        true if field.contains('.') => return None,
        true => Cow::Owned(field.replace(',', ".")),
        false => Cow::Borrowed(field),
    };
    spelled.parse().ok().filter(|value: &f64| value.is_finite())
}

/// The value of a field under either decimal mark, for working out how a table is written.
pub fn number(field: &str) -> Option<f64> {
    let has_bare_comma = field.starts_with(',') || field.ends_with(',');
    let decimal_comma = field.contains(',') && !has_bare_comma;
    real(field, Dialect { separator: None, decimal_comma, comments: b"" })
}

pub fn integer(field: &str, dialect: Dialect) -> Option<i64> {
    let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < (1_u64 << 53) as f64;
    field.parse().ok().or_else(|| real(field, dialect).filter(is_exact).map(|value| value as i64))
}
