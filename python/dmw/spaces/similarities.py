"""From correlations and strengths to distances and lengths."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats, Indices
from dmw.spaces import edge_lists, graphs

Transform: TypeAlias = Literal["correlation", "inverse", "neglog"]

# Above the rounding of a matrix that was computed in float32.
_TOLERANCE = 1e-5


def correlation_distances(matrix: Any) -> Floats:
    """sqrt(2(1 - r)) for each correlation r."""
    correlations, diagonal = _symmetric(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    # Connectomes often have their diagonal blanked. Anything else there betrays a covariance.
    is_odd = (np.abs(diagonal - 1) > _TOLERANCE) & (diagonal != 0) & np.isfinite(diagonal)
    if is_odd.any() or _largest(correlations) > 1 + _TOLERANCE:
        is_bad = (np.abs(correlations) > 1 + _TOLERANCE) | np.diag(is_odd)
        entry = checks.first_entry("matrix", correlations + np.diag(diagonal), is_bad)
        raise ValueError(f"{entry}; correlations are from -1 to 1, with 1 or 0 on the diagonal")
    np.fill_diagonal(correlations, 1)
    correlations *= -2
    correlations += 2
    return np.sqrt(correlations.clip(0, 4, out=correlations), out=correlations)


def take_apart(matrix: Any) -> tuple[graphs.GraphParts, Floats]:
    """The edges of a graph or a matrix, and their strengths."""
    if graphs.is_graph(matrix):
        parts, strengths = graphs.take_apart(matrix, True)
        return parts, np.zeros(0) if strengths is None else strengths
    found, _ = _symmetric(matrix)
    edges = np.argwhere(np.triu(found != 0)).astype(np.uint32, order="C")
    parts = graphs.GraphParts(range(len(found)), edges, lambda _: None, lambda _: None)
    return parts, found[edges[:, 0], edges[:, 1]]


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
    found = given.copy()
    np.fill_diagonal(found, 0)
    if not np.isfinite(_largest(found)):
        checks.finite("matrix", found)
    has_upper = any(row[index:].any() for index, row in enumerate(found))
    has_lower = any(row[:index].any() for index, row in enumerate(found))
    if has_upper and has_lower:
        _core.symmetrize(found)
    else:
        found += found.T
    return found, given.diagonal()
