//! Both parsers, on long texts and on noise.

use proptest::prelude::*;

use super::lists::Lists;
use super::*;
use crate::runtime::unwatched;

const SPACED: Dialect = Dialect { separator: None, decimal_comma: false, comments: b"#" };

#[test]
fn long_texts_keep_their_order_and_line_numbers() {
    let mut text: String = (0..200_000).map(|n| format!("{n} {n}.5\n")).collect();
    let read = |text: &str| unwatched(3, |c| parse(text, 1, SPACED, &[Kind::Id, Kind::Real], c));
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
