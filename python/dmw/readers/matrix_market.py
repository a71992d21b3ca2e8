"""MatrixMarket files."""

from __future__ import annotations

from numpy.typing import ArrayLike

from dmw.readers.files import File
from dmw.readers.numbering import announced_edges, first_lines, not_a_header
from dmw.readers.text import Dialect, parse
from dmw.readers.weights import Weight, weighted_graph
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space


def read_matrix_market(
    file: File,
    *,
    weight: Weight = "auto",
    transform: str | None = None,
    measure: ArrayLike | str | None = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """A square sparse matrix. SciPy's reader would take the value 1,5 for 1."""
    text = file.text()
    banner = text[:200].lower().partition("\n")[0].lstrip("% ").split()
    if banner[:3] != ["matrixmarket", "matrix", "coordinate"] or banner[3:4] == ["complex"]:
        raise ValueError(
            "line 1 must start '%%MatrixMarket matrix coordinate', and not be complex; give a "
            "dense matrix to a constructor of Space, through scipy.io.mmread"
        )
    head, start = first_lines(text, "%")
    counts = head.text.split()
    if len(counts) != 3 or not "".join(counts).isdecimal() or counts[0] != counts[1]:
        raise not_a_header(head, "'NODES NODES ENTRIES', for a square matrix,")
    has_values = banner[3:4] != ["pattern"]
    kinds = "iir" if has_values else "ii"
    ends, values, _ = parse(text[start.offset :], start.number, Dialect(comments="%"), kinds)
    edges, weights = announced_edges(ends, head, int(counts[0]), int(counts[2])), None
    if has_values:  # As in a sparse matrix, a stored zero is an edge only if it is a length.
        is_edge = (values[:, 0] != 0) | (weight is True)
        edges, weights = edges.compress(is_edge, axis=0), values.compress(is_edge)
    nodes = range(1, int(counts[0]) + 1)
    return weighted_graph(nodes, edges, weights, weight, transform, measure, disconnected)
