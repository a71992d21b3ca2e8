"""GraphML and GML, which networkx parses."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from dmw._base import arrays, checks
from dmw.readers.edges import LENGTH
from dmw.readers.files import File, parsing_as
from dmw.readers.numbered import weighted_graph
from dmw.readers.table import simplify
from dmw.spaces import graphs
from dmw.spaces.space import Disconnected, Space


def read_markup(
    format: str,
    file: File,
    *,
    weight: str | Literal[True] | None = "auto",
    transform: str | None = None,
    labels: str | None = None,
    attributes: str | Sequence[str] | None = None,
    measure: Any = None,
    disconnected: Disconnected = "far",
) -> Space:
    """Nodes are the ids. ``attributes`` names one or several node attributes."""
    graph = _parse_graphml(file.data()) if format == "graphml" else _parse_gml(file.text())
    parts, records = _take_apart(graph)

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


def _take_apart(graph: Any) -> tuple[graphs.GraphParts, list[dict[str, Any]]]:
    """The parts of a graph that may be directed, with the file's defaults; and its edges' data."""
    nodes, listed = tuple(graph), list(graph.edges(data=True))
    positions = dict(zip(nodes, range(len(nodes)), strict=True))
    ends = [positions[end] for edge in listed for end in edge[:2]]
    edges = np.array(ends, np.uint32).reshape(-1, 2)
    of_edges = [graph.graph.get("edge_default", {}) | data for _, _, data in listed]
    of_nodes = [graph.graph.get("node_default", {}) | data for _, data in graph.nodes(data=True)]
    columns = partial(graphs._column, of_edges), partial(graphs._column, of_nodes)
    return graphs.GraphParts(nodes, edges, *columns), of_edges


def _weight_attribute(records: list[dict[str, Any]]) -> str | None:
    """The edge attribute that is a length, or else one that is a weight."""
    names = {simplify(name): name for name in set().union(*records)}
    # Many published GML files call the weight "value".
    return next((names[n] for n in ("length", "distance", "weight", "value") if n in names), None)


def _reals(name: str, values: Any) -> arrays.Floats:
    """Some writers store every attribute as a string."""
    if any(value is None for value in values):
        raise ValueError(f"{name} are given for only some of them; pass weight=None to count hops")
    return checks.finite(name, checks.floats(name, np.array(values, object), 1, 2))


def _parse_graphml(data: bytes) -> Any:
    import networkx as nx

    if re.search(rb"</graph>\s*<graph[\s>]", data):
        raise ValueError("it holds several graphs; save each in a file of its own")
    with parsing_as("GraphML"):
        return nx.read_graphml(io.BytesIO(data))


def _parse_gml(text: str) -> Any:
    import networkx as nx

    # networkx refuses parallel edges unless the file declares them, which few writers do.
    declared = re.sub(r"(?m)^\s*multigraph\s+\d", lambda match: "\n" * match[0].count("\n"), text)
    declared = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", declared, count=1)
    # It would also read 1e-05, as igraph writes it, as 1 and a key "e".
    declared = re.sub(
        r'"[^"]*"|(?<![\w.])(\d+)([eE][-+]?\d+)',
        lambda match: f"{match[1]}.0{match[2]}" if match[1] else match[0],
        declared,
    )
    with parsing_as("GML"):
        return nx.parse_gml(declared, label="id")
