"""DIMACS and PACE graphs."""

from __future__ import annotations

import numpy as np

from dmw._base.arrays import Integers
from dmw.readers.files import File
from dmw.readers.graphs import Graph
from dmw.readers.numbering import from_one, not_a_header, require_edge_count, require_node_count
from dmw.readers.text import Dialect, first_rows, is_count, parse
from dmw.readers.weights import EdgeList

# Besides comments, "n" gives a node's weight or role, and "d", "v" and "x" say how the graph was
# made. None of these changes a distance.
_DIALECT = Dialect(comments="cC#%nNdDvVxX")


def parse_dimacs(file: File) -> Graph:
    """The arcs of ``p sp`` have lengths. In other problems, a number on an edge is a weight."""
    text = file.text()
    rows = first_rows(text, _DIALECT, 2)
    header = [field.lower() for field in rows[0].fields] if rows else []
    if len(header) < 4 or header[0] != "p" or not all(map(is_count, header[2:4])):
        raise not_a_header(rows, "'p sp NODES EDGES'")
    problem, n_nodes, n_edges = header[1], int(header[2]), int(header[3])
    first = rows[1].fields if len(rows) > 1 else []
    kinds = "nii" if first and first[0].isalpha() else "ii"
    has_weights = problem == "sp" or len(first) > len(kinds)
    found = parse(text, rows[0].line + 1, _DIALECT, f"{kinds}r" if has_weights else kinds)
    if unknown := [letter for letter in found.names if letter.lower() not in ("a", "e")]:
        raise ValueError(f"it has lines that start with {unknown[0]!r}, but only edges can be read")

    ends = found.integers[:, -2:]
    # Colouring files may list each edge from both ends and count it once, or the other way round.
    is_colouring = problem in ("edge", "edges", "col")
    is_listed_twice = is_colouring and len(ends) == 2 * n_edges
    is_counted_twice = is_colouring and 2 * len(ends) == n_edges and _lists_edges_once(ends)
    if not (is_listed_twice or is_counted_twice):
        require_edge_count(rows[0].line, n_edges, len(ends))
    require_node_count(n_nodes, len(ends))
    weights = found.reals[:, 0] if has_weights else None
    graph = EdgeList(range(1, n_nodes + 1), from_one(ends, n_nodes), weights)
    return Graph(graph, "lengths" if problem == "sp" else "unexplained")


def _lists_edges_once(ends: Integers) -> bool:
    """Whether no edge comes from both ends, as some would in a file that was cut in half."""
    return len(np.unique(np.sort(ends, axis=1), axis=0)) == len(ends)
