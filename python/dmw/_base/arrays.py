"""Types of arrays, and small operations on them."""

from __future__ import annotations

import math
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from dmw import _core

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Indices: TypeAlias = NDArray[np.uint32]

_Array = TypeVar("_Array", bound=NDArray[Any])


def aligned(value: Any) -> Any:
    """An array in the layout that the core needs, which unpickling may lose; or any other value."""
    if isinstance(value, np.ndarray) and not (value.flags.aligned and value.flags.c_contiguous):
        return value.copy()
    return value


def frozen(values: _Array) -> _Array:
    """The same array, made read-only."""
    values.flags.writeable = False
    return values


def zeros(*shape: int) -> Floats:
    """Room for distances. Unlike ``np.zeros``, this refuses more than the free memory."""
    return _core.zeros(math.prod(shape)).reshape(shape)


def ragged_positions(starts: Integers, sizes: Integers) -> Integers:
    """The ``sizes[i]`` positions from each ``starts[i]`` on, one run after another."""
    found: Integers = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    found += np.arange(len(found))
    return found


def condensed_row(condensed: Floats, row: int, count: int) -> Floats:
    """A view of the distances from one of ``count`` items to those after it."""
    start = row * count - math.comb(row + 1, 2)
    return condensed[start : start + count - row - 1]


def square(condensed: Floats, count: int) -> Floats:
    """SciPy's ``squareform``, whose import takes longer than a small command."""
    matrix = zeros(count, count)
    for row in range(count):
        matrix[row, row + 1 :] = matrix[row + 1 :, row] = condensed_row(condensed, row, count)
    return matrix
