"""KONECT's edge lists, as the section on file formats in its handbook defines them."""

from __future__ import annotations

import re

import numpy as np

from dmw._base.arrays import Floats, Integers
from dmw.readers.numbering import from_one, require_edge_count, require_node_count
from dmw.readers.tables.delimited import TextTable
from dmw.readers.weights import EdgeList
from dmw.spaces import edge_lists


def parse_konect(table: TextTable, banner: re.Match[str]) -> EdgeList:
    """A row has two ids, then perhaps a weight, which is 1 otherwise, and then perhaps a time."""
    format, weighting, *counts = (group.lower() for group in banner.groups(""))
    is_dynamic = weighting == "dynamic"
    kinds = dict(enumerate("iioo" if is_dynamic else "iio"))
    ends, numbers, _ = table.columns(kinds, is_ragged=True)
    weights = np.where(np.isnan(numbers[:, 0]), 1.0, numbers[:, 0])
    n_rows, n_left, n_right = (int(count or 0) for count in counts)
    if len(ends) < n_rows:
        require_edge_count(2, n_rows, len(ends))

    n_nodes = n_left
    if format == "bip":
        # Each side is numbered from 1, so the right one is moved past the left.
        n_left = max(n_left, int(ends[:, 0].max()))
        if ends.min() < 1 or n_left + int(ends.max()) >= 2**63:
            raise ValueError("it is bipartite, but its two sides are not numbered from 1")
        ends[:, 1] += n_left
        n_nodes = n_left + n_right
    nodes, edges = edge_lists.index_edges(ends, None)
    if len(nodes) < n_nodes and ends.min() >= 1 and ends.max() <= n_nodes:
        require_node_count(n_nodes, len(ends))
        nodes, edges = range(1, n_nodes + 1), from_one(ends, n_nodes)
    if is_dynamic:
        pairs = np.sort(ends, axis=1) if format == "sym" else ends
        return EdgeList(nodes, edges[_lasting(pairs, weights, numbers[:, 1])])
    return EdgeList(nodes, edges, weights)


def _lasting(pairs: Integers, changes: Floats, times: Floats) -> Integers:
    """The rows that are the last word on their edge, and add it. The change -1 removes an edge."""
    order = np.lexsort([times, *pairs.T])
    is_last = np.r_[(pairs[order[1:]] != pairs[order[:-1]]).any(axis=1), True]
    lasting: Integers = order[is_last & (changes[order] > 0)]
    return lasting
