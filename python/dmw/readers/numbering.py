"""Graphs whose header announces their size, and whose nodes are numbered from 1."""

from __future__ import annotations

import numpy as np

from dmw._base.arrays import Indices, Integers
from dmw.readers.text import Row

# How many more nodes a header may claim than its edges can touch.
_MAX_ISOLATED = 10**7


def not_a_header(rows: list[Row], wanted: str) -> ValueError:
    """The error for a file whose first row, if it has one, is not its header."""
    found = f"line {rows[0].line} is {' '.join(rows[0].fields)[:40]!r}" if rows else "it is empty"
    return ValueError(f"{found}, but a line like {wanted} must come first")


def require_edge_count(line: int, announced: int, found: int) -> None:
    if found != announced:
        raise ValueError(f"line {line} announces {announced} edges, but {found} follow")


def require_node_count(n_nodes: int, n_edges: int) -> None:
    """Refuse a small file that would take much memory."""
    if n_nodes > 2 * n_edges + _MAX_ISOLATED:
        raise ValueError(f"it announces {n_nodes} nodes for only {n_edges} edges")


def from_one(ends: Integers, n_nodes: int) -> Indices:
    """The ends of edges between nodes that are numbered from 1, as positions from 0."""
    positions = ends.astype(np.uint32)
    positions -= 1
    # Without a sign, a negative number is huge, and so is the position of the number 0.
    if ends.size and (ends.view(np.uint64).max() > n_nodes or positions.max() >= n_nodes):
        edge = ends[((ends < 1) | (ends > n_nodes)).any(axis=1).argmax()].tolist()
        raise ValueError(f"it has the edge {edge}, but its nodes are numbered from 1 to {n_nodes}")
    return positions
