"""An array as a table with no titles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw.readers.tables.table import Matrix, Table
from dmw.readers.text import Columns, is_whole


@dataclass
class ArrayTable(Table):
    """A 1-D array is one column."""

    array: NDArray[Any]

    def __post_init__(self) -> None:
        if self.array.ndim not in (1, 2) or not self.array.size:
            raise ValueError(f"its array has shape {self.array.shape}; it needs rows of entries")
        self.array = self.array.reshape(len(self.array), -1)
        self.width = self.array.shape[1]

    @property
    def height(self) -> int:
        return len(self.array)

    def columns(self, kinds: Mapping[int, str]) -> Columns:
        def of_kind(letters: str) -> NDArray[Any]:
            chosen = sorted(column for column, kind in kinds.items() if kind in letters)
            return self.array if len(chosen) == self.width else self.array[:, chosen]

        reals, whole, names = of_kind("ro"), of_kind("idn"), []
        reals = checks.floats("the array", reals, 2) if reals.size else np.zeros(reals.shape)
        if "r" in kinds.values():
            checks.finite("the array", reals)
        if "n" in kinds.values():
            distinct, positions = np.unique(whole, return_inverse=True)
            names, whole = list(map(str, distinct.tolist())), positions.reshape(whole.shape)
        elif whole.size and not _are_integers(whole):
            raise ValueError("its nodes are not whole numbers")
        return Columns(whole.astype(np.int64, copy=False), reals, names)

    def matrix(self, index: bool | None) -> Matrix:
        if index:
            raise ValueError("index is True, but an array has no names")
        return Matrix(checks.floats("the array", self.array, 2))


def _are_integers(values: NDArray[Any]) -> bool:
    if values.dtype.kind == "f":
        return bool((is_whole(values) & (np.abs(values) < np.float64(2**53))).all())
    return values.dtype.kind in "biu" and int(values.max()) < 2**63
