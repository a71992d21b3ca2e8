"""NumPy's files."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw.readers.files import File, parsing_as
from dmw.readers.kinds import KINDS, ambiguity
from dmw.readers.numbered import weighted_graph
from dmw.spaces import edge_lists
from dmw.spaces.space import Disconnected, Metric, Space


def read_npy(
    file: File,
    *,
    kind: str | None = None,
    columns: Sequence[int] | None = None,
    metric: Metric = "euclidean",
    weight: object = "auto",
    transform: Any = None,
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """An array has no titles, so ``kind`` must say what it holds. Edges may have one weight."""
    array = _load(file.data())
    if checks.choice("kind", kind, None, *KINDS) is None:
        raise ambiguity(f"it holds an array of shape {array.shape}")
    if columns is not None:
        width = array.shape[1] if array.ndim == 2 else 0
        array = array[:, checks.indices("columns", columns, width, "columns")]
    if kind == "points":
        return Space.from_points(array, metric=metric, measure=measure)
    if kind == "distances":
        return Space.from_distances(array, measure=measure)
    if kind == "similarities":
        return Space.from_similarities(
            array, transform=transform, measure=measure, disconnected=disconnected
        )
    weights = None
    if array.shape[1:] == (3,):
        array, weights = (
            array[:, :2],
            checks.finite("weights", checks.floats("weights", array[:, 2], 1)),
        )
    nodes, edges = edge_lists.index_edges(array, None)
    return weighted_graph(nodes, edges, weights, weight, transform, measure, disconnected)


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
