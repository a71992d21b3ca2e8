"""What the weights in a file mean: nothing, lengths or strengths."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw._base.arrays import Floats
from dmw._base.errors import fix
from dmw.spaces import edge_lists, graphs, similarities
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space, from_indexed_edges

Weight: TypeAlias = Literal["auto", True] | None


def weighted_graph(
    nodes: edge_lists.Nodes,
    edges: NDArray[Any],
    weights: Floats | None,
    weight: object,
    transform: str | None,
    measure: ArrayLike | str | None,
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
