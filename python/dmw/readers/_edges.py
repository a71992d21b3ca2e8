"""Edge lists: SNAP, KONECT, CSV and TSV."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dmw import _checks, _graphs
from dmw.readers._table import Columns, Table, is_number
from dmw.space import Disconnected, Space

_ENDS = (
    re.compile(r"(source|src|from|start|tail)(node)?(id)?|(node|vertex|id)[1a]|u"),
    re.compile(r"(target|dst|dest|destination|to|end|head)(node)?(id)?|(node|vertex|id)[2b]|v"),
)
_LENGTH = re.compile(r"length|distance")


def read_edges(
    text: str,
    *,
    columns: Sequence[int | str] | None = None,
    weight: int | str | Literal[True] | None = "auto",
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: str | None = None,
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """One edge a row. Nodes are integers if all their names are, and strings otherwise."""
    if text.startswith("%%MatrixMarket"):
        raise ValueError(
            "it is a MatrixMarket file; pass scipy.io.mmread(path) to Space.from_graph"
        )
    table = Table(text, separator, decimal, "#%" if comments is None else comments)
    if table.width < 2:
        raise ValueError(
            f"line {table.line_number(0)} has one field, but an edge needs two; pass separator="
        )
    is_named = any(isinstance(column, str) for column in columns or ()) or (
        isinstance(weight, str) and weight != "auto"
    )
    skip = _count_header_rows(table, is_named) if header is None else int(header)
    titles = [_simplify(title) for title in table.rows[skip - 1]] if skip else []

    ends = _end_columns(table, titles, columns, is_konect=re.match(r"% ?a?sym\b", text) is not None)
    others = [column for column in range(table.width) if column not in ends]
    length = _length_column(weight, titles, others)
    kinds = {} if length is None else {length: "r"}
    found = _parse(table, skip, ends, kinds)
    if header is None and found.names:
        _refuse_doubtful_header(table, skip, found, ends)
    if comments is None and found.names:
        for row in table.commented_rows():
            if not _titled_ends([_simplify(field.lstrip("#%")) for field in row]):
                raise ValueError(
                    f"{row[0]!r} could start a comment or name a node; pass comments='#%' or ''"
                )
    if weight == "auto" and length is None:
        for column in others:
            _require_constant(table, skip, column, found.integers[:, 0] != found.integers[:, 1])

    edges: NDArray[Any] = found.integers
    if found.names:
        edges = np.array(found.names, object)[edges]
    lengths = None if length is None else found.reals[:, 0]
    return Space.from_edges(edges, lengths=lengths, measure=measure, disconnected=disconnected)


def _simplify(title: str) -> str:
    return re.sub(r"[\s_.-]", "", title.lower())


def _count_header_rows(table: Table, is_named: bool) -> int:
    """Rows of words above a column of numbers, or else a first row with the usual titles."""
    rows = table.rows
    words = next((i for i, row in enumerate(rows) if any(map(is_number, row))), len(rows))
    numeric = (
        all(is_number(row[column]) for row in rows[words:] if column < len(row))
        for column in range(table.width)
    )
    if words == 1 and len(rows) > 1 and any(numeric):
        return 1
    for index, row in enumerate(rows[: min(words, 3)]):
        if _titled_ends(list(map(_simplify, row))) and set(map(_simplify, row)) != {"u", "v"}:
            return index + 1
    return int(is_named)


def _titled_ends(titles: list[str]) -> list[int] | None:
    found = [[i for i, title in enumerate(titles) if pattern.fullmatch(title)] for pattern in _ENDS]
    return [*found[0], *found[1]] if len(found[0]) == len(found[1]) == 1 else None


def _position(argument: str, column: int | str, titles: list[str], width: int) -> int:
    if not isinstance(column, str):
        return _checks.whole(argument, column, 0, width - 1)
    if titles.count(_simplify(column)) != 1:
        raise ValueError(f"{argument} is {column!r}, but the header has the titles {titles}")
    return titles.index(_simplify(column))


def _end_columns(
    table: Table, titles: list[str], columns: Sequence[int | str] | None, is_konect: bool
) -> list[int]:
    if columns is not None:
        ends = [_position("columns", column, titles, table.width) for column in columns]
        if len(ends) != 2 or ends[0] == ends[1]:
            raise ValueError(f"columns is {columns!r}; it must name the two columns of nodes")
        return ends
    if table.width > 3 and not is_konect and not _titled_ends(titles):
        raise ValueError(
            f"it has {table.width} columns; say which two hold the nodes, as in columns=(0, 1), "
            "and which holds lengths, as in weight=2"
        )
    return _titled_ends(titles) or [0, 1]


def _length_column(weight: Any, titles: list[str], others: list[int]) -> int | None:
    if weight is None:
        return None
    if weight == "auto":
        named = [column for column in others if titles and _LENGTH.fullmatch(titles[column])]
        return named[0] if len(named) == 1 else None
    if weight is True:
        if "weight" not in titles and len(others) != 1:
            raise ValueError(
                f"weight is True, but {len(others)} columns are left; give a position or a title"
            )
        weight = "weight" if "weight" in titles else others[0]
    column = _position("weight", weight, titles, len(others) + 2)
    if column not in others:
        raise ValueError(f"weight is {weight!r}, but that column holds nodes")
    return column


def _spell(table: Table, kinds: dict[int, str]) -> str:
    return "".join(kinds.get(column, "-") for column in range(table.width))


def _parse(table: Table, skip: int, ends: list[int], kinds: dict[int, str]) -> Columns:
    try:
        return table.columns(_spell(table, kinds | dict.fromkeys(ends, "d")), skip)
    except ValueError as error:
        found = table.columns(_spell(table, kinds | dict.fromkeys(ends, "n")), skip)
        numbers = [name for name in found.names if is_number(name)]
        if len(numbers) == len(found.names) and not all(map(str.isdigit, numbers)):
            raise ValueError(f"{error}; a table of fractions is not a list of edges") from None
        # One row of words among numbers is a stray header or footer, not an edge of its own.
        is_word = np.array([not is_number(name) for name in found.names])[found.integers]
        if len(numbers) > 2 and (is_word[:, 0] == is_word[:, 1]).all() and 0 < is_word.sum() <= 4:
            raise error from None
        return found


def _refuse_doubtful_header(table: Table, skip: int, found: Columns, ends: list[int]) -> None:
    """Among names, a header differs from an edge only in that its two words never come again."""
    first = table.rows[0]
    if skip == 0:
        is_doubtful = (
            len(found.integers) > 1 and not np.isin(found.integers[1:], found.integers[0]).any()
        )
    else:
        is_doubtful = table.width == 2 and any(name in found.names for name in first)
    if is_doubtful and not any(is_number(field) for i, field in enumerate(first) if i not in ends):
        raise ValueError(
            f"line {table.line_number(0)} ({', '.join(first)}) could be a header or an edge; "
            "pass header=True or header=False"
        )


def _require_constant(table: Table, skip: int, column: int, is_edge: NDArray[np.bool_]) -> None:
    try:
        values: NDArray[Any] = table.columns(_spell(table, {column: "r"}), skip).reals
    except ValueError:
        if not any(is_number(field) for row in table.rows for field in row[column : column + 1]):
            return  # Words cannot be weights.
        raise
    _graphs.require_equal(values[is_edge], f"weight={column} (the column's position)")
