"""Graphs whose header announces their size, and whose nodes are numbered from 1."""

from __future__ import annotations

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dmw._base.arrays import Indices, Integers
from dmw.readers.text import Line, lines

# How many more nodes a header may claim than its edges can touch.
_MAX_ISOLATED = 10**7


def first_lines(text: str, comments: str) -> tuple[Line, Line]:
    """The first two lines with content. A missing one is empty, and at the end of the text."""
    first, second = [*islice(lines(text, comments), 2), *[Line(1, len(text), "")] * 2][:2]
    return first, second


def not_a_header(line: Line, wanted: str) -> ValueError:
    found = f"line {line.number} is {line.text[:40]!r}" if line.text else "it is empty"
    return ValueError(f"{found}, but a line like {wanted} must come first")


def announced_edges(ends: NDArray[np.int64], head: Line, n_nodes: int, n_edges: int) -> Indices:
    """The ends as positions, if they are what the header announces."""
    if len(ends) != n_edges:
        raise ValueError(f"line {head.number} announces {n_edges} edges, but {len(ends)} follow")
    if n_nodes > 2 * len(ends) + _MAX_ISOLATED:
        raise ValueError(f"line {head.number} announces {n_nodes} nodes for only {len(ends)} edges")
    return from_one(ends, n_nodes)


def from_one(ends: Integers, n_nodes: int) -> Indices:
    """The ends of edges between nodes that are numbered from 1, as positions from 0."""
    if ends.size and not 1 <= ends.min() <= ends.max() <= n_nodes:
        edge = ends[((ends < 1) | (ends > n_nodes)).any(axis=1)][0].tolist()
        raise ValueError(f"it has the edge {edge}, but its nodes are numbered from 1 to {n_nodes}")
    return ends.astype(np.uint32) - np.uint32(1)
