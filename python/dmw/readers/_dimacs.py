"""DIMACS (``p sp``, ``p edge``) and PACE (``p tw`` and its kin) graphs."""

from __future__ import annotations

from itertools import islice
from typing import Any, Literal

import numpy as np

from dmw.readers._table import Dialect, lines, parse
from dmw.space import Disconnected, Space, from_indexed_edges

_DIALECT = Dialect(comments="cC#%")

# How many more nodes a header may claim than its edges can touch.
_MAX_ISOLATED = 10**7


def read_dimacs(
    text: str,
    *,
    weight: Literal["auto", True] | None = "auto",
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """Nodes are named from 1. The arcs of ``p sp`` have lengths, unless ``weight`` is None."""
    if weight not in ("auto", True, None):
        raise ValueError(f"weight is {weight!r}; it must be 'auto', True or None")
    head = list(islice(lines(text, _DIALECT.comments), 2))
    fields = head[0].text.lower().split() if head else []
    if len(fields) < 4 or fields[0] != "p" or not (fields[2] + fields[3]).isdecimal():
        found = f"line {head[0].number} is {head[0].text[:40]!r}" if head else "it is empty"
        raise ValueError(f"{found}, but a line like 'p sp NODES EDGES' must come first")
    problem, n_nodes, n_edges = fields[1], int(fields[2]), int(fields[3])
    if weight is True and problem != "sp":
        raise ValueError(f"weight is True, but a 'p {problem}' file has no lengths")

    start = head[1] if len(head) > 1 else head[0]._replace(offset=len(text))
    letter = "n" if start.text.lstrip()[:1].isalpha() else ""
    kinds = letter + ("iir" if problem == "sp" else "ii")
    integers, lengths, letters = parse(text[start.offset :], start.number, _DIALECT, kinds)
    for unknown in (found for found in letters if found.lower() not in ("a", "e")):
        raise ValueError(f"it has lines that start with {unknown!r}, but only edges can be read")
    ends = integers[:, -2:]
    # Some colouring files list each edge from both ends, and count it once.
    if len(ends) not in (n_edges, 2 * n_edges if problem in ("edge", "col") else n_edges):
        raise ValueError(f"line {head[0].number} announces {n_edges} edges, but {len(ends)} follow")
    if n_nodes > 2 * len(ends) + _MAX_ISOLATED:
        raise ValueError(
            f"line {head[0].number} announces {n_nodes} nodes for only {len(ends)} edges"
        )
    if ends.size and not 1 <= ends.min() <= ends.max() <= n_nodes:
        edge = ends[((ends < 1) | (ends > n_nodes)).any(axis=1)][0].tolist()
        raise ValueError(f"it has the edge {edge}, but its nodes are numbered from 1 to {n_nodes}")
    edges = ends.astype(np.uint32) - np.uint32(1)
    chosen = lengths.ravel() if problem == "sp" and weight is not None else None
    return from_indexed_edges(range(1, n_nodes + 1), edges, chosen, measure, disconnected)
