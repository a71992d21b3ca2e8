"""NumPy's files."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw.readers.files import File, call, parsing_as
from dmw.readers.tables.array import ArrayTable
from dmw.readers.tables.kinds import KINDS, ambiguity
from dmw.spaces.space import Space


def read_npy(
    file: File, *, kind: str | None = None, columns: Sequence[int] | None = None, **options: Any
) -> Space:
    """An array has no titles, so ``kind`` must say what it holds. The options are the kind's."""
    array = _load(file.data())
    if kind is None:
        raise ambiguity(f"it holds an array of shape {array.shape}")
    checks.choice("kind", kind, *KINDS)
    if columns is not None:
        width = array.shape[1] if array.ndim == 2 else 0
        array = array[:, checks.indices("columns", columns, width, "columns")]
    table = ArrayTable(array)
    if kind == "points":
        options["columns"] = range(table.width)
    return call(KINDS[kind], table, options)


def _load(data: bytes) -> NDArray[Any]:
    npy, stream = np.lib.format, io.BytesIO(data)
    with parsing_as("NPY"):
        is_first = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
            stream
        )
        # NumPy allocates whatever the header claims before it reads.
        if np.prod(shape, dtype=float) * dtype.itemsize > len(data) and not dtype.hasobject:
            raise ValueError(f"its header announces the shape {shape}")
        return npy.read_array(io.BytesIO(data), allow_pickle=False)
