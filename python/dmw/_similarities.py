"""From correlations and strengths to distances and lengths."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from dmw import _checks, _graphs
from dmw._checks import Floats, Indices

Transform: TypeAlias = Literal["correlation", "inverse", "neglog"]

# Above the rounding of a matrix that was computed in float32.
_TOLERANCE = 1e-5


def correlation_distances(matrix: Any) -> Floats:
    """sqrt(2(1 - r)) for each correlation r."""
    correlations, diagonal = _symmetric(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    # Connectomes often have their diagonal blanked. Anything else there betrays a covariance.
    is_odd = (np.abs(diagonal - 1) > _TOLERANCE) & (diagonal != 0) & np.isfinite(diagonal)
    is_bad = (np.abs(correlations) > 1 + _TOLERANCE) | np.diag(is_odd)
    if is_bad.any():
        entry = _checks.first_entry("matrix", correlations + np.diag(diagonal), is_bad)
        raise ValueError(f"{entry}; correlations are from -1 to 1, with 1 or 0 on the diagonal")
    np.fill_diagonal(correlations, 1)
    distances: Floats = np.sqrt(2 * (1 - correlations.clip(-1, 1)))
    return distances


def take_apart(matrix: Any) -> tuple[_graphs.Parts, Floats]:
    """The edges of a graph or a matrix, and their strengths."""
    if _graphs.is_graph(matrix):
        parts, strengths = _graphs.take_apart(matrix, True)
        return parts, np.zeros(0) if strengths is None else strengths
    found, _ = _symmetric(matrix)
    edges = np.argwhere(np.triu(found)).astype(np.uint32, order="C")
    parts = _graphs.Parts(range(len(found)), edges, lambda _: None, lambda _: None)
    return parts, found[edges[:, 0], edges[:, 1]]


def as_lengths(
    nodes: _graphs.Nodes, edges: Indices, strengths: Floats, transform: str
) -> tuple[Indices, Floats]:
    """The edges that have a strength, and their lengths."""
    _checks.choice("transform", transform, "inverse", "neglog")
    is_edge = (strengths != 0) & (edges[:, 0] != edges[:, 1])
    edges, strengths = edges[is_edge], strengths[is_edge]
    low, high = (1e-100, np.inf) if transform == "inverse" else (0, 1 + _TOLERANCE)
    for bad in np.flatnonzero((strengths < low) | (strengths > high))[:1]:
        first, second = (nodes[end] for end in edges[bad])
        wanted = "0, or at least 1e-100" if transform == "inverse" else "from 0 to 1"
        raise ValueError(
            f"the strength between {first} and {second} is {strengths[bad]}; "
            f"under transform={transform!r} it must be {wanted}"
        )
    return edges, 1 / strengths if transform == "inverse" else 0 - np.log(strengths.clip(max=1))


def _symmetric(matrix: Any) -> tuple[Floats, Floats]:
    """A symmetric copy with a diagonal of zeros, and the diagonal as it was."""
    found = _checks.floats("matrix", matrix, 2).copy()
    if found.shape[0] != found.shape[1] or not found.size:
        raise ValueError(f"matrix has shape {found.shape}; it must be square, and not empty")
    diagonal = found.diagonal().copy()
    np.fill_diagonal(found, 0)
    _checks.finite("matrix", found)
    if not (np.triu(found).any() and np.tril(found).any()):
        return found + found.T, diagonal
    is_bad = np.abs(found - found.T) > _TOLERANCE * np.abs(found).max()
    if is_bad.any():
        i, j = np.unravel_index(is_bad.argmax(), found.shape)
        raise ValueError(
            f"matrix[{i}, {j}] is {found[i, j]} but matrix[{j}, {i}] is {found[j, i]}; the matrix "
            "must be symmetric, as (matrix + matrix.T) / 2 is"
        )
    return found / 2 + found.T / 2, diagonal
