"""CAJAL's table of intracellular distances: a name and a condensed matrix in each row."""

from __future__ import annotations

from collections import Counter

from numpy.typing import ArrayLike

from dmw.readers.files import File, blaming
from dmw.readers.tables.delimited import TextTable
from dmw.spaces.space import Space


def read_cajal(
    file: File,
    *,
    measure: ArrayLike | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: str | None = None,
    header: bool | None = None,
) -> dict[str, Space]:
    """Each row's space, by its name."""
    table = TextTable(file.path, file.text(), separator, decimal, comments, header)
    table.refuse_lost_rows()
    if table.width < 2:
        raise ValueError("each row must hold a name, and then a condensed matrix of distances")
    names = table.names(0)
    ((commonest, count),) = Counter(names).most_common(1)
    if count > 1:
        raise ValueError(f"the name {commonest!r} is used by more than one row")
    spaces = {}
    for name, row in zip(names, table.reals(range(1, table.width)), strict=True):
        with blaming(f"row {name!r}"):
            spaces[name] = Space.from_distances(row, measure=measure)
    return spaces
