"""Telling a table's titles and header from its data, in its first rows."""

from __future__ import annotations

from collections import Counter
from itertools import takewhile

from dmw.readers.tables import titles
from dmw.readers.tables.dialect import SAMPLE_COLUMNS, holds_attributes
from dmw.readers.text import Row, is_count, is_number, is_word

# The titles that stand over a column of names, beside titles that are numbers.
_CORNERS = ("id", "index", "name", "label", "node", "region", "sample")


def staircase_start(rows: list[Row]) -> int | None:
    """Where the rows begin that each have one field more than the last, as a triangle's do."""
    start = len(rows) - 1
    while start > 0 and len(rows[start - 1].fields) == len(rows[start].fields) - 1:
        start -= 1
    is_numeric = all(is_number(row.fields[-1]) for row in rows[start + 1 :])
    return start if len(rows) - start > 2 and len(rows[start].fields) <= 2 and is_numeric else None


def find_width(rows: list[Row]) -> tuple[int, int]:
    """The usual number of cells in a row, and how many of those are ever filled."""
    counts = Counter(row.n_cells for row in rows[len(rows) // 2 :])
    n_cells = max(counts, key=counts.__getitem__)
    return n_cells, max(len(row.fields) for row in rows if row.n_cells == n_cells)


def count_titles(rows: list[Row], width: int) -> int:
    """The leading rows of words that do not fit the table. A bad row of data is not one."""

    def is_title(row: Row) -> bool:
        return len(row.fields) != width and any(map(is_word, row.fields[:2]))

    return len(list(takewhile(is_title, rows)))


def count_header_rows(rows: list[list[str]]) -> int:
    """The rows up to one with the usual titles, or else those with words above numbers."""
    rows = [row[:SAMPLE_COLUMNS] for row in rows]
    first = rows[0]
    if holds_attributes(first):
        return 0
    is_counting = first == ["", *map(str, range(len(first) - 1))]
    has_corner = titles.simplify(first[0]) in _CORNERS and all(map(is_count, first[1:]))
    has_blank_corner = not first[0] and all(map(is_word, first[1:]))
    if is_counting or (has_corner and len(first) > 2) or (has_blank_corner and len(first) > 2):
        return 1
    wordy = list(takewhile(lambda row: not any(map(is_number, row)), rows))
    for count, row in enumerate(wordy[:3], 1):
        if _has_usual_titles(row):
            return count
    below = rows[len(wordy) :]
    numeric = [
        column
        for column in range(max(map(len, wordy), default=0))
        if not any(is_word(row[column]) for row in below if column < len(row))
    ]
    is_header = [any(is_word(row[c]) for c in numeric if c < len(row)) for row in wordy]
    return max((count for count, found in enumerate(is_header, 1) if found and below), default=0)


def _has_usual_titles(row: list[str]) -> bool:
    """A row of just u and v could as well be an edge."""
    simplified = list(map(titles.simplify, row))
    is_of_edges = bool(titles.ends(simplified)) and set(simplified) != {"u", "v"}
    return is_of_edges or titles.are_of_nodes(simplified)


def leaves_out_the_index(line: str, fields: list[str], width: int) -> bool:
    """Whether a line is a header as R writes one, with no title over the rows' names."""
    is_usual = " ".join(fields[:2]).lower() in ("from to", "source target", "x y", "v1 v2")
    return len(fields) == width - 1 > 1 and (is_usual or line.count('"') == 2 * len(fields))
