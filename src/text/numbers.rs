//! One field into a number.

/// How programs write that a value is missing, besides `nan`. Letter case does not matter.
const MISSING: [&str; 11] = [
    "",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "null",
    "none",
    "nan(ind)",
    "-nan(ind)",
    "1.#qnan",
    "-1.#ind",
];

/// The value of a field, which may be infinite, and is NaN if it is missing.
pub fn real(field: &str, decimal_comma: bool) -> Option<f64> {
    let value = match decimal_comma {
        // Beside decimal commas, a point could only group thousands.
        true if field.contains('.') => None,
        true => fast_float2::parse(field.replace(',', ".")).ok(),
        false => fast_float2::parse(field).ok(),
    };
    let is_missing = || MISSING.iter().any(|word| word.eq_ignore_ascii_case(field));
    value.or_else(|| is_missing().then_some(f64::NAN))
}

/// The value of a field under either decimal mark, for working out how a table is written.
pub fn number(field: &str) -> Option<f64> {
    let has_bare_comma = field.starts_with(',') || field.ends_with(',');
    real(field, field.contains(',') && !has_bare_comma)
}

/// A whole number, which may be spelled like `3.0` if a float holds it exactly.
pub fn integer(field: &str, decimal_comma: bool) -> Option<i64> {
    let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < (1_u64 << 53) as f64;
    let spelled_as_real = || real(field, decimal_comma).filter(is_exact).map(|value| value as i64);
    field.parse().ok().or_else(spelled_as_real)
}

/// The natural number that `bytes` start with, and its length, unless it has a leading zero.
#[inline]
pub fn leading_natural(bytes: &[u8]) -> Option<(i64, usize)> {
    /// Any number of this many digits fits in an `i64`.
    const MOST_DIGITS: usize = 18;
    let (mut value, mut length) = (0, 0);
    for digit in bytes.iter().take(MOST_DIGITS).map(|byte| byte.wrapping_sub(b'0')) {
        if digit > 9 {
            break;
        }
        (value, length) = (10 * value + i64::from(digit), length + 1);
    }
    (length == 1 || (length > 1 && bytes[0] != b'0')).then_some((value, length))
}

/// The finite number with a decimal point that `bytes` start with, and its length.
#[inline]
pub fn leading_real(bytes: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(bytes).ok().filter(|(value, _): &(f64, usize)| value.is_finite())
}
