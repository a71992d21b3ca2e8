"""MatrixMarket files. SciPy's reader would take the value 1,5 for 1."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from itertools import chain

import numpy as np

from dmw._base.arrays import Floats
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File
from dmw.readers.graphs import Graph
from dmw.readers.numbering import from_one, not_a_header, require_edge_count, require_node_count
from dmw.readers.text import Dialect, Row, first_lines, first_rows, is_count, parse_blocks
from dmw.readers.weights import EdgeList

_DIALECT = Dialect(comments="%")


def parse_matrix_market(file: File) -> Graph | Floats:
    with closing(file.blocks()) as rest:
        head = next(rest, "")
        banner, rows = _banner(head), first_rows(head, _DIALECT, 1)
        parse = _parse_array if "array" in banner else _parse_entries
        return parse(banner, rows, chain([head], rest))


def _parse_entries(banner: list[str], rows: list[Row], blocks: Iterable[str]) -> Graph:
    counts = rows[0].fields if rows else []
    has_values = "pattern" not in banner
    if len(counts) != 3 or not all(map(is_count, counts)) or counts[0] != counts[1]:
        error = not_a_header(rows, "'NODES NODES ENTRIES', for a square matrix,")
        # Network Repository puts the counts of some files in a comment.
        if len(counts) == 2:
            raise OptionError(str(error), fix("to read it as a list of edges", format="table"))
        raise error
    size, n_entries = int(counts[0]), int(counts[2])
    require_node_count(size, n_entries)
    try:  # Pages that are never written cost nothing, so a false count does no harm.
        edges, values = np.empty((n_entries, 2), np.uint32), np.empty(n_entries)
    except MemoryError:
        raise ValueError(f"{rows[0]} announces more entries than the memory holds") from None
    count = 0
    for block in parse_blocks(blocks, rows[0].line + 1, _DIALECT, "iir" if has_values else "ii"):
        start, count = count, count + len(block.integers)
        if count <= n_entries:
            edges[start:count] = from_one(block.integers, size)
            if has_values:
                values[start:count] = block.reals[:, 0]
    require_edge_count(rows[0].line, n_entries, count)
    graph = EdgeList(range(1, size + 1), edges, values if has_values else None)
    return Graph(graph, "symmetric entries" if "symmetric" in banner else "entries")


def _banner(text: str) -> list[str]:
    words = first_lines(text, 1)[0].lower().lstrip("% ").split()
    is_known = words[:2] == ["matrixmarket", "matrix"] and {"coordinate", "array"} & {*words[2:3]}
    if not is_known or "complex" in words:
        raise ValueError("line 1 must start '%%MatrixMarket matrix', and not be complex")
    return words


def _parse_array(banner: list[str], rows: list[Row], blocks: Iterable[str]) -> Floats:
    """The values run down the columns; in a symmetric matrix, from the diagonal on."""
    if not rows or len(rows[0].fields) != 2 or not all(map(is_count, rows[0].fields)):
        raise not_a_header(rows, "'ROWS COLUMNS'")
    height, width = map(int, rows[0].fields)
    parsed = parse_blocks(blocks, rows[0].line + 1, _DIALECT, "o")
    values = np.concatenate([block.reals.ravel() for block in parsed])
    is_symmetric = "symmetric" in banner and height == width
    if len(values) != (height * (height + 1) // 2 if is_symmetric else height * width):
        raise ValueError(f"{rows[0]} gives its shape, but {len(values)} values follow")
    if not is_symmetric:
        return values.reshape(width, height).T
    matrix, upper = np.empty((height, height)), np.triu_indices(height)
    matrix[upper] = matrix.T[upper] = values
    return matrix
