"""Metric measure spaces."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw import _core
from dmw._base import arrays, checks
from dmw._base.arrays import Floats, Indices
from dmw._base.errors import OptionError, fix, prefixed
from dmw._base.run import Run
from dmw.spaces import edge_lists, features, graphs, shapes, similarities
from dmw.spaces.edge_lists import Edges, Nodes
from dmw.spaces.graphs import Graph, Weight
from dmw.spaces.similarities import Transform

Disconnected: TypeAlias = Literal["far", "largest", "raise"]
Metric: TypeAlias = Literal["euclidean", "cityblock", "chebyshev", "angular", "haversine"]


class Space:
    """A finite set of points, the distances between them, and a mass for each.

    Make one with a ``from_*`` constructor or with :func:`dmw.read`. A space is checked once,
    copies what it needs from its inputs, never changes, and can be pickled.

    Each constructor returns a new space. They share these arguments, whose entries follow the
    order of :attr:`nodes`:

    measure
        ``None`` for equal masses, or a mass for each point. Masses are scaled to sum to 1.
    labels, attributes
        A string or an integer, and a vector of reals, for each point. :class:`Fused` reads them.
    disconnected
        What to do when some nodes have no path between them. ``"far"`` puts such pairs at the
        largest finite distance plus the longest edge of a minimum spanning forest (at 2 if there
        is no edge). ``"largest"`` keeps the largest component, and ``"raise"`` refuses.

    Examples
    --------
    >>> space = Space.from_edges([("a", "b"), ("b", "c")], lengths=[1, 2])
    >>> space.nodes, space.diameter
    (('a', 'b', 'c'), 3.0)
    """

    __slots__ = ("__weakref__", "_attributes", "_core", "_geometry", "_labels", "_nodes", "_oracle")

    _geometry: _core.Geometry
    _core: _core.Space
    _oracle: Callable[..., Floats] | None
    _nodes: Nodes
    _labels: NDArray[Any] | None
    _attributes: Floats | None

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a Space with Space.from_graph, from_points or another constructor")

    @classmethod
    def from_graph(
        cls,
        graph: Graph,
        *,
        weight: Weight = "auto",
        measure: ArrayLike | Literal["degree"] | None = None,
        disconnected: Disconnected = "far",
        labels: ArrayLike | str | None = None,
        attributes: ArrayLike | str | None = None,
    ) -> Space:
        """The nodes of an undirected graph, under shortest-path distance.

        Parameters
        ----------
        graph
            A networkx, igraph or rustworkx graph, or a SciPy sparse matrix (read as undirected).
            Parallel edges keep the shortest, and loops are ignored.
        weight
            ``None`` counts hops. An attribute's name takes lengths from it, and ``True`` from
            ``"weight"`` or from the stored values. ``"auto"`` counts hops, but refuses weights
            that vary, since those could be lengths or strengths.
        measure
            Also ``"degree"``: the number of distinct neighbours.
        labels, attributes
            Also the name of a node attribute.

        Examples
        --------
        >>> import networkx as nx
        >>> Space.from_graph(nx.karate_club_graph(), weight=None, labels="club").diameter
        5.0
        """
        parts, lengths = graphs.take_apart(graph, weight)
        found = parts.feature("labels", labels), parts.feature("attributes", attributes)
        return from_indexed_edges(parts.nodes, parts.edges, lengths, measure, disconnected, *found)

    @classmethod
    def from_edges(
        cls,
        edges: Edges,
        *,
        lengths: ArrayLike | None = None,
        n_nodes: int | None = None,
        measure: ArrayLike | Literal["degree"] | None = None,
        disconnected: Disconnected = "far",
        labels: ArrayLike | None = None,
        attributes: ArrayLike | None = None,
    ) -> Space:
        """The graph with these edges, under shortest-path distance.

        Parameters
        ----------
        edges
            An (E, 2) array, or pairs of any hashable names. Integers too are names: the nodes
            are those that appear, sorted where they can be.
        lengths
            A length for each edge. ``None`` counts hops.
        n_nodes
            Makes the entries of ``edges`` indices from 0, so that nodes may have no edge.

        Examples
        --------
        >>> Space.from_edges([[10, 30]]).nodes
        array([10, 30])
        >>> Space.from_edges([[0, 2]], n_nodes=3).distance_matrix()[0]
        array([0., 2., 1.])
        """
        if graphs.is_graph(edges) or isinstance(edges, dict):
            raise TypeError(
                f"edges is a {type(edges).__name__}; give a graph to Space.from_graph, "
                "or pass a list of pairs, with any lengths in lengths="
            )
        nodes, positions = edge_lists.index_edges(edges, n_nodes)
        found = None if lengths is None else checks.floats("lengths", lengths, 1)
        return from_indexed_edges(
            nodes, positions, found, measure, disconnected, labels, attributes
        )

    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        *,
        metric: Metric = "euclidean",
        measure: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        attributes: ArrayLike | None = None,
    ) -> Space:
        """A point cloud, with a row of coordinates for each point.

        ``metric`` is ``"euclidean"``, ``"cityblock"``, ``"chebyshev"``, ``"angular"`` (the angle
        between vectors) or ``"haversine"`` (latitude and longitude in degrees). Angles are in
        radians.

        Examples
        --------
        >>> Space.from_points([[0, 0], [3, 4]]).diameter
        5.0
        """
        checks.choice(
            "metric", metric, "euclidean", "cityblock", "chebyshev", "angular", "haversine"
        )
        found, norm = shapes.coordinates("points", points), str(metric)
        if metric == "angular":
            found, norm = shapes.directions(found), "angle"
        elif metric == "haversine":
            found, norm = shapes.on_sphere(found), "angle"
        return _assemble(_core.Geometry.from_points(found, norm), measure, None, labels, attributes)

    @classmethod
    def from_distances(
        cls,
        matrix: ArrayLike,
        *,
        measure: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        attributes: ArrayLike | None = None,
    ) -> Space:
        """Given distances: a square matrix, or a condensed one as from SciPy's ``pdist``.

        The matrix must be symmetric with a zero diagonal, to one part in 100,000. The triangle
        inequality is not checked.

        Examples
        --------
        >>> len(Space.from_distances([1.0, 2.0, 2.5]))
        3
        """
        found = checks.floats("distances", matrix, 1, 2)
        if found.size == 0:
            raise ValueError("distances is empty; a space needs at least one point")
        if found.ndim == 2 and found.shape[0] != found.shape[1]:
            raise ValueError(f"distances has shape {found.shape}; it must be square or condensed")
        build = _core.Geometry.from_square if found.ndim == 2 else _core.Geometry.from_condensed
        return _assemble(build(found), measure, None, labels, attributes)

    @classmethod
    def from_similarities(
        cls,
        matrix: ArrayLike | Graph,
        *,
        transform: Transform,
        measure: ArrayLike | Literal["degree"] | None = None,
        disconnected: Disconnected = "far",
        labels: ArrayLike | str | None = None,
        attributes: ArrayLike | str | None = None,
    ) -> Space:
        """Correlations or strengths of connection, where more means closer.

        Parameters
        ----------
        matrix
            A symmetric matrix, or one triangle of it; the diagonal is ignored. Strengths may also
            be a sparse matrix, or a graph's ``"weight"``; parallel edges keep the strongest,
            and the repeated entries of a sparse matrix add up.
        transform
            ``"correlation"`` makes r the distance sqrt(2(1 - r)). ``"inverse"`` makes a strength w
            an edge of length 1/w, and ``"neglog"`` one of length -log(w), for w up to 1. Distances
            are then shortest paths, and 0 means no edge. ``"fisher_z"`` is for z = arctanh(r).

        Examples
        --------
        >>> strengths = [[0, 4, 0], [4, 0, 1], [0, 1, 0]]
        >>> Space.from_similarities(strengths, transform="inverse").distance_matrix()[0]
        array([0.  , 0.25, 1.25])
        """
        checks.choice("transform", transform, *similarities.TRANSFORMS)
        if transform in ("correlation", "fisher_z"):
            options: Any = {"measure": measure, "labels": labels, "attributes": attributes}
            distances = similarities.correlation_distances(matrix, transform == "fisher_z")
            return cls.from_distances(distances, **options)
        parts, strengths = similarities.take_apart(matrix)
        edges, lengths = similarities.as_lengths(parts.nodes, parts.edges, strengths, transform)
        found = parts.feature("labels", labels), parts.feature("attributes", attributes)
        return from_indexed_edges(parts.nodes, edges, lengths, measure, disconnected, *found)

    @classmethod
    def from_mesh(
        cls,
        vertices: ArrayLike,
        faces: ArrayLike | Sequence[Sequence[int]] | shapes.Polygons,
        *,
        metric: Literal["geodesic", "euclidean"] = "geodesic",
        measure: ArrayLike | Literal["area"] | None = "area",
        disconnected: Disconnected = "far",
    ) -> Space:
        """The vertices of a mesh.

        Parameters
        ----------
        vertices
            A row of coordinates for each vertex.
        faces
            A row of vertex indices for each polygon. Rows may differ in length, and a corner that
            is repeated counts once.
        metric
            ``"geodesic"`` is the shortest path along the edges, and ``"euclidean"`` the straight
            line.
        measure
            Also ``"area"``, which shares each face's area equally among its corners.

        Examples
        --------
        >>> square = [[0, 0], [1, 0], [1, 1], [0, 1]]
        >>> Space.from_mesh(square, [[0, 1, 2], [0, 2, 3]]).diameter
        2.0
        """
        checks.choice("metric", metric, "geodesic", "euclidean")
        points = shapes.coordinates("vertices", vertices)
        polygons = shapes.Polygons.of(faces, len(points))
        edges = polygons.sides()
        if isinstance(measure, str):
            checks.choice("measure", measure, "area")
            measure = shapes.vertex_areas(points, polygons, edges)
        return from_skeleton(range(len(points)), points, edges, metric, measure, disconnected)

    @classmethod
    def from_oracle(
        cls,
        n_points: int,
        distances: Callable[[NDArray[np.int64], NDArray[np.int64]], ArrayLike],
        *,
        measure: ArrayLike | None = None,
    ) -> Space:
        """Distances that a function computes on demand.

        ``distances(i, j)`` gets two index arrays of up to 65,536 entries and returns the distance
        of each pair. It must always give the same answers. It runs on the calling thread, and its
        exceptions pass through.

        Examples
        --------
        >>> line = Space.from_oracle(10**9, lambda i, j: abs(i - j))
        >>> line.distances([0, 5], 999)
        array([999., 994.])
        """
        count = checks.whole("n_points", n_points, 1, 2**32 - 1)
        if not callable(distances):
            raise TypeError(f"distances is a {type(distances).__name__}; it must be a function")
        return _from_oracle(count, partial(_ask, distances), measure)

    @property
    def nodes(self) -> Nodes:
        """The name of each point: a range, a read-only array of integers, or a tuple."""
        return self._nodes

    @property
    def measure(self) -> Floats:
        """The mass of each point. The masses sum to 1."""
        masses = self._core.masses()
        return np.full(len(self), 1 / len(self)) if masses is None else masses / masses.sum()

    @property
    def labels(self) -> NDArray[Any] | None:
        """The label of each point, if there are labels."""
        return self._labels

    @property
    def attributes(self) -> Floats | None:
        """A row of attributes for each point, if there are attributes."""
        return self._attributes

    @property
    def diameter(self) -> float:
        """The largest distance between two points, whatever their masses.

        It is found by pruning. If that takes more than about 10⁹ steps, this is the largest
        distance seen by then, which is at least half of the truth.
        """
        return self._core.diameter()

    def distances(
        self,
        i: ArrayLike,
        j: ArrayLike,
        *,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Floats:
        """The distances between the points at positions ``i`` and ``j``.

        Returns
        -------
        distances
            An array of the shape to which ``i`` and ``j`` broadcast.
        """
        ends = np.broadcast_arrays(
            checks.indices("i", i, len(self), "points"),
            checks.indices("j", j, len(self), "points"),
        )
        pairs = np.stack([end.ravel() for end in ends], axis=1)
        with Run(workers, progress) as run:
            return self._core.distances(pairs, run).reshape(ends[0].shape)[()]

    def distance_matrix(
        self, *, workers: int | None = None, progress: bool | None = None
    ) -> Floats:
        """All the distances.

        Returns
        -------
        matrix
            A new square array, in the order of :attr:`nodes`.
        """
        with Run(workers, progress) as run:
            return self._core.matrix(run).reshape(len(self), len(self))

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        return f"<Space of {len(self):,} point{'' if len(self) == 1 else 's'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._oracle is not None:
            return _from_oracle, (len(self), self._oracle, self._core.masses())
        recipe, masses = self._geometry.recipe(), self._core.masses()
        return _restore, (recipe, masses, self._nodes, self._labels, self._attributes)


SpaceLike: TypeAlias = "Space | Graph"


def as_space(thing: object, name: str) -> Space:
    """A space, or a graph made into one. ``name`` is how errors refer to it."""
    if isinstance(thing, Space):
        return thing
    if graphs.is_graph(thing):
        try:
            return Space.from_graph(thing)
        except ValueError as error:
            raise prefixed(f"{name}: Space.from_graph", error) from None
    if isinstance(thing, list | tuple) or hasattr(thing, "__array__"):
        raise TypeError(
            f"{name} is a bare array, which could be points, distances or adjacency; wrap it in "
            "Space.from_points, Space.from_distances, Space.from_edges or Space.from_graph"
        )
    hint = ", as dmw.read makes from a file" if isinstance(thing, str | os.PathLike) else ""
    raise TypeError(f"{name} is a {type(thing).__name__}; it must be a graph or a Space{hint}")


def from_indexed_edges(
    nodes: Nodes,
    edges: Indices,
    lengths: Floats | None,
    measure: Any,
    disconnected: Disconnected,
    labels: Any = None,
    attributes: Any = None,
) -> Space:
    """The graph on ``nodes`` whose ``edges`` are positions among them."""
    checks.choice("disconnected", disconnected, "far", "largest", "raise")
    graph = _core.Graph(len(nodes), edges, lengths)
    if isinstance(measure, str):
        checks.choice("measure", measure, "degree")
        measure = graph.degrees()
    masses = _masses(measure)
    if disconnected != "far" and len(sizes := np.bincount(graph.component_labels())) > 1:
        if disconnected == "raise":
            raise OptionError(
                f"the graph is disconnected: the largest of its {len(sizes)} components has "
                f"{sizes.max()} of the {len(nodes)} nodes",
                fix(disconnected="far"),
                fix(disconnected="largest"),
            )
        labels, attributes = features.checked(len(nodes), labels, attributes)
        graph, kept = graph.largest_component(masses)
        nodes = (
            tuple(nodes[i] for i in kept) if isinstance(nodes, tuple) else np.asarray(nodes)[kept]
        )
        masses, labels, attributes = (
            None if values is None else values[kept] for values in (masses, labels, attributes)
        )
    return _assemble(_core.Geometry.from_graph(graph), masses, nodes, labels, attributes)


def from_skeleton(
    nodes: Nodes,
    points: Floats,
    edges: Indices,
    metric: str,
    measure: Any,
    disconnected: Disconnected,
    labels: Any = None,
) -> Space:
    """Points joined by straight edges, under the ``"geodesic"`` or the ``"euclidean"`` metric."""
    if metric == "geodesic":
        lengths = shapes.edge_lengths(points, edges)
        return from_indexed_edges(nodes, edges, lengths, measure, disconnected, labels)
    if disconnected != "far":
        # The points ride along as attributes, and so lose the same rows as everything else.
        kept = from_indexed_edges(nodes, edges, None, measure, disconnected, labels, points)
        nodes, points, measure, labels = (
            kept.nodes,
            np.asarray(kept.attributes),
            kept.measure,
            kept.labels,
        )
    return _assemble(_core.Geometry.from_points(points, "euclidean"), measure, nodes, labels)


def renamed(space: Space, nodes: Nodes) -> Space:
    """The same space, with each node, which is a position, replaced by that entry of ``nodes``."""
    names = tuple(nodes[position] for position in np.asarray(space.nodes).tolist())
    return _assemble(space._geometry, space._core.masses(), names, space.labels, space.attributes)


def _assemble(
    geometry: _core.Geometry,
    measure: Any,
    nodes: Nodes | None = None,
    labels: Any = None,
    attributes: Any = None,
) -> Space:
    """A space on a geometry, which takes over ``nodes`` and copies the rest."""
    space = object.__new__(Space)
    space._geometry, space._oracle = geometry, None
    space._nodes = range(len(geometry)) if nodes is None else nodes
    if isinstance(nodes, np.ndarray):
        arrays.frozen(nodes)
    space._labels, space._attributes = features.checked(len(geometry), labels, attributes)
    codes = None if space._labels is None else features.codes(space._labels)
    space._core = _core.Space(geometry, _masses(measure), codes, space._attributes)
    return space


def _from_oracle(count: int, oracle: Callable[..., Floats], measure: Any) -> Space:
    # The space alone keeps the function alive, so a cycle through it can be collected.
    space = _assemble(_core.Geometry.from_oracle(count, weakref.proxy(oracle)), measure)
    space._oracle = oracle
    return space


def _restore(recipe: Sequence[Any], *others: Any) -> Space:
    constructor, first, *rest = map(arrays.aligned, recipe)
    if constructor == "from_graph":
        first = _core.Graph(*map(arrays.aligned, first))
    return _assemble(getattr(_core.Geometry, constructor)(first, *rest), *others)


def _masses(measure: Any) -> Floats | None:
    """The ``measure`` argument as the core takes it."""
    if isinstance(measure, str | dict):
        raise ValueError(f"measure is {measure!r:.40}; here it must be None or an array of masses")
    return None if measure is None else checks.floats("measure", measure, 1)


def _ask(function: Callable[..., ArrayLike], i: NDArray[np.int64], j: NDArray[np.int64]) -> Floats:
    return checks.floats("the result of distances(i, j)", function(i, j), 1)
