"""Tables with a point in each row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from dmw._base.arrays import Floats
from dmw._base.errors import OptionError, fix
from dmw.readers.tables.table import Table, is_index, is_number, position
from dmw.spaces.space import Metric, Space

_GLOBE = ("lat", "latitude"), ("lon", "lng", "long", "longitude")
_THIRD_AXIS = re.compile(r"z.*|depth|height|altitude|elevation")
_NOT_A_COORDINATE = re.compile(r"label|class|cluster|type|name|weight|mass|\w*(?<!centro)id")
_SUMMARY = re.compile(r"(grand |sub)?total:?|sum|mean|average", re.IGNORECASE)
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")


def read_points(
    table: Table,
    *,
    columns: Sequence[int | str] | None = None,
    metric: Metric | None = None,
    labels: Any = None,
    attributes: Sequence[int | str] | int | str | None = None,
    measure: Any = None,
    header: bool | None = None,
) -> Space:
    """``labels``, ``attributes`` and ``measure`` may name columns."""
    if header is None and table.starts_with_column_numbers():
        raise table.doubtful_header("a point")
    skip = table.header_rows() if header is None else int(header)
    titles = table.titles_above(skip)

    def positions(option: str, given: Any) -> list[int]:
        listed = given if isinstance(given, list | tuple | range) else [given]
        return [position(option, column, titles, table.width) for column in listed]

    claimed = [] if attributes is None else positions("attributes", attributes)
    found = table.reals(claimed, skip) if claimed else None
    if labels is not None and np.ndim(labels) == 0:
        claimed += positions("labels", labels)
        names = table.names(claimed[-1], skip)
        labels = [int(name) if _INTEGER.fullmatch(name) else name for name in names]
    if measure is not None and np.ndim(measure) == 0:
        claimed += positions("measure", measure)
        measure = table.reals(claimed[-1:], skip)[:, 0]

    chosen = (
        _default_columns(table, titles, skip, claimed)
        if columns is None
        else positions("columns", columns)
    )
    if not chosen:
        raise OptionError("no column is left for coordinates", fix(columns=...))
    if sorted(globe := _titled(titles, _GLOBE)) == sorted(chosen):
        chosen, metric = globe, metric or "haversine"
    points = table.reals(chosen, skip)
    if columns is None and not coordinate_columns(titles):
        _refuse_row_counter(points, chosen[0])
    if 0 not in chosen and _SUMMARY.fullmatch(last := "".join(table.last_row()[:1])):
        raise ValueError(f"its last row, {last!r}, looks like a summary and not a point; delete it")
    return Space.from_points(
        points, metric=metric or "euclidean", measure=measure, labels=labels, attributes=found
    )


def coordinate_columns(titles: list[str]) -> list[int]:
    """The columns titled x, y and perhaps z; or latitude and longitude."""
    x, y, z = ["x"], ["y"], ["z"]
    return _titled(titles, [x, y, z]) or _titled(titles, [x, y]) or _titled(titles, _GLOBE)


def _titled(titles: list[str], axes: Sequence[Sequence[str]]) -> list[int]:
    found = [[i for i, title in enumerate(titles) if title in axis] for axis in axes]
    return [matches[0] for matches in found] if all(len(m) == 1 for m in found) else []


def _default_columns(table: Table, titles: list[str], skip: int, claimed: list[int]) -> list[int]:
    """The titled ones; or else all but an index, a first one of names, and the ``claimed``."""
    free = [c for c in range(table.width) if c not in claimed and not is_index(titles, c)]
    if free[:1] == [0] and not any(is_number(row[0]) for row in table.rows[skip:] if row):
        del free[0]
    axes = coordinate_columns(titles)
    is_flat = axes == _titled(titles, [["x"], ["y"]])
    for column in free if titles else ():
        title = "".join(titles[column : column + 1])
        if _THIRD_AXIS.fullmatch(title) and is_flat if axes else _NOT_A_COORDINATE.fullmatch(title):
            raise OptionError(
                f"the column {title!r} may or may not be a coordinate",
                fix("to choose them", columns=...),
            )
    return axes or free[: 3 if table.is_spatial else None]


def _refuse_row_counter(points: Floats, column: int) -> None:
    is_counting = np.array_equal(points[:, 0], np.arange(len(points)) + (points[0, 0] == 1))
    if is_counting and len(points) > 4 and points.shape[1] > 1:
        raise OptionError(
            f"column {column} counts the rows, and could be an index or a coordinate",
            fix("to choose the coordinates", columns=...),
        )
