"""An array as a table with no titles."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw.readers.tables.table import Table
from dmw.readers.text import Columns


class ArrayTable(Table):
    """Its entries are numbers already, and it has no header, names or comments."""

    def __init__(self, array: NDArray[Any]) -> None:
        values = checks.floats("the array", array, 1, 2)
        if not values.size:
            raise ValueError("it has no rows of data")
        self._array, self.width = array.reshape(len(array), -1), values.size // len(values)
        self.rows, self.text, self.titles, self.is_spatial = [["0"] * self.width], "", [], False

    def starts_with_column_numbers(self) -> bool:
        return False

    def commented_rows(self) -> Iterator[list[str]]:
        yield from ()

    def last_row(self) -> list[str]:
        return []

    def line_number(self, row: int) -> int:
        return row + 1

    def count_rows(self) -> int:
        # No row or column holds names, whatever the shape suggests.
        return self.width

    def columns(self, kinds: str | Mapping[int, str], skip: int) -> Columns:
        listed = list(enumerate(kinds)) if isinstance(kinds, str) else sorted(kinds.items())
        whole = self._array[:, [column for column, kind in listed if kind in "idn"]]
        if not np.isfinite(whole).all() or (whole % 1).any():
            raise ValueError("its nodes must be whole numbers")
        reals = self._array[:, [column for column, kind in listed if kind == "r"]]
        return Columns(whole.astype(np.int64), reals.astype(np.float64), [])
