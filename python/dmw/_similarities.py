"""From correlations and strengths to distances and lengths."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from dmw import _checks, _graphs
from dmw._checks import Floats, Indices

Transform: TypeAlias = Literal["correlation", "inverse", "neglog"]

# Above the rounding of a matrix that was computed in float32.
_TOLERANCE = 1e-5

_BAND = 64


def correlation_distances(matrix: Any) -> Floats:
    """sqrt(2(1 - r)) for each correlation r."""
    correlations, diagonal = _symmetric(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    # Connectomes often have their diagonal blanked. Anything else there betrays a covariance.
    is_odd = (np.abs(diagonal - 1) > _TOLERANCE) & (diagonal != 0) & np.isfinite(diagonal)
    if is_odd.any() or _largest(correlations) > 1 + _TOLERANCE:
        is_bad = (np.abs(correlations) > 1 + _TOLERANCE) | np.diag(is_odd)
        entry = _checks.first_entry("matrix", correlations + np.diag(diagonal), is_bad)
        raise ValueError(f"{entry}; correlations are from -1 to 1, with 1 or 0 on the diagonal")
    np.fill_diagonal(correlations, 1)
    correlations *= -2
    correlations += 2
    return np.sqrt(correlations.clip(0, 4, out=correlations), out=correlations)


def take_apart(matrix: Any) -> tuple[_graphs.Parts, Floats]:
    """The edges of a graph or a matrix, and their strengths."""
    if _graphs.is_graph(matrix):
        parts, strengths = _graphs.take_apart(matrix, True)
        return parts, np.zeros(0) if strengths is None else strengths
    found, _ = _symmetric(matrix)
    edges = np.argwhere(np.triu(found != 0)).astype(np.uint32, order="C")
    parts = _graphs.Parts(range(len(found)), edges, lambda _: None, lambda _: None)
    return parts, found[edges[:, 0], edges[:, 1]]


def as_lengths(
    nodes: _graphs.Nodes, edges: Indices, strengths: Floats, transform: str
) -> tuple[Indices, Floats]:
    """The edges that have a strength, and their lengths."""
    _checks.choice("transform", transform, "inverse", "neglog")
    is_edge = (strengths != 0) & (edges[:, 0] != edges[:, 1])
    edges, strengths = edges.compress(is_edge, axis=0), strengths[is_edge]
    low, high = (1e-100, np.inf) if transform == "inverse" else (0, 1 + _TOLERANCE)
    for bad in np.flatnonzero((strengths < low) | (strengths > high))[:1]:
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
    given = _checks.floats("matrix", matrix, 2)
    if given.shape[0] != given.shape[1] or not given.size:
        raise ValueError(f"matrix has shape {given.shape}; it must be square, and not empty")
    found = given.copy()
    np.fill_diagonal(found, 0)
    if not np.isfinite(largest := _largest(found)):
        _checks.finite("matrix", found)
    has_upper = any(row[index:].any() for index, row in enumerate(found))
    is_triangle = not (has_upper and any(row[:index].any() for index, row in enumerate(found)))
    # Both triangles of a band of rows fit in the cache.
    for top in range(0, len(found), _BAND):
        upper, lower = found[top : top + _BAND, top:], found[top:, top : top + _BAND].T
        gaps = lower - upper
        if not is_triangle and _largest(gaps) > _TOLERANCE * largest:
            i, j = np.add(np.unravel_index(np.abs(gaps).argmax(), gaps.shape), top)
            raise ValueError(
                f"matrix[{i}, {j}] is {given[i, j]} but matrix[{j}, {i}] is {given[j, i]}; the "
                "matrix must be symmetric, as (matrix + matrix.T) / 2 is"
            )
        upper[...] = lower[...] = upper + lower if is_triangle else upper / 2 + lower / 2
    return found, given.diagonal()
