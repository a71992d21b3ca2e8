"""MatrixMarket files. SciPy's reader would take the value 1,5 for 1."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from dmw._base.arrays import Floats, Integers
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File, call
from dmw.readers.numbering import from_one, not_a_header, require_edge_count
from dmw.readers.tables.array import ArrayTable
from dmw.readers.tables.kinds import read_as_kind
from dmw.readers.text import Dialect, first_lines, first_rows, is_count, parse
from dmw.readers.weights import EdgeList, Measure, Weight, from_entries
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space

_DIALECT = Dialect(comments="%")


class Entries(NamedTuple):
    """A square sparse matrix. A pattern has no values."""

    size: int
    ends: Integers
    values: Floats | None
    is_symmetric: bool


def read_matrix_market(file: File, **options: Any) -> Space:
    """A sparse matrix is a graph, and a dense one is a table."""
    text = file.text()
    banner = _banner(text)
    if "array" in banner:
        return read_as_kind(ArrayTable(file.path, _parse_array(text, banner)), options)
    return call(_read_graph, parse_entries(text), options)


def parse_entries(text: str) -> Entries:
    """The entries of a file in the ``coordinate`` layout."""
    banner, rows = _banner(text), first_rows(text, _DIALECT, 1)
    counts = rows[0].fields if rows else []
    has_values = "pattern" not in banner
    if len(counts) != 3 or not all(map(is_count, counts)) or counts[0] != counts[1]:
        error = not_a_header(rows, "'NODES NODES ENTRIES', for a square matrix,")
        # Network Repository puts the counts of some files in a comment.
        if len(counts) == 2:
            raise OptionError(str(error), fix("to read it as a list of edges", format="table"))
        raise error
    ends, values, _ = parse(text, rows[0].line + 1, _DIALECT, "iir" if has_values else "ii")
    require_edge_count(rows[0].line, int(counts[2]), len(ends))
    return Entries(
        int(counts[0]), ends, values[:, 0] if has_values else None, "symmetric" in banner
    )


def _read_graph(
    entries: Entries,
    *,
    weight: Weight = "auto",
    transform: str | None = None,
    measure: Measure = None,
    disconnected: Disconnected = "apart",
) -> Space:
    nodes, edges = range(1, entries.size + 1), from_one(entries.ends, entries.size)
    if entries.values is None:
        return EdgeList(nodes, edges).space(weight, transform, measure, disconnected)
    if entries.is_symmetric and transform is not None:
        edges.sort(axis=1)  # An entry and its mirror image are then the same entry, and add up.
    graph = from_entries(nodes, edges, entries.values, weight, transform)
    return graph.space(weight, transform, measure, disconnected)


def _banner(text: str) -> list[str]:
    words = first_lines(text, 1)[0].lower().lstrip("% ").split()
    is_known = words[:2] == ["matrixmarket", "matrix"] and {"coordinate", "array"} & {*words[2:3]}
    if not is_known or "complex" in words:
        raise ValueError("line 1 must start '%%MatrixMarket matrix', and not be complex")
    return words


def _parse_array(text: str, banner: list[str]) -> Floats:
    """The values run down the columns; in a symmetric matrix, from the diagonal on."""
    rows = first_rows(text, _DIALECT, 1)
    if not rows or len(rows[0].fields) != 2 or not all(map(is_count, rows[0].fields)):
        raise not_a_header(rows, "'ROWS COLUMNS'")
    height, width = map(int, rows[0].fields)
    values = parse(text, rows[0].line + 1, _DIALECT, "o").reals[:, 0]
    is_symmetric = "symmetric" in banner and height == width
    if len(values) != (height * (height + 1) // 2 if is_symmetric else height * width):
        raise ValueError(f"{rows[0]} gives its shape, but {len(values)} values follow")
    if not is_symmetric:
        return values.reshape(width, height).T
    matrix, upper = np.empty((height, height)), np.triu_indices(height)
    matrix[upper] = matrix.T[upper] = values
    return matrix
