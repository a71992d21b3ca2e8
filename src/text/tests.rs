//! The parsers, on long texts and on noise.

use proptest::prelude::*;

use super::table::Columns;
use super::*;
use crate::runtime::unwatched;

const SPACED: Dialect =
    Dialect { separator: None, decimal_comma: false, comments: b"#", has_remarks: false };
const CSV: Dialect = Dialect { separator: Some(b','), ..SPACED };

fn table(text: &str, dialect: Dialect, kinds: &[Kind]) -> Result<Columns> {
    unwatched(3, |context| parse(Passage::from_line(text, 1), dialect, kinds, false, context))
}

fn fields(text: &str, dialect: Dialect) -> Vec<Vec<String>> {
    let found = rows(Passage::from_line(text, 1), dialect, usize::MAX);
    found.into_iter().map(|(_, fields)| fields).collect()
}

#[test]
fn long_texts_keep_their_order_and_line_numbers() {
    let mut text: String = (0..100_000).map(|n| format!("{n} {n}.5\n# a comment\n")).collect();
    let read = |text: &str| table(text, SPACED, &[Kind::Id, Kind::Real]);
    assert!(read(&text).unwrap().integers.into_iter().eq(0..100_000));
    text.push_str("\n7 seven\n");
    let message = "line 200002: field 2 is \"seven\", which is not a finite number";
    assert_eq!(read(&text).unwrap_err().to_string(), message);
}

#[test]
fn no_piece_ends_inside_a_quoted_cell() {
    let text: String = (0..100_000).map(|n| format!("{n},\"a\n1,b\n\"\"c\"\n")).collect();
    let columns = table(&text, CSV, &[Kind::Id, Kind::Skip]).unwrap();
    assert!(columns.integers.into_iter().eq(0..100_000));
}

#[test]
fn quotes_and_brackets_hold_a_field_together() {
    for (text, dialect, expected) in [
        ("a \"b, \"\"c\"\" d\"\t#e # f", SPACED, vec!["a", "b, \"c\" d", "#e"]),
        ("(0, (1, 2)) [3, 4] {'a': '} '}", SPACED, vec!["(0, (1, 2))", "[3, 4]", "{'a': '} '}"]),
        ("(0, 1), \"a,b\" ,{'a': 1, 'b': 2}", CSV, vec!["(0, 1)", "a,b", "{'a': 1, 'b': 2}"]),
        ("(a b) {'c': 1}", SPACED, vec!["(a", "b)", "{'c': 1}"]),
        ("(a,b)", CSV, vec!["(a", "b)"]),
        ("(a \"b 5\"x", SPACED, vec!["(a", "\"b", "5\"x"]),
        ("\"a,5\" nail,,", CSV, vec!["\"a", "5\" nail", "", ""]),
        ("1 2#3 4", Dialect { has_remarks: true, ..SPACED }, vec!["1", "2"]),
    ] {
        assert_eq!(fields(text, dialect), [expected], "{text}");
    }
}

#[test]
fn open_brackets_take_linear_time() {
    assert_eq!(fields(&"( \"a {' ".repeat(300_000), SPACED)[0].len(), 900_000);
}

proptest! {
    #![proptest_config(crate::testing::seeded(2000))]

    #[test]
    fn any_text_gives_lists_or_names_a_line(
        text in "[-0-9vfé\"/.#({ \t\n]{0,40}",
        keywords in prop::collection::vec("[vf]", 0..2),
    ) {
        match unwatched(1, |c| parse_lists(Passage::from_line(&text, 1), SPACED, &keywords, c)) {
            Ok(lists) => {
                prop_assert!(lists.lines.is_sorted_by(|a, b| a < b));
                prop_assert_eq!(lists.sizes.iter().sum::<i64>(), lists.numbers.len() as i64);
            }
            Err(error) => prop_assert!(error.to_string().starts_with("line ")),
        }
    }

    #[test]
    fn names_are_numbered_in_sorted_order(names in prop::collection::vec("a{0,17}[a-cé]{1,2}", 1..30)) {
        let columns = table(&names.join("\n"), SPACED, &[Kind::Name]).unwrap();
        prop_assert!(columns.names.is_sorted_by(|a, b| a < b));
        prop_assert!(columns.integers.iter().map(|&at| &columns.names[at as usize]).eq(&names));
    }

    #[test]
    fn the_shortcuts_agree_with_the_fields(
        text in "[-0-9eé\",;.#({}' \t\n]{0,40}|([0-9]{1,20}[ ,;.][-0-9.e]{1,5}\n){1,3}",
        separator in prop::option::of(prop::sample::select(&b",;\t.e"[..])),
        decimal_comma: bool,
    ) {
        let dialect = Dialect { separator, decimal_comma, ..SPACED };
        match table(&text, dialect, &[Kind::Integer, Kind::Real]) {
            Ok(columns) => {
                let rows = fields(&text, dialect);
                prop_assert_eq!(rows.len(), columns.n_rows);
                for (index, row) in rows.iter().enumerate() {
                    let (integer, real) = (columns.integers[index], columns.reals[index]);
                    prop_assert_eq!(numbers::integer(&row[0], decimal_comma), Some(integer));
                    prop_assert_eq!(row[1].replace(',', ".").parse(), Ok(real));
                }
            }
            Err(error) => prop_assert!(error.to_string().starts_with("line ")),
        }
    }
}
