"""NumPy's files of one array."""

from __future__ import annotations

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw.readers.files import File, parsing_as
from dmw.readers.tables.kinds import read_array
from dmw.spaces.space import Space


def read_npy(file: File, **options: Any) -> Space:
    """The options are those of a table."""
    return read_array(file.path, load_array(file.data()), options)


def load_array(data: bytes) -> NDArray[Any]:
    npy, stream = np.lib.format, io.BytesIO(data)
    with parsing_as("NPY"):
        is_first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        # NumPy allocates whatever the header claims before it reads.
        if math.prod(shape) * dtype.itemsize > len(data) and not dtype.hasobject:
            raise ValueError(f"its header announces the shape {shape}")
        return npy.read_array(io.BytesIO(data), allow_pickle=False)
