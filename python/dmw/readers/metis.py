"""METIS graphs."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from dmw.readers.files import File
from dmw.readers.numbering import first_lines, not_a_header
from dmw.readers.text import Lists
from dmw.readers.weights import Weight, weighted_graph
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space


def read_metis(
    file: File,
    *,
    weight: Weight = "auto",
    transform: str | None = None,
    measure: ArrayLike | str | None = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """A line of neighbours for each node, so a blank line is a node too."""
    text = file.text()
    head, _ = first_lines(text, "%")
    fields = head.text.split()
    flags = "".join(fields[2:3]).rjust(3, "0")
    if not (
        2 <= len(fields) <= 4 and "".join(fields).isdecimal() and len(flags) == 3
    ) or flags.strip("01"):
        raise not_a_header(head, "'NODES EDGES [FORMAT]'")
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
