"""NumPy's archives: a sparse matrix as SciPy saves it, or one array."""

from __future__ import annotations

import io
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw.readers.files import File, parsing_as, require_room_to_unzip
from dmw.readers.graphs import Graph
from dmw.readers.npy import load_array
from dmw.readers.numbering import require_node_count
from dmw.readers.weights import EdgeList


def parse_npz(file: File) -> Graph | NDArray[Any]:
    data = file.data()
    with ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        require_room_to_unzip(archive, names)
        if "format.npy" in names:
            return _parse_sparse(data)
        if len(names) != 1:
            raise ValueError(f"it holds {names}, and not one array or one sparse matrix")
        return load_array(archive.read(names[0]))


def _parse_sparse(data: bytes) -> Graph:
    from scipy import sparse

    with parsing_as("NPZ"):
        matrix: Any = sparse.load_npz(io.BytesIO(data))
        # SciPy's compiled code trusts the indices, and loading checks only their shapes.
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"its matrix has shape {matrix.shape}; it must be square")
    require_node_count(matrix.shape[0], matrix.data.size)
    if matrix.format == "bsr":  # Its blocks are padded with zeros, which are not lengths.
        matrix = matrix.tocsr()
        matrix.eliminate_zeros()
    entries = matrix.tocoo()
    edges = np.column_stack([entries.row, entries.col]).astype(np.uint32)
    values = checks.finite("entries", checks.floats("entries", entries.data, 1))
    return Graph(EdgeList(range(matrix.shape[0]), edges, values), "entries")
