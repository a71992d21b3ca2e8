"""From a graph with at most one number on each edge, as most graph formats hold, to a space."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmw.readers.files import File, call
from dmw.readers.tables.kinds import read_array
from dmw.readers.weights import EdgeList, Measure, Weight
from dmw.spaces import similarities
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space


class Graph(NamedTuple):
    """A graph, and what its format says of its weights. Entries are those of a sparse matrix."""

    edge_list: EdgeList
    weights_are: Literal["unexplained", "lengths", "entries", "symmetric entries"] = "unexplained"


def read_graph(parse: Callable[[File], Graph | NDArray[Any]], file: File, **options: Any) -> Space:
    """A format for sparse matrices may also hold a dense one, which is a table."""
    found = parse(file)
    if isinstance(found, Graph):
        return call(_space, found, options)
    return read_array(file.path, found, options)


def _space(
    graph: Graph,
    *,
    weight: Weight = "auto",
    transform: str | None = None,
    measure: Measure = None,
    disconnected: Disconnected = "apart",
) -> Space:
    (nodes, edges, weights), weights_are = graph
    if weights_are == "lengths" and weight == "auto":
        weight = True
    if weights is not None and weights_are in ("entries", "symmetric entries"):
        if transform is not None:
            # In a symmetric matrix, an entry and its mirror image are the same one.
            places = edges if weights_are == "entries" else np.sort(edges, axis=1)
            edges, weights = similarities.summed_entries(len(nodes), places, weights)
        elif weight is not True and not weights.all():
            # A stored zero is an edge only if it is a length.
            edges, weights = edges.compress(weights != 0, axis=0), weights[weights != 0]
    return EdgeList(nodes, edges, weights).space(weight, transform, measure, disconnected)
