"""What a table of text holds: edges, points, distances or similarities."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from dmw import _checks
from dmw.readers import _arrays
from dmw.readers._edges import read_edges, titled_ends
from dmw.readers._files import File, call, options_of, plain_name
from dmw.readers._table import Table, is_number, simplify
from dmw.space import Space

EDGE_SUFFIXES = (".edges", ".edgelist", ".el", ".cedge")
POINT_SUFFIXES = (".xyz", ".pts")

_READERS: dict[str, Callable[..., Space]] = {
    "edges": read_edges,
    "points": _arrays.read_points,
    "distances": _arrays.read_distances,
    "similarities": _arrays.read_similarities,
}


def read_table(
    file: File,
    *,
    kind: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: str | None = None,
    **options: Any,
) -> Space:
    """The other options are those of the kind."""
    _checks.choice("kind", kind, None, *_READERS)
    if options.get("header") not in (None, True, False):
        raise ValueError(f"header is {options['header']!r}; it must be None, True or False")
    text = file.text()
    if text.startswith("%%MatrixMarket"):
        raise ValueError("it is a MatrixMarket file; pass format='mtx'")
    table = Table(text, separator, decimal, "#%" if comments is None else comments)
    kind = kind or _declared_kind(plain_name(file.path), table, options)
    reader = _READERS[kind or "edges"]
    if "comments" in options_of(reader):
        options["comments"] = comments
    if kind is None:
        _require_edge_like(table)
    try:
        space = call(reader, table, options)
    except ValueError as error:
        is_numeric = kind is None and all(map(is_number, table.rows[-1]))
        hint = ". It was read as edges; for points, pass kind='points'" * is_numeric
        raise ValueError(f"{error}{hint}") from None
    is_numbered = kind is None and isinstance(space.nodes, np.ndarray) and len(space) > 15
    if is_numbered and len(space) > 1.5 * text.count("\n"):
        raise _arrays.ambiguity("it holds whole numbers that seldom repeat")
    return space


def _declared_kind(name: str, table: Table, options: Mapping[str, Any]) -> str | None:
    """The kind, if the options, the titles or the file's name leave no doubt."""
    headers = [list(map(simplify, row)) for row in table.rows[:3] if not any(map(is_number, row))]
    is_pair = isinstance(columns := options.get("columns"), list | tuple) and len(columns) == 2
    if "weight" in options or any(map(titled_ends, headers)):
        return "edges"
    axes = [column for titles in headers for column in _arrays.coordinate_columns(titles)]
    has_axes = axes and any(
        all(is_number("".join(row[c : c + 1])) for c in axes) for row in table.rows
    )
    if has_axes or "metric" in options or "labels" in options or name.endswith(POINT_SUFFIXES):
        return "points"
    return "edges" if is_pair or name.endswith(EDGE_SUFFIXES) or name.startswith("out.") else None


def _require_edge_like(table: Table) -> None:
    """An untitled table is taken for edges only if it starts with names or natural numbers."""
    rows = [row for row in table.rows if any(map(is_number, row))]
    if not rows or table.text.startswith(("% sym", "% asym", "%sym", "%asym")):  # KONECT
        return
    firsts = [field for row in rows for field in row[:2] if is_number(field)]
    if any(_value(field) < 0 or _value(field) % 1 for field in firsts):
        raise _arrays.ambiguity("its first columns hold negative numbers or fractions")
    if table.width > 3:
        raise ValueError(
            f"{_arrays.ambiguity(f'it has {table.width} columns')}. For edges, columns=(0, 1) says "
            "which hold the nodes, and weight=2 which holds lengths"
        )
    size = min(len(rows), table.width)
    corner = [row[len(row) - size :] for row in rows[-size:]]
    if (
        len(rows) <= table.width
        and size > 1
        and corner == [list(row) for row in zip(*corner, strict=False)]
    ):
        diagonal = {row[index] for index, row in enumerate(corner)}
        if len(diagonal) == 1 and all(is_number(f) and _value(f) in (0, 1) for f in diagonal):
            raise _arrays.ambiguity("it holds a symmetric square of numbers")


def _value(field: str) -> float:
    """What a number is worth; 0 for something like an IP address."""
    try:
        return float(field.replace(",", "."))
    except ValueError:
        return 0.0
