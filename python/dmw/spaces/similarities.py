"""From correlations and strengths to distances and lengths."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats, Indices
from dmw._base.errors import OptionError, fix
from dmw.spaces import edge_lists, graphs

Transform: TypeAlias = Literal["correlation", "fisher_z", "inverse", "neglog"]

TRANSFORMS: tuple[str, ...] = get_args(Transform)

# Above the rounding of a matrix that was computed in float32.
_TOLERANCE = 1e-5

# The Fisher z of the float64 that is next below 1 is 18.7.
_LARGEST_Z = 19


def correlation_distances(matrix: Any, are_fisher_z: bool = False) -> Floats:
    """sqrt(2(1 - r)) for each correlation r, which is the tanh of a Fisher z."""
    given = checks.floats("matrix", matrix.toarray() if hasattr(matrix, "toarray") else matrix, 2)
    correlations, diagonal = _symmetric(np.tanh(given) if are_fisher_z else given)
    if not are_fisher_z:  # The z of a correlation of 1 is infinite, and is written in many ways.
        _require_correlations(correlations, diagonal)
    np.fill_diagonal(correlations, 1)
    correlations *= -2
    correlations += 2
    return np.sqrt(correlations.clip(0, 4, out=correlations), out=correlations)


def _require_correlations(values: Floats, diagonal: Floats) -> None:
    # Connectomes often have their diagonal blanked. Anything else there betrays a covariance.
    is_odd = (np.abs(diagonal - 1) > _TOLERANCE) & (diagonal != 0) & np.isfinite(diagonal)
    if not is_odd.any() and _largest(values) <= 1 + _TOLERANCE:
        return
    is_bad = (np.abs(values) > 1 + _TOLERANCE) | np.diag(is_odd)
    entry = checks.first_entry("matrix", values + np.diag(diagonal), is_bad)
    cause = f"{entry}, but correlations are from -1 to 1, with 1 or 0 on the diagonal"
    is_level = not is_odd.any() or (diagonal.min() > 1 and np.ptp(diagonal) < _TOLERANCE)
    if is_level and _largest(values) < _LARGEST_Z:
        raise OptionError(cause, fix("if they are Fisher z", transform="fisher_z"))
    raise ValueError(cause)


def take_apart(matrix: Any, undirected: bool = False) -> tuple[graphs.GraphParts, Floats]:
    """The edges of a graph or a matrix, and their strengths."""
    if graphs.is_graph(matrix):
        if not getattr(matrix, "has_canonical_format", True):
            matrix = matrix.tocoo().tocsr()  # This adds up the entries that are at one place.
        parts, strengths = graphs.take_apart(matrix, True, undirected)
        return parts, np.zeros(0) if strengths is None else strengths
    found, _ = _symmetric(matrix)
    edges = np.argwhere(np.triu(found != 0)).astype(np.uint32, order="C")
    parts = graphs.GraphParts(range(len(found)), edges, lambda _: None, lambda _: None)
    return parts, found[edges[:, 0], edges[:, 1]]


def summed_entries(size: int, edges: Indices, values: Floats) -> tuple[Indices, Floats]:
    """The entries of a sparse matrix, with those at one place added up as SciPy does."""
    from scipy import sparse

    summed = sparse.csr_array((values, (edges[:, 0], edges[:, 1])), shape=(size, size)).tocoo()
    return np.column_stack([summed.row, summed.col]).astype(np.uint32), summed.data


def as_lengths(
    nodes: edge_lists.Nodes, edges: Indices, strengths: Floats, transform: str
) -> tuple[Indices, Floats]:
    """The edges that have a strength, and their lengths."""
    checks.choice("transform", transform, "inverse", "neglog")
    is_edge = (strengths != 0) & (edges[:, 0] != edges[:, 1])
    edges, strengths = edges.compress(is_edge, axis=0), strengths[is_edge]
    low, high = (1e-100, np.inf) if transform == "inverse" else (0, 1 + _TOLERANCE)
    is_bad = (strengths < low) | (strengths > high)
    if is_bad.any():
        bad = is_bad.argmax()
        first, second = (nodes[end] for end in edges[bad])
        wanted = "0, or at least 1e-100" if transform == "inverse" else "from 0 to 1"
        raise ValueError(
            f"the strength between {first} and {second} is {strengths[bad]}; "
            f"under transform={transform!r} it must be {wanted}"
        )
    return edges, 1 / strengths if transform == "inverse" else 0 - np.log(strengths.clip(max=1))


def _largest(values: Floats) -> float:
    return float(np.maximum(values.max(), -values.min()))


def _symmetric(matrix: Any) -> tuple[Floats, Floats]:
    """A symmetric copy with a diagonal of zeros, and the diagonal as it was."""
    given = checks.floats("matrix", matrix, 2)
    if given.shape[0] != given.shape[1] or not given.size:
        raise ValueError(f"matrix has shape {given.shape}; it must be square, and not empty")
    found = mirror_triangle(given.copy())
    np.fill_diagonal(found, 0)
    if not np.isfinite(_largest(found)):
        checks.finite("matrix", found)
    _core.symmetrize(found)
    return found, given.diagonal()


def mirror_triangle(matrix: Floats) -> Floats:
    """The same square array, with a half that is all NaN or all 0 filled in from the other."""
    for is_blank in np.isnan, lambda values: values == 0:
        for half in matrix, matrix.T:
            if all(is_blank(row[:index]).all() for index, row in enumerate(half)):
                np.copyto(half, half.T, where=np.tri(len(half), k=-1, dtype=bool))
                return matrix
    return matrix
