"""Tables of numbers, in text or in NPY: points, distances and similarities."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from dmw import _checks, _graphs
from dmw._checks import Floats
from dmw.readers._files import File, parsing_as
from dmw.readers._numbered import weighted_graph
from dmw.readers._table import Table, is_index, is_number, position, simplify
from dmw.space import Disconnected, Metric, Space, renamed

_LATITUDES, _LONGITUDES = ("lat", "latitude"), ("lon", "lng", "long", "longitude")
_NOT_COORDINATES = ("label", "class", "cluster", "type", "name", "weight", "mass")


def read_points(
    table: Table,
    *,
    columns: Sequence[int | str] | None = None,
    metric: Metric | None = None,
    labels: int | str | None = None,
    measure: Any = None,
    header: bool | None = None,
) -> Space:
    """One point a row. ``labels`` and ``measure`` may name columns."""
    skip = _count_header_rows(table, columns) if header is None else int(header)
    titles = list(map(simplify, table.rows[skip - 1])) if skip else []
    named = {
        option: position(option, column, titles, table.width)
        for option, column in (("labels", labels), ("measure", measure))
        if isinstance(column, str | int)
    }
    if columns is None:
        chosen = coordinate_columns(titles) or _unclaimed(table, titles, skip, set(named.values()))
    elif isinstance(columns, list | tuple | range) and columns:
        chosen = [position("columns", column, titles, table.width) for column in columns]
    else:
        raise ValueError(f"columns is {columns!r}; it must be a list of positions or titles")
    points = _reals(table, chosen, skip)
    is_counting = np.array_equal(points[:, 0], np.arange(len(points)) + (points[0, 0] == 1))
    if columns is None and not titles and is_counting and min(points.shape) > 1 and len(points) > 4:
        raise ValueError(
            f"column {chosen[0]} counts the rows, and could be an index or a coordinate; "
            "say which columns hold coordinates, as in columns=(1, 2)"
        )
    if "measure" in named:
        measure = _reals(table, [named["measure"]], skip)[:, 0]
    found = None if labels is None else _labels(table, named["labels"], skip)
    is_globe = titles and [titles[c] in _LATITUDES for c in chosen if c < len(titles)] == [
        True,
        False,
    ]
    metric = metric or (
        "haversine" if is_globe and titles[chosen[1]] in _LONGITUDES else "euclidean"
    )
    return Space.from_points(points, metric=metric, measure=measure, labels=found)


def coordinate_columns(titles: list[str]) -> list[int]:
    """The columns titled x, y and perhaps z; or latitude and longitude."""
    for axes in (["x"], ["y"], ["z"]), (["x"], ["y"]), (_LATITUDES, _LONGITUDES):
        found = [[i for i, title in enumerate(titles) if title in axis] for axis in axes]
        if all(len(matches) == 1 for matches in found):
            return [matches[0] for matches in found]
    return []


def read_distances(table: Table, *, measure: Any = None) -> Space:
    """A square matrix, or a condensed one in a single row or column."""
    matrix, names = _matrix(table)
    is_condensed = names is None and min(matrix.shape) == 1 and matrix.any()
    space = Space.from_distances(matrix.ravel() if is_condensed else matrix, measure=measure)
    return space if names is None else renamed(space, names)


def read_similarities(
    table: Table, *, transform: Any = None, measure: Any = None, disconnected: Disconnected = "far"
) -> Space:
    """A square matrix."""
    matrix, names = _matrix(table)
    space = Space.from_similarities(
        matrix, transform=transform, measure=measure, disconnected=disconnected
    )
    return space if names is None else renamed(space, names)


def read_npy(
    file: File,
    *,
    kind: str | None = None,
    columns: Sequence[int] | None = None,
    metric: Metric = "euclidean",
    weight: int | str | None = "auto",
    transform: Any = None,
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """An array has no titles, so ``kind`` must say what it holds."""
    data = file.data()
    with parsing_as("NPY"):
        _require_whole(io.BytesIO(data), len(data))
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    if kind is None:
        raise ambiguity(f"it holds an array of shape {array.shape}")
    if kind == "distances":
        return Space.from_distances(array, measure=measure)
    if kind == "similarities":
        return Space.from_similarities(
            array, transform=transform, measure=measure, disconnected=disconnected
        )
    width = array.shape[1] if array.ndim == 2 else 0
    chosen = [_checks.whole("columns", column, 0, width - 1) for column in columns or ()]
    if _checks.choice("kind", kind, "points", "edges", "distances", "similarities") == "points":
        return Space.from_points(
            array[:, chosen] if chosen else array, metric=metric, measure=measure
        )
    nodes, edges = _graphs.index_edges(
        array[:, chosen or [0, 1]] if width in (2, 3) or chosen else array, None
    )
    others = [column for column in range(width) if column not in (chosen or [0, 1])]
    if isinstance(weight, int) and weight is not True:
        others = [_checks.whole("weight", weight, 0, width - 1)]
    if len(others) > 1 and weight is not None:
        raise ValueError(
            f"{len(others)} columns could hold weights; pass weight=None or a position"
        )
    weights = (
        _checks.floats("the weights", array[:, others[0]], 1)
        if others and weight is not None
        else None
    )
    choice = True if isinstance(weight, int) else weight
    return weighted_graph(nodes, edges, weights, choice, transform, measure, disconnected)


def ambiguity(finding: str) -> ValueError:
    return ValueError(
        f"{finding}, which could be points, edges, distances or similarities; "
        "pass kind='points', 'edges', 'distances' or 'similarities'"
    )


def _require_whole(stream: io.BytesIO, size: int) -> None:
    """NumPy allocates whatever the header claims before it reads."""
    formats = np.lib.format
    is_first = formats.read_magic(stream) == (1, 0)
    shape, _, dtype = (
        formats.read_array_header_1_0 if is_first else formats.read_array_header_2_0
    )(stream)
    if np.prod(shape, dtype=float) * dtype.itemsize > size and not dtype.hasobject:
        raise ValueError(f"its header announces the shape {shape}")


def _reals(table: Table, columns: list[int], skip: int) -> Floats:
    distinct = sorted(set(columns))
    reals = table.columns(dict.fromkeys(distinct, "r"), skip).reals
    return reals if columns == distinct else reals[:, list(map(distinct.index, columns))]


def _labels(table: Table, column: int, skip: int) -> Any:
    """Integers if all are, and strings otherwise."""
    try:
        return table.columns({column: "d"}, skip).integers[:, 0]
    except ValueError:
        return _names(table, column, skip)


def _names(table: Table, column: int, skip: int) -> list[str]:
    found = table.columns({column: "n"}, skip)
    return [found.names[number] for number in found.integers[:, 0].tolist()]


def _count_header_rows(table: Table, columns: object) -> int:
    first = table.rows[0]
    if not first[0] and columns is None:  # pandas leaves the index untitled.
        return 1
    is_counting = first == list(map(str, range(len(first)))) and len(first) > 1
    if is_counting and not all(field.isdigit() for row in table.rows for field in row):
        raise ValueError(
            f"line {table.line_number(0)} could be a header of column numbers or a point; "
            "pass header=True or header=False"
        )
    return table.header_rows()


def _unclaimed(table: Table, titles: list[str], skip: int, claimed: set[int]) -> list[int]:
    """Every column but a first one of names, an index, and those that other options take."""
    chosen = [c for c in range(table.width) if c not in claimed and not is_index(titles, c)]
    rows = table.rows[skip:]
    if chosen[:1] == [0] and len(chosen) > 1 and not any(is_number(row[0]) for row in rows if row):
        del chosen[0]
    for column in chosen:
        if "".join(titles[column : column + 1]) in _NOT_COORDINATES:
            raise ValueError(
                f"the column {titles[column]!r} may not be a coordinate; pass columns= to choose "
                "the coordinates, or give it to labels= or measure="
            )
    if not chosen:
        raise ValueError("no column is left for coordinates")
    return chosen


def _matrix(table: Table) -> tuple[Floats, list[str] | None]:
    """The numbers, without any row and column of names; and those names.

    Names may be numbers too, so the shape decides where it can.
    """
    height, width = table.count_rows(), table.width
    if height == width > 1:
        has_header = is_named = not is_number(table.rows[0][0])
    else:
        is_column = width == 1
        has_header = not is_number(table.rows[0][0]) if is_column else height == width + 1
        is_named = height == width - 1 and width > 2
    matrix = _reals(table, list(range(is_named, width)), has_header)
    across = table.rows[0][is_named:] if has_header and width > 1 else None
    down = _names(table, 0, has_header) if is_named else None
    if (across or down) and matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"it has names, but its numbers have the shape {matrix.shape}, not square")
    if across and down and across != down and sorted(across) == sorted(down):
        raise ValueError("its rows and its columns are in different orders; sort them alike")
    return matrix, down or across
