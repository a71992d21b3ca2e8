"""DIMACS and PACE graphs."""

from __future__ import annotations

from numpy.typing import ArrayLike

from dmw.readers.files import File
from dmw.readers.numbering import announced_edges, first_lines, not_a_header
from dmw.readers.text import Dialect, parse
from dmw.readers.weights import Weight, weighted_graph
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space


def read_dimacs(
    file: File,
    *,
    weight: Weight = "auto",
    measure: ArrayLike | str | None = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """The arcs of ``p sp`` have lengths, unless ``weight`` is None."""
    text, dialect = file.text(), Dialect(comments="cC#%")
    head, start = first_lines(text, dialect.comments)
    fields = head.text.lower().split()
    if len(fields) < 4 or fields[0] != "p" or not (fields[2] + fields[3]).isdecimal():
        raise not_a_header(head, "'p sp NODES EDGES'")
    problem, n_nodes, n_edges = fields[1], int(fields[2]), int(fields[3])
    letter = "n" if start.text.lstrip()[:1].isalpha() else ""
    kinds = letter + ("iir" if problem == "sp" else "ii")
    integers, lengths, letters = parse(text[start.offset :], start.number, dialect, kinds)
    if unknown := [found for found in letters if found.lower() not in ("a", "e")]:
        raise ValueError(f"it has lines that start with {unknown[0]!r}, but only edges can be read")
    # Some colouring files list each edge from both ends, and count it once.
    is_doubled = problem in ("edge", "col") and len(integers) == 2 * n_edges
    edges = announced_edges(integers[:, -2:], head, n_nodes, 2 * n_edges if is_doubled else n_edges)
    weights = lengths.ravel() if problem == "sp" else None
    weight = True if weight == "auto" and problem == "sp" else weight
    return weighted_graph(
        range(1, n_nodes + 1), edges, weights, weight, None, measure, disconnected
    )
