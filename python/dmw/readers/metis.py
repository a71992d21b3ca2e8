"""METIS graphs."""

from __future__ import annotations

import numpy as np

from dmw.readers.files import File
from dmw.readers.graphs import Graph
from dmw.readers.numbering import not_a_header
from dmw.readers.text import Dialect, Lists, first_rows, is_count
from dmw.readers.weights import EdgeList


def parse_metis(file: File) -> Graph:
    """A line of neighbours for each node, so a blank line is a node too."""
    text = file.text()
    head = first_rows(text, Dialect(comments="%"), 1)
    fields = head[0].fields if head else []
    flags = "".join(fields[2:3]).rjust(3, "0")
    are_flags = len(flags) == 3 and not flags.strip("01")
    if not (2 <= len(fields) <= 4 and all(map(is_count, fields)) and are_flags):
        raise not_a_header(head, "'NODES EDGES [FORMAT]'")
    line, n_nodes, n_edges = head[0].line, int(fields[0]), int(fields[1])
    # The flags say how many numbers give a node's size, each of its weights, and an edge's weight.
    per_size, per_weight, per_edge = map(int, flags)
    skip = per_size + per_weight * (int(fields[3]) if len(fields) == 4 else 1)
    step = 1 + per_edge

    rows = Lists.parse(text, line + 1, "%")
    # The last node's blank line may have been trimmed, and more blank lines may have been added.
    if len(rows.sizes) < n_nodes - 1 or rows.sizes[n_nodes:].any():
        raise ValueError(
            f"line {line} announces {n_nodes} nodes, but {len(rows.sizes)} lines follow, "
            "and each is a node even if it is blank"
        )
    rows = rows.select(slice(n_nodes))
    degrees, spare = np.divmod(rows.sizes - skip, step)
    rows.require((degrees >= 0) & (spare == 0), f"its numbers do not fit the format {flags}")
    if degrees.sum() != 2 * n_edges:
        raise ValueError(
            f"line {line} announces {n_edges} edges, but {degrees.sum() / 2:.15g} follow"
        )
    entries, nodes = rows.runs(skip, degrees * step), range(1, n_nodes + 1)
    tails = np.repeat(np.arange(len(degrees), dtype=np.uint32), degrees)
    edges = np.column_stack([tails, rows.positions(entries[::step], degrees, nodes)])
    graph = EdgeList(nodes, edges, entries[1::2] if per_edge else None)
    return Graph(graph)
