"""What a table of text holds: edges, points, distances or similarities."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.errors import Fix, OptionError, fix
from dmw.readers.files import File, call, plain_name
from dmw.readers.tables.edges import is_konect, read_edges, titled_ends
from dmw.readers.tables.matrices import read_distances, read_similarities
from dmw.readers.tables.points import coordinate_columns, read_points
from dmw.readers.tables.table import Table, is_number, simplify
from dmw.spaces.space import Space

EDGE_SUFFIXES = (".edges", ".edgelist", ".el", ".cedge")
POINT_SUFFIXES = (".xyz", ".pts")

KINDS: dict[str, Callable[..., Space]] = {
    "edges": read_edges,
    "points": read_points,
    "distances": read_distances,
    "similarities": read_similarities,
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
    checks.choice("kind", kind, None, *KINDS)
    if options.get("header") not in (None, True, False):
        raise ValueError(f"header is {options['header']!r}; it must be None, True or False")
    text, name = file.text(), plain_name(file.path)
    if text.startswith("%%MatrixMarket"):
        raise OptionError("it is a MatrixMarket file", fix(format="mtx"))
    table = Table(text, separator, decimal, comments, name.endswith(POINT_SUFFIXES))
    table.refuse_commented_data()
    if kind := kind or _declared_kind(name, table, options):
        return call(KINDS[kind], table, options)

    if "columns" not in options:
        _require_edge_like(table)
    try:
        space = call(read_edges, table, options)
    except ValueError as error:
        if not all(map(is_number, table.rows[-1])):
            raise
        cause, *fixes = error.args
        raise OptionError(cause, *fixes, fix("if it holds points", kind="points")) from None
    if isinstance(space.nodes, np.ndarray):
        if table.header_rows() or options.get("header"):
            raise ambiguity(f"it holds whole numbers under the titles {', '.join(table.rows[0])}")
        rows = text.count("\n")
        if len(space) >= (1.5 if rows > 10 else 2) * max(rows, 4):
            raise ambiguity("it holds whole numbers that seldom repeat")
    return space


def ambiguity(finding: str, *more: Fix) -> OptionError:
    return OptionError(
        f"{finding}, which could be points, edges, distances or similarities",
        *(fix(kind=kind) for kind in ("points", "edges", "distances")),
        fix("for an adjacency matrix", kind="similarities", transform="inverse"),
        *more,
    )


def _declared_kind(name: str, table: Table, options: Mapping[str, Any]) -> str | None:
    """The kind, if the options, the titles or the file's name leave no doubt."""
    headers = [list(map(simplify, row)) for row in table.rows[:3] if not any(map(is_number, row))]
    if "weight" in options or any(map(titled_ends, headers)):
        return "edges"
    axes = [column for titles in headers for column in coordinate_columns(titles)]
    rows = ([row[column] for column in axes if column < len(row)] for row in table.rows)
    has_axes = any(fields and all(map(is_number, fields)) for fields in rows)
    if has_axes or table.is_spatial or options.keys() & {"metric", "labels", "attributes"}:
        return "points"
    if name.endswith(EDGE_SUFFIXES) or name.startswith("out.") or is_konect(table):
        return "edges"
    if "transform" in options and "columns" not in options and table.width > 3:
        return "similarities"
    return None


def _require_edge_like(table: Table) -> None:
    """An untitled table is taken for edges only if it starts with names or natural numbers."""
    rows = [row for row in table.rows if any(map(is_number, row))]
    firsts = [_value(field) for row in rows for field in row[:2] if is_number(field)]
    if any(value < 0 or value % 1 for value in firsts):
        raise ambiguity("its first columns hold negative numbers or fractions")
    if rows and table.width > 3:
        raise ambiguity(
            f"it has {table.width} columns", fix("to say which two hold the nodes", columns=...)
        )
    square = [tuple(row[-len(rows) :]) for row in rows]
    if 1 < len(rows) <= table.width and square == list(zip(*square, strict=False)):
        diagonal = {row[index] for index, row in enumerate(square)}
        if len(diagonal) == 1 and all(is_number(f) and _value(f) in (0, 1) for f in diagonal):
            raise ambiguity("it holds a symmetric square of numbers")


def _value(field: str) -> float:
    return _core.number(field) or 0.0
