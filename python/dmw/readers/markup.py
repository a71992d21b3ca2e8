"""From a graph with named attributes, as GraphML and GML hold, to a space."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from dmw._base import arrays, checks
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File
from dmw.readers.tables.edges import LENGTH
from dmw.readers.tables.table import simplify
from dmw.readers.weights import weighted_graph
from dmw.spaces import graphs
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space


def read_markup(
    parse: Callable[[File], Any],
    file: File,
    *,
    weight: str | Literal[True] | None = "auto",
    transform: str | None = None,
    labels: str | None = None,
    attributes: str | Sequence[str] | None = None,
    measure: ArrayLike | str | None = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """Nodes are the ids. ``attributes`` names one or several node attributes."""
    graph = parse(file)
    records = [data for *_, data in graph.edges(data=True)]
    for kind, items in ("edge", records), ("node", graph.nodes.values()):
        for data in items:
            data |= graph.graph.get(f"{kind}_default", {}) | data
    parts = graphs.networkx_parts(graph)

    values = None
    if weight is not None and len(parts.edges):
        if weight is True or weight == "auto":
            name = _weight_attribute(records)
            weight = True if name and LENGTH.fullmatch(simplify(name)) and not transform else weight
        else:
            name, weight = weight, True
        values = parts.edge_values(name) if name else None
        if values is None and weight is True:
            raise ValueError(f"the edges have no attribute {name or 'weight'!r}")
    weights = None if values is None else _reals("the edges' weights", values)

    names = [attributes] if isinstance(attributes, str) else attributes or ()
    columns = [_reals(name, parts.feature("attributes", name)) for name in names]
    features = parts.feature("labels", labels), np.column_stack(columns) if columns else None
    weight = weight if len(parts.edges) else None
    return weighted_graph(
        parts.nodes, parts.edges, weights, weight, transform, measure, disconnected, *features
    )


def _weight_attribute(records: list[dict[str, Any]]) -> str | None:
    """The edge attribute that is a length, or else one that is a weight."""
    names = {simplify(name): name for name in set().union(*records)}
    # Many published GML files call the weight "value".
    return next((names[n] for n in ("length", "distance", "weight", "value") if n in names), None)


def _reals(name: str, values: Any) -> arrays.Floats:
    """Some writers store every attribute as a string."""
    if any(value is None for value in values):
        raise OptionError(
            f"{name} are given for only some of them", fix("to count hops", weight=None)
        )
    return checks.finite(name, checks.floats(name, np.array(values, object), 1, 2))
