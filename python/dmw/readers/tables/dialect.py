"""Working out a table's separator and decimal mark, by parsing its first rows in each way."""

from __future__ import annotations

import re
from collections import Counter

from dmw._base import checks
from dmw._base.errors import OptionError, fix
from dmw.readers.text import Dialect, Row, first_lines, first_rows, is_number, is_word

SAMPLE_ROWS = 30
# A wide table shows what it is in its first columns.
SAMPLE_COLUMNS = 40

_GROUPED = re.compile(r"[-+]?\d{1,3}((\.\d{3})+,|(,\d{3})+\.|([ '\xa0\u202f]\d{3})+,)\d+")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ATTRIBUTES = re.compile(r"""\{(['"].*)?\}""")


def holds_attributes(fields: list[str]) -> bool:
    """Whether a row ends in a dictionary of attributes, as networkx writes an edge."""
    return _ATTRIBUTES.fullmatch(fields[-1]) is not None


def split_sample(text: str, dialect: Dialect, separator: str | None) -> tuple[Dialect, list[Row]]:
    """The dialect with its separator, which is found unless it is given; and the first rows."""
    if separator is None:
        return _find_separator(text, dialect)
    is_character = isinstance(separator, str) and len(separator) == 1 and separator.isascii()
    if not is_character or separator in '"\n\r':
        raise ValueError(f"separator is {separator!r}; it must be one ASCII character")
    dialect = dialect._replace(separator=None if separator == " " else separator)
    return dialect, first_rows(text, dialect, SAMPLE_ROWS)


def _find_separator(text: str, spaced: Dialect) -> tuple[Dialect, list[Row]]:
    def split(separator: str | None) -> tuple[Dialect, list[Row]]:
        dialect = spaced._replace(separator=separator)
        return dialect, first_rows(text, dialect, SAMPLE_ROWS)

    by_spaces = split(None)
    words = _body(
        [row for row in by_spaces[1] if len(row.fields) > 1 or row.fields[0].strip(",;|")]
    )
    if _fits(words) and not any(is_word(f) for row in words for f in row[:SAMPLE_COLUMNS]):
        # Plain numbers may be padded with any mix of spaces and tabs.
        by_tabs = split("\t")
        return by_tabs if _do_tabs_mark_cells(text, by_tabs[1], by_spaces[1]) else by_spaces

    found = {separator: split(separator) for separator in "\t;|,"}
    cells = {separator: _body(rows) for separator, (_, rows) in found.items()}
    fitting = [key for key in found if _fits(cells[key]) and not _is_in_words(cells[key], words)]
    # One that divides every row alike is surer than one that divides only the last few.
    fitting = [key for key in fitting if _is_even_throughout(found[key][1])] or fitting
    if "\t" in fitting:
        return found["\t"]
    if "," in fitting and _are_commas_in_numbers([words, *(cells[k] for k in fitting if k != ",")]):
        fitting.remove(",")
    if len(fitting) == 1 and _could_be_spaced(by_spaces[1], found[fitting[0]][1]):
        fitting.append(" ")
    if len(fitting) > 1:
        cause = f"its fields could be separated by any of {fitting}"
        raise OptionError(cause, *(fix(separator=separator) for separator in fitting))
    return found[fitting[0]] if fitting else by_spaces


def _body(rows: list[Row]) -> list[list[str]]:
    """The second half of a sample, which has no title or header, with all its cells."""
    return [row.fields + [""] * (row.n_cells - len(row.fields)) for row in rows[len(rows) // 2 :]]


def _fits(rows: list[list[str]]) -> bool:
    return 2 * sum(len(row) > 1 for row in rows) > len(rows)


def _is_even(rows: list[list[str]]) -> bool:
    return _fits(rows) and len(set(map(len, rows))) == 1


def _is_even_throughout(rows: list[Row]) -> bool:
    return len({row.n_cells for row in rows}) == 1


def _do_tabs_mark_cells(text: str, by_tabs: list[Row], by_spaces: list[Row]) -> bool:
    """Whether two tabs in a row leave a cell empty, and are not just padding."""
    body = _body(by_tabs)
    if not _fits(body) or any(" " in field for row in body for field in row):
        return False
    if body == _body(by_spaces):
        head = first_lines(text, by_tabs[-1].line)
        if text.find(" ", sum(map(len, head)) + len(head)) < 0:
            return True
    ((n_cells, _),) = Counter(row.n_cells for row in by_tabs).most_common(1)
    full = [row.fields for row in by_tabs if row.n_cells == n_cells]
    return len({sum(map(bool, fields)) for fields in full}) > 1


def _is_in_words(cells: list[list[str]], words: list[list[str]]) -> bool:
    """Whether a separator that gives ``cells`` only cuts up the ``words`` between spaces."""
    if all(map(holds_attributes, words)):
        return not all(map(holds_attributes, cells))
    if not _is_even(words):
        return False
    return any(len(row) == 1 for row in cells) or _count_cut(cells) > _count_cut(words)


def _count_cut(rows: list[list[str]]) -> int:
    """How many fields have only one end of a pair of quotes or brackets."""
    return sum(
        field.count('"') % 2 or sum(map(field.count, "([{")) != sum(map(field.count, ")]}"))
        for row in rows
        for field in row[:SAMPLE_COLUMNS]
    )


def _are_commas_in_numbers(splits: list[list[list[str]]]) -> bool:
    """Whether some other separator leaves every comma inside a number."""
    for rows in filter(_fits, splits):
        with_commas = (field for row in rows for field in row if "," in field)
        if all(is_number(field) or _GROUPED.fullmatch(field) for field in with_commas):
            return True
    return False


def _could_be_spaced(by_spaces: list[Row], by_other: list[Row]) -> bool:
    """Whether spaces make better sense of the rows, so that the other mark may be in names."""
    if _is_graph(by_spaces) and not _is_graph(by_other):
        return True
    if not _is_even_throughout(by_spaces) or by_spaces[0].n_cells < 2:
        return False

    def end_in_numbers(rows: list[Row]) -> bool:
        return all(is_number(row.fields[-1]) for row in rows)

    has_weights = by_spaces[0].n_cells == 3 and end_in_numbers(by_spaces)
    is_undivided = any(row.n_cells == 1 for row in by_other)
    return is_undivided or (has_weights and not end_in_numbers(by_other))


def _is_graph(rows: list[Row]) -> bool:
    """Whether the rows are of one width, and some name comes in both of the first two columns."""
    pairs = [row.fields[:2] for row in rows if len(row.fields) > 1]
    return _is_even(_body(rows)) and not {u for u, _ in pairs}.isdisjoint(v for _, v in pairs)


def find_decimal(rows: list[Row], separator: str | None, given: str | None) -> str:
    """The decimal mark, unless it is given."""
    if given is not None:
        return checks.choice("decimal", given, ".", ",")

    def fields_with(mark: str) -> list[str]:
        return [field for row in rows for field in row.fields[:SAMPLE_COLUMNS] if mark in field]

    with_commas = fields_with(",")
    if grouped := next(filter(_GROUPED.fullmatch, with_commas), None):
        raise ValueError(f"{grouped!r} groups its digits; save it without thousands separators")
    mark, marked = ",", list(filter(is_number, with_commas))
    if not marked:
        # Spreadsheets write semicolons where the point marks thousands.
        mark, marked = ".", list(filter(is_number, fields_with("."))) if separator == ";" else []
    if marked and all(map(_COULD_BE_THOUSANDS.fullmatch, marked)):
        raise OptionError(
            f"the {mark!r} in {marked[0]!r} could mark decimals or thousands",
            fix("if it marks decimals", decimal=mark),
            "save the file without thousands separators",
        )
    return mark
