"""Edge lists: SNAP, KONECT, CSV and TSV."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw._base.errors import OptionError, fix
from dmw.readers.tables.table import (
    Table,
    is_index,
    is_number,
    numbers_among,
    position,
    simplify,
)
from dmw.readers.text import Columns
from dmw.readers.weights import require_equal, weighted_graph
from dmw.spaces import edge_lists
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space

_ENDS = (
    re.compile(r"(source|src|from|start|tail)(node)?(id)?|(node|vertex|id)[1a]|u"),
    re.compile(r"(target|dst|dest|destination|to|end|head)(node)?(id)?|(node|vertex|id)[2b]|v"),
)
_NO_VALUE = ("na", "n/a", "nan", "inf", "null", "none")
LENGTH = re.compile(r"length|distance")


def read_edges(
    table: Table,
    *,
    columns: Sequence[int | str] | None = None,
    weight: int | str | Literal[True] | None = "auto",
    transform: str | None = None,
    header: bool | None = None,
    measure: ArrayLike | str | None = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """One edge a row. Nodes are integers if all their names are, and strings otherwise."""
    if columns is not None and not (isinstance(columns, list | tuple) and len(columns) == 2):
        raise ValueError(f"columns is {columns!r}; it must be a pair of positions or titles")
    if weight is False:
        raise OptionError("weight is False", fix("to count hops", weight=None))
    weight = True if transform and weight == "auto" else weight
    if table.width < 2:
        raise OptionError(
            f"line {table.line_number(0)} has one field, but an edge needs two", fix(separator=...)
        )
    is_named = any(
        isinstance(column, str) and column != "auto" for column in (*(columns or ()), weight)
    )
    skip = _count_header_rows(table, is_named) if header is None else int(header)
    titles = table.titles_above(skip)

    given = _given_ends(table, titles, columns)
    others = [column for column in range(table.width) if not is_index(titles, column)]
    if not given and len(others) > 3 and not is_konect(table):
        raise OptionError(
            f"it has {table.width} columns", fix("to say which two hold the nodes", columns=...)
        )
    ends = given or (others[:2] if len(others) >= 2 else [0, 1])
    others = [column for column in others if column not in ends]
    length = _length_column(table, weight, titles, ends, others)
    found = _parse(table, skip, ends, {} if length is None else {length: "r"})

    if found.names:
        _refuse_lost_rows(table, skip)
        if others and not given and length is None:
            _refuse_third_column_of_nodes(table, skip, found, others)
    if header is None and (found.names or table.starts_with_column_numbers()):
        _refuse_doubtful_header(table, skip, found, ends)
    if weight == "auto" and length is None:
        for column in others:
            _require_constant(table, skip, column, found.integers[:, 0] != found.integers[:, 1])

    nodes, edges = (
        (tuple(found.names), found.integers)
        if found.names
        else edge_lists.index_edges(found.integers, None)
    )
    weights, choice = (None, None) if length is None else (found.reals[:, 0], True)
    return weighted_graph(nodes, edges, weights, choice, transform, measure, disconnected)


def _count_header_rows(table: Table, is_named: bool) -> int:
    """Rows of words above a column of numbers, or else a first row with the usual titles."""
    rows = table.rows
    if not rows[0][0] and table.header_rows():
        return table.header_rows()
    has_values = (any(is_number(f) or f.lower() in _NO_VALUE for f in row) for row in rows)
    words = next((i for i, has_value in enumerate(has_values) if has_value), len(rows))
    numeric = (
        all(is_number(row[column]) for row in rows[words:] if column < len(row))
        for column in range(table.width)
    )
    if words == 1 and len(rows) > 1 and any(numeric):
        return 1
    for index, row in enumerate(rows[: min(words, 3)]):
        if titled_ends(list(map(simplify, row))) and set(map(simplify, row)) != {"u", "v"}:
            return index + 1
    return int(is_named)


def is_konect(table: Table) -> bool:
    return re.match(r"% ?a?sym\b", table.text) is not None


def titled_ends(titles: list[str]) -> list[int] | None:
    """The columns with titles like source and target."""
    found = [[i for i, title in enumerate(titles) if pattern.fullmatch(title)] for pattern in _ENDS]
    return [*found[0], *found[1]] if len(found[0]) == len(found[1]) == 1 else None


def _given_ends(
    table: Table, titles: list[str], columns: Sequence[int | str] | None
) -> list[int] | None:
    """The columns of nodes, if the caller or the header names them."""
    if columns is None:
        return titled_ends(titles)
    ends = [position("columns", column, titles, table.width) for column in columns]
    if ends[0] == ends[1]:
        raise ValueError(f"columns is {columns!r}; it must name two different columns")
    return ends


def _length_column(
    table: Table, weight: Any, titles: list[str], ends: list[int], others: list[int]
) -> int | None:
    if weight is None:
        return None
    if weight == "auto":
        named = [
            column for column in others if LENGTH.fullmatch("".join(titles[column : column + 1]))
        ]
        return named[0] if len(named) == 1 else None
    if weight is True:
        if "weight" not in titles and len(others) != 1:
            raise ValueError(
                f"weight is True, but {len(others)} columns are left; give a position or a title"
            )
        weight = "weight" if "weight" in titles else others[0]
    column = position("weight", weight, titles, table.width)
    if column in ends:
        raise ValueError(f"weight is {weight!r}, but that column holds nodes")
    return column


def _parse(table: Table, skip: int, ends: list[int], kinds: dict[int, str]) -> Columns:
    try:
        return table.columns(kinds | dict.fromkeys(ends, "d"), skip)
    except ValueError as error:
        found = table.columns(kinds | dict.fromkeys(ends, "n"), skip)
        numbers = numbers_among(found.names)
        if len(numbers) <= 2 and len(numbers) < len(found.names):
            return found
        if len(numbers) == len(found.names) and not all(map(str.isdigit, numbers)):
            raise OptionError(str(error), fix("if it holds coordinates", kind="points")) from None
        # One row of words among numbers is a stray header or footer, not an edge of its own.
        is_word = np.array([not is_number(name) for name in found.names])[found.integers]
        is_stray = (is_word[:, 0] == is_word[:, 1]).all() and 0 < is_word.sum() <= 4
        # A missing value would join all the nodes that have one.
        words = {name.lower() for name in found.names} - set(numbers)
        if is_stray or (words and words <= set(_NO_VALUE)):
            raise error from None
        return found


def _refuse_lost_rows(table: Table, skip: int) -> None:
    """Among names, what looks like a title or a comment may be an edge."""
    for line, row in table.titles:
        if skip == 0 and len(row) > 1:
            raise ValueError(
                f"line {line.number} has {len(row)} fields, but {table.width} are expected"
            )
    for row in table.commented_rows():
        if not titled_ends([simplify(field.lstrip("#%")) for field in row]):
            raise OptionError(
                f"{row[0]!r} could start a comment or name a node",
                fix("if it is a comment", comments="#%"),
                fix("if it is not", comments=""),
            )


def _refuse_doubtful_header(table: Table, skip: int, found: Columns, ends: list[int]) -> None:
    """A header may differ from an edge only in that its two names never come again."""
    first = table.rows[0]
    if skip == 0:
        is_doubtful = len(found.integers) > 1 and not any(
            end in found.integers[1:] for end in found.integers[0]
        )
    else:
        is_doubtful = any(field in found.names for i, field in enumerate(first) if i in ends)
    has_number = any(is_number(field) for i, field in enumerate(first) if i not in ends)
    if is_doubtful and not (has_number and found.names):
        raise table.doubtful_header("an edge")


def _refuse_third_column_of_nodes(
    table: Table, skip: int, found: Columns, others: list[int]
) -> None:
    names = set(found.names)
    for row in table.rows[skip:]:
        for column, field in enumerate(row):
            if column in others and field in names and not is_number(field):
                raise OptionError(
                    f"{field!r} in column {column} is also a node",
                    fix("to say which two hold the nodes", columns=...),
                )


def _require_constant(table: Table, skip: int, column: int, is_edge: NDArray[np.bool_]) -> None:
    """Refuse a column that varies and could hold weights: one with digits, as in 3km."""
    if not any(
        re.search(r"\d", field) for row in table.rows[skip:] for field in row[column : column + 1]
    ):
        return
    try:
        values: NDArray[Any] = table.columns({column: "r"}, skip).reals
    except ValueError:
        values = table.columns({column: "n"}, skip).integers
    require_equal(values[is_edge], f"the numbers in column {column}", column)
