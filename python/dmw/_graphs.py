"""From edge lists and other libraries' graphs to plain arrays."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, repeat
from operator import is_not
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dmw import _checks, _core
from dmw._checks import Floats, Indices

Nodes: TypeAlias = Sequence[Hashable] | NDArray[Any]
Weight: TypeAlias = Literal[True] | str | None

MAX_NODES = 2**31 - 1


class Parts(NamedTuple):
    """A graph, taken apart. The two functions read an attribute, with None where it is missing."""

    nodes: Nodes
    edges: Indices
    edge_values: Callable[[str], Sequence[Any] | NDArray[Any] | None]
    node_values: Callable[[str], Sequence[Any] | None]

    def feature(self, argument: str, value: Any) -> Any:
        """``value`` itself, or the node attribute that it names."""
        if not isinstance(value, str):
            return value
        found = self.node_values(value) or [None] * len(self.nodes)
        for node, entry in zip(self.nodes, found, strict=True):
            if entry is None:
                raise ValueError(f"{argument} is {value!r}, but node {node} has no such attribute")
        return found


def is_graph(thing: object) -> bool:
    """Whether ``take_apart`` knows this type."""
    return _converter(thing) is not None


def take_apart(graph: Any, weight: Weight) -> tuple[Parts, Floats | None]:
    """The graph's parts, and the edge lengths that ``weight`` selects."""
    if not (weight is None or weight is True or isinstance(weight, str)):
        raise TypeError(
            f"weight is {weight!r}; it must be 'auto', None, True or an attribute's name"
        )
    converter = _converter(graph)
    if converter is None:
        raise TypeError(
            f"graph is a {type(graph).__name__}; it must be a networkx, igraph or rustworkx graph "
            "or a SciPy sparse matrix. Wrap a dense adjacency matrix in scipy.sparse.csr_array, "
            "and give an edge list to Space.from_edges"
        )
    parts = converter(graph, weight)
    return parts, _lengths(parts, weight)


def _converter(thing: object) -> Callable[[Any, Weight], Parts] | None:
    # A library that was never imported cannot have made the object, so none is imported here.
    for module, classes, converter in (
        ("networkx", ("Graph",), _from_networkx),
        ("scipy.sparse", ("sparray", "spmatrix"), _from_sparse),
        ("igraph", ("Graph",), _from_igraph),
        ("rustworkx", ("PyGraph", "PyDiGraph"), _from_rustworkx),
    ):
        library = sys.modules.get(module)
        if library and isinstance(thing, tuple(getattr(library, name) for name in classes)):
            return converter
    return None


def _lengths(parts: Parts, weight: Weight) -> Floats | None:
    if weight is None or len(parts.edges) == 0:
        return None
    name = "weight" if weight is True or weight == "auto" else weight
    values = parts.edge_values(name)
    if values is None:
        if weight == "auto":
            return None
        raise ValueError(f"weight is {weight!r}, but the edges have no attribute {name!r}")
    is_loop = parts.edges[:, 0] == parts.edges[:, 1]
    if weight == "auto":
        require_equal(
            np.asarray(values)[~is_loop], "the edge weights", "weight=True or an attribute's name"
        )
        return None
    lengths = _checks.floats(f"the edge attribute {name!r}", values, 1)
    is_bad = ~((lengths >= 0) & (lengths < np.inf) | is_loop)
    if is_bad.any():
        edge = int(is_bad.argmax())
        ends = ", ".join(str(parts.nodes[end]) for end in parts.edges[edge])
        raise ValueError(
            f"the edge ({ends}) has {name} {values[edge]}; weights must be finite and non-negative"
        )
    return np.where(is_loop, 0.0, lengths)


def require_equal(
    weights: NDArray[Any],
    what: str,
    for_lengths: str,
    for_strengths: str = "use Space.from_similarities",
) -> None:
    """Refuse weights that vary, since nothing says whether they are lengths or strengths."""
    if (weights != weights[:1]).any():
        raise ValueError(
            f"{what} vary, and could be lengths or strengths. Pass weight=None to count "
            f"hops, or {for_lengths} if they are lengths; if they are strengths, {for_strengths}"
        )


def _refuse_directed(fix: str) -> ValueError:
    return ValueError(f"the graph is directed, so its distances are not symmetric; pass {fix}")


def column(records: Iterable[Any], name: str) -> list[Any] | None:
    """One attribute of each record, unless none has it."""
    values = [record.get(name) for record in records]
    return values if any(map(is_not, values, repeat(None))) else None


def _from_networkx(graph: Any, _: Weight) -> Parts:
    if graph.is_directed():
        raise _refuse_directed("graph.to_undirected()")
    # Each edge is listed from both ends. Skipping one would take a loop in Python.
    adjacency = dict(graph.adjacency())
    nodes, lists = tuple(adjacency), adjacency.values()

    def records() -> Iterable[Any]:
        return chain.from_iterable(neighbours.values() for neighbours in lists)

    positions = map(
        dict(zip(nodes, range(len(nodes)), strict=True)).get, chain.from_iterable(lists)
    )
    degrees = list(map(len, lists))
    edges = np.empty((sum(degrees), 2), np.uint32)
    edges[:, 0] = np.repeat(np.arange(len(nodes), dtype=np.uint32), degrees)
    edges[:, 1] = np.fromiter(positions, np.uint32, len(edges))
    if graph.is_multigraph():
        edges = np.repeat(edges, list(map(len, records())), axis=0)

    def edge_values(name: str) -> list[Any] | None:
        if graph.is_multigraph():
            return column(chain.from_iterable(keyed.values() for keyed in records()), name)
        return column(records(), name) if any(records()) else None

    return Parts(nodes, edges, edge_values, lambda name: column(map(graph.nodes.get, nodes), name))


def _from_sparse(matrix: Any, weight: Weight) -> Parts:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"the adjacency matrix has shape {matrix.shape}; it must be square")
    count = _checks.whole("the number of nodes", matrix.shape[0], 0, MAX_NODES)
    entries = matrix.tocoo(copy=False)
    edges, values = np.empty((entries.nnz, 2), np.uint32), entries.data
    edges[:, 0], edges[:, 1] = entries.row, entries.col
    # As in scipy.sparse.csgraph, a stored zero can be a length. Blocks are only padded with them.
    if (weight is not True or matrix.format == "bsr") and not values.all():
        edges, values = edges[values != 0], values[values != 0]
    return Parts(range(count), edges, {"weight": values}.get, lambda _: None)


def _from_igraph(graph: Any, _: Weight) -> Parts:
    if graph.is_directed():
        raise _refuse_directed("graph.as_undirected(combine_edges='min')")

    def reader(items: Any) -> Callable[[str], Any]:
        return lambda name: items[name] if name in items.attributes() else None

    names = reader(graph.vs)("name")
    nodes = tuple(names) if names else range(graph.vcount())
    return Parts(nodes, _pairs(graph.get_edgelist()), reader(graph.es), reader(graph.vs))


def _from_rustworkx(graph: Any, _: Weight) -> Parts:
    if hasattr(graph, "in_degree"):
        raise _refuse_directed("graph.to_undirected()")

    def reader(payloads: Callable[[], Iterable[Any]], bare: str) -> Callable[[str], Any]:
        def record(payload: Any) -> Any:
            return payload if hasattr(payload, "get") else {bare: payload}

        return lambda name: column(map(record, payloads()), name)

    # Removing a node leaves a hole in the indices.
    nodes = np.array(graph.node_indices(), np.int64)
    edges = np.searchsorted(nodes, _pairs(graph.edge_list())).astype(np.uint32)
    return Parts(
        _checks.frozen(nodes), edges, reader(graph.edges, "weight"), reader(graph.nodes, "")
    )


def _pairs(edges: Sequence[tuple[int, int]]) -> Indices:
    return np.fromiter(chain.from_iterable(edges), np.uint32, 2 * len(edges)).reshape(-1, 2)


def index_edges(edges: Any, n_nodes: int | None) -> tuple[Nodes, Indices]:
    """The nodes of an edge list, and the edges as positions among them."""
    ends = _ends(edges)
    if n_nodes is not None:
        count = _checks.whole("n_nodes", n_nodes, 1, MAX_NODES)
        return range(count), _checks.indices("edges", ends, count, "nodes")
    if ends.dtype.kind == "f" and (ends == np.floor(ends)).all() and float(abs(ends).max()) < 2**53:
        ends = ends.astype(np.int64)
    if ends.dtype.kind == "i" or (ends.dtype.kind == "u" and ends.max(initial=0) < 2**63):
        names, positions = _core.index_nodes(np.require(ends, np.int64, ("C", "A")))
        return _checks.frozen(names), positions.reshape(-1, 2)
    return _index_names(ends)


def _ends(edges: Any) -> NDArray[Any]:
    """An (E, 2) array that keeps each name's type, as ``np.asarray`` on a mixed list would not."""
    if is_graph(edges) or isinstance(edges, dict):
        raise TypeError(
            f"edges is a {type(edges).__name__}; give a graph to Space.from_graph, "
            "or pass a list of pairs, with any lengths in lengths="
        )
    if hasattr(edges, "__array__"):
        ends = _checks.array("edges", edges)
    elif isinstance(edges, Iterable) and not isinstance(edges, str):
        rows = list(edges)
        for index, row in enumerate(rows):
            if isinstance(row, str) or not hasattr(row, "__len__") or len(row) != 2:
                raise ValueError(f"edges[{index}] is {row!r}, not a pair; lengths go in lengths=")
        ends = np.fromiter(chain.from_iterable(rows), object, 2 * len(rows)).reshape(-1, 2)
    else:
        raise TypeError(f"edges is a {type(edges).__name__}; it must be a list or array of pairs")
    if ends.size == 0:
        return np.zeros((0, 2), np.int64)
    if ends.ndim != 2 or ends.shape[1] != 2:
        raise ValueError(
            f"edges has shape {ends.shape}; it must be (E, 2), with lengths in lengths="
        )
    if ends.dtype == object and all(
        map(issubclass, set(map(type, ends.flat)), repeat(int | np.integer))
    ):
        with suppress(OverflowError):
            return ends.astype(np.int64)
    return ends


def _index_names(ends: NDArray[Any]) -> tuple[Nodes, Indices]:
    flat = ends.ravel().tolist()
    try:
        names = list(dict.fromkeys(flat))
    except TypeError as error:
        raise TypeError(f"edges must hold hashable node names: {error}") from None
    for name in names:
        if name is None or (isinstance(name, float) and np.isnan(name)):
            row, side = divmod(flat.index(name), 2)
            raise ValueError(f"edges[{row}, {side}] is {name}, which cannot name a node")
    with suppress(TypeError):
        names = sorted(names)
    positions = map(dict(zip(names, range(len(names)), strict=True)).get, flat)
    return tuple(names), np.fromiter(positions, np.uint32, len(flat)).reshape(-1, 2)
