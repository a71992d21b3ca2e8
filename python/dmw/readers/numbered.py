"""Graphs whose nodes are numbered from 1: DIMACS and PACE, MatrixMarket and METIS."""

from __future__ import annotations

from itertools import islice
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dmw._base.arrays import Floats, Indices
from dmw._base.errors import fix
from dmw.readers.files import File
from dmw.readers.text import Dialect, Line, Lists, lines, parse
from dmw.spaces import edge_lists, graphs, similarities
from dmw.spaces.space import Disconnected, Space, from_indexed_edges

Weight: TypeAlias = Literal["auto", True] | None

# How many more nodes a header may claim than its edges can touch.
_MAX_ISOLATED = 10**7


def read_dimacs(
    file: File, *, weight: Weight = "auto", measure: Any = None, disconnected: Disconnected = "far"
) -> Space:
    """The arcs of ``p sp`` have lengths, unless ``weight`` is None."""
    text, dialect = file.text(), Dialect(comments="cC#%")
    head, start = _head(text, dialect.comments)
    fields = head.text.lower().split()
    if len(fields) < 4 or fields[0] != "p" or not (fields[2] + fields[3]).isdecimal():
        raise _not_a_header(head, "'p sp NODES EDGES'")
    problem, n_nodes, n_edges = fields[1], int(fields[2]), int(fields[3])
    letter = "n" if start.text.lstrip()[:1].isalpha() else ""
    kinds = letter + ("iir" if problem == "sp" else "ii")
    integers, lengths, letters = parse(text[start.offset :], start.number, dialect, kinds)
    for unknown in (found for found in letters if found.lower() not in ("a", "e")):
        raise ValueError(f"it has lines that start with {unknown!r}, but only edges can be read")
    # Some colouring files list each edge from both ends, and count it once.
    is_doubled = problem in ("edge", "col") and len(integers) == 2 * n_edges
    edges = _edges(integers[:, -2:], head, n_nodes, n_edges * (1 + is_doubled))
    weights = lengths.ravel() if problem == "sp" else None
    weight = True if weight == "auto" and problem == "sp" else weight
    return weighted_graph(
        range(1, n_nodes + 1), edges, weights, weight, None, measure, disconnected
    )


def read_matrix_market(
    file: File,
    *,
    weight: Weight = "auto",
    transform: str | None = None,
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """A square sparse matrix. SciPy's reader would take the value 1,5 for 1."""
    text = file.text()
    banner = text[:200].lower().partition("\n")[0].lstrip("% ").split()
    if banner[:3] != ["matrixmarket", "matrix", "coordinate"] or banner[3:4] == ["complex"]:
        raise ValueError(
            "line 1 must start '%%MatrixMarket matrix coordinate', and not be complex; give a "
            "dense matrix to a constructor of Space, through scipy.io.mmread"
        )
    head, start = _head(text, "%")
    counts = head.text.split()
    if len(counts) != 3 or not "".join(counts).isdecimal() or counts[0] != counts[1]:
        raise _not_a_header(head, "'NODES NODES ENTRIES', for a square matrix,")
    has_values = banner[3:4] != ["pattern"]
    kinds = "iir" if has_values else "ii"
    ends, values, _ = parse(text[start.offset :], start.number, Dialect(comments="%"), kinds)
    edges, weights = _edges(ends, head, int(counts[0]), int(counts[2])), None
    if has_values:  # As in a sparse matrix, a stored zero is an edge only if it is a length.
        is_edge = (values[:, 0] != 0) | (weight is True)
        edges, weights = edges.compress(is_edge, axis=0), values.compress(is_edge)
    nodes = range(1, int(counts[0]) + 1)
    return weighted_graph(nodes, edges, weights, weight, transform, measure, disconnected)


def read_metis(
    file: File,
    *,
    weight: Weight = "auto",
    transform: str | None = None,
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """A line of neighbours for each node, so a blank line is a node too."""
    text = file.text()
    head, _ = _head(text, "%")
    fields = head.text.split()
    flags = "".join(fields[2:3]).rjust(3, "0")
    if not (
        2 <= len(fields) <= 4 and "".join(fields).isdecimal() and len(flags) == 3
    ) or flags.strip("01"):
        raise _not_a_header(head, "'NODES EDGES [FORMAT]'")
    n_nodes, n_edges, step = int(fields[0]), int(fields[1]), 1 + int(flags[2])
    skip = int(flags[0]) + int(flags[1]) * min(int(fields[3]) if fields[3:] else 1, len(text))
    rows = Lists.parse(text[head.offset :], head.number, "%").select(slice(1, None))
    # The last node's blank line may have been trimmed, and more blank lines may have been added.
    if len(rows.sizes) < n_nodes - 1 or rows.sizes[n_nodes:].any():
        raise ValueError(
            f"line {head.number} announces {n_nodes} nodes, but {len(rows.sizes)} lines follow, "
            "and each is a node even if it is blank"
        )
    rows = rows.select(slice(n_nodes))
    degrees, spare = np.divmod(rows.sizes - skip, step)
    rows.require((degrees >= 0) & (spare == 0), f"its numbers do not fit the format {flags}")
    if degrees.sum() != 2 * n_edges:
        raise ValueError(
            f"line {head.number} announces {n_edges} edges, but {degrees.sum() / 2:.15g} follow"
        )
    entries, nodes = rows.runs(skip, degrees * step), range(1, n_nodes + 1)
    tails = np.repeat(np.arange(len(degrees)), degrees)
    edges = np.column_stack([tails, rows.positions(entries[::step], degrees, nodes)])
    weights = entries[1::2] if step == 2 else None
    return weighted_graph(nodes, edges, weights, weight, transform, measure, disconnected)


def weighted_graph(
    nodes: edge_lists.Nodes,
    edges: NDArray[Any],
    weights: Floats | None,
    weight: object,
    transform: str | None,
    measure: Any,
    disconnected: Disconnected,
    *features: Any,
) -> Space:
    """The graph of a file, with its ``weights`` taken as the two options say."""
    if not (weight is True or weight is None or weight == "auto"):
        raise ValueError(f"weight is {weight!r}; it must be 'auto', True or None")
    if weight is True and weights is None and len(edges):
        raise ValueError("weight is True, but the file has no lengths")
    edges, lengths = np.require(edges, np.uint32, "C"), None
    if transform is not None:
        if weights is None or weight is None:
            raise ValueError(f"transform is {transform!r}, but no weights are read")
        edges, lengths = similarities.as_lengths(nodes, edges, weights, transform)
    elif weights is not None and weight == "auto":
        require_equal(weights[edges[:, 0] != edges[:, 1]], "its weights", True)
    elif weights is not None and weight is True:
        lengths = np.ascontiguousarray(weights)
    return from_indexed_edges(nodes, edges, lengths, measure, disconnected, *features)


def require_equal(weights: NDArray[Any], what: str, as_lengths: object) -> None:
    graphs.require_equal(
        weights, what, as_lengths, fix("if they are strengths", transform="inverse")
    )


def _head(text: str, comments: str) -> tuple[Line, Line]:
    """The first two lines with content. A missing one is empty, and at the end of the text."""
    first, second = [*islice(lines(text, comments), 2), *[Line(1, len(text), "")] * 2][:2]
    return first, second


def _not_a_header(line: Line, wanted: str) -> ValueError:
    found = f"line {line.number} is {line.text[:40]!r}" if line.text else "it is empty"
    return ValueError(f"{found}, but a line like {wanted} must come first")


def _edges(ends: NDArray[np.int64], head: Line, n_nodes: int, n_edges: int) -> Indices:
    """The ends as positions, if they are what the header announces."""
    if len(ends) != n_edges:
        raise ValueError(f"line {head.number} announces {n_edges} edges, but {len(ends)} follow")
    if n_nodes > 2 * len(ends) + _MAX_ISOLATED:
        raise ValueError(f"line {head.number} announces {n_nodes} nodes for only {len(ends)} edges")
    if ends.size and not 1 <= ends.min() <= ends.max() <= n_nodes:
        edge = ends[((ends < 1) | (ends > n_nodes)).any(axis=1)][0].tolist()
        raise ValueError(f"it has the edge {edge}, but its nodes are numbered from 1 to {n_nodes}")
    return ends.astype(np.uint32) - np.uint32(1)
