"""Square tables of distances or similarities."""

from __future__ import annotations

from typing import Any

from dmw._base.arrays import Floats
from dmw.readers.tables.table import Table, is_number
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space, renamed


def read_distances(table: Table, *, measure: Any = None) -> Space:
    """A square matrix, or a condensed one in a single row or column."""
    matrix, names = _matrix(table)
    is_condensed = names is None and min(matrix.shape) == 1 and matrix.any()
    space = Space.from_distances(matrix.ravel() if is_condensed else matrix, measure=measure)
    return space if names is None else renamed(space, names)


def read_similarities(
    table: Table,
    *,
    transform: Any = None,
    measure: Any = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """A square matrix."""
    matrix, names = _matrix(table)
    space = Space.from_similarities(
        matrix, transform=transform, measure=measure, disconnected=disconnected
    )
    return space if names is None else renamed(space, names)


def _matrix(table: Table) -> tuple[Floats, list[str] | None]:
    """The numbers, without any row and column of names; and those names.

    Names may be numbers too, so the shape decides where it can.
    """
    height, width = table.count_rows(), table.width
    has_header = is_named = not is_number(table.rows[0][0])
    if width == 1:
        is_named = False
    elif height == width + 1 or (height == width - 1 and width > 2):
        has_header, is_named = height > width, height < width
    matrix = table.reals(list(range(is_named, width)), has_header)
    across = table.rows[0][is_named:] if has_header and width > 1 else None
    down = table.names(0, has_header) if is_named else None
    if (across or down) and not len(matrix) == matrix.shape[1] == len(down or across or ()):
        raise ValueError(f"it has names, but its numbers have the shape {matrix.shape}, not square")
    if across and down and across != down and sorted(across) == sorted(down):
        raise ValueError("its rows and its columns are in different orders; sort them alike")
    return matrix, down or across
