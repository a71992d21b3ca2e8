"""Constructors: distances against SciPy and networkx, and what they refuse."""

import pickle
from functools import partial

import igraph
import networkx as nx
import numpy as np
import pytest
import rustworkx
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

import dmw
from dmw import Sliced, Space
from tests.examples import cloud


@pytest.mark.parametrize("dimension", [1, 2, 3, 7, 20])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
def test_points_match_scipy(rng, metric, dimension):
    points = rng.normal(size=(40, dimension))
    space, expected = Space.from_points(points, metric=metric), cdist(points, points, metric)
    assert_allclose(space.distance_matrix(), expected)
    assert_allclose(space.distances(np.arange(40)[:, None], np.arange(40)), expected)
    assert space.diameter == pytest.approx(expected.max())


def test_angles(rng):
    points = rng.normal(size=(30, 5))
    expected = squareform(np.arccos(1 - pdist(points, "cosine")))
    assert_allclose(Space.from_points(points * 1e200, metric="angular").distance_matrix(), expected)
    close = Space.from_points([[1, 0], [1, 1e-12], [-2, 0]], metric="angular")
    assert_allclose(close.distances(0, [1, 2]), [1e-12, np.pi])
    globe = Space.from_points([[0, 0], [90, 45], [0, 180], [60, 0], [60, 180]], metric="haversine")
    assert_allclose(globe.distances([0, 0, 3], [1, 2, 4]), [np.pi / 2, np.pi, np.pi / 3])


def test_a_matrix_may_be_square_condensed_or_slightly_off(rng):
    condensed = pdist(rng.random((70, 2)))
    assert_array_equal(Space.from_distances(condensed).distance_matrix(), squareform(condensed))
    rounded = np.sqrt(np.abs(2 - 2 * np.corrcoef(rng.random((70, 9)))))
    found = Space.from_distances(rounded).distance_matrix()
    assert_array_equal(found, found.T)
    assert_allclose(found, rounded, atol=1e-7)


@pytest.mark.parametrize(
    "build", [Space.from_distances, partial(Space.from_similarities, transform="inverse")]
)
def test_distances_and_similarities_have_one_tolerance_for_asymmetry(build):
    assert build([[0, 1], [1 + 9e-6, 0]]).diameter == pytest.approx(1, rel=1e-5)
    with pytest.raises(ValueError, match="must be symmetric"):
        build([[0, 1], [1 + 3e-5, 0]])


@pytest.mark.parametrize("top", [0, 3, 254, 255, 256, 65534, 65535, 65536])
def test_whole_distances_are_kept_exactly(top):
    condensed = 0.3 * np.array([min(top, 1), top, top])
    assert_array_equal(Space.from_distances(condensed).distance_matrix(), squareform(condensed))


@pytest.mark.parametrize(
    "disguise",
    [
        lambda a: a.astype(">f8"),
        lambda a: a.astype(">i2"),
        lambda a: a.astype(np.uint8),
        lambda a: a.astype(np.float16),
        lambda a: a.astype(object),
        lambda a: a.tolist(),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    ],
)
def test_any_array_layout_gives_the_same_space(rng, disguise):
    points, masses = rng.integers(9, size=(8, 2)), rng.integers(1, 9, 8)
    matrix = cdist(points, points, "cityblock").astype(int)
    for build, values in (
        (lambda a, m: Space.from_points(a, measure=m), points),
        (lambda a, m: Space.from_distances(a, measure=m), matrix),
        (lambda a, m: Space.from_edges(a, lengths=m), points),
        (lambda a, m: Space.from_edges(a, lengths=m, n_nodes=9), points),
    ):
        plain, disguised = build(values, masses), build(disguise(values), disguise(masses))
        assert_array_equal(disguised.distance_matrix(), plain.distance_matrix())
        assert_array_equal(disguised.measure, plain.measure)


def test_a_space_is_cut_off_from_its_inputs(rng):
    inputs = rng.random((5, 2)), rng.random(5), np.arange(5), rng.random((5, 3))
    copies = [values.copy() for values in inputs]
    space = Space.from_points(inputs[0], measure=inputs[1], labels=inputs[2], attributes=inputs[3])
    for values, copy in zip(inputs, copies, strict=True):
        assert_array_equal(values, copy)
        values[...] = 0
    assert_allclose(space.distance_matrix(), cdist(copies[0], copies[0]))
    assert_allclose(space.measure, copies[1] / copies[1].sum())
    assert_array_equal(space.labels, copies[2])
    assert_array_equal(space.attributes, copies[3])
    with pytest.raises(ValueError, match="read-only"):
        space.labels[0] = 1
    with pytest.raises(AttributeError):
        space.nodes = ()


def test_every_graph_library_gives_the_same_space():
    graph = nx.convert_node_labels_to_integers(nx.les_miserables_graph())
    other = rustworkx.PyGraph()
    other.add_nodes_from(graph)
    other.add_edges_from(list(graph.edges(data="weight")))
    adjacency = nx.to_scipy_sparse_array(graph)
    forms = [graph, nx.MultiGraph(graph), igraph.Graph.from_networkx(graph), other]
    forms += [
        rustworkx.networkx_converter(graph),
        sparse.triu(adjacency),
        sparse.lil_matrix(adjacency),
    ]
    forms += [adjacency.tobsr((7, 7))]
    for form in forms:
        for weight, name in (None, None), (True, "weight"), ("weight", "weight"):
            expected = nx.floyd_warshall_numpy(graph, weight=name)
            assert_array_equal(Space.from_graph(form, weight=weight).distance_matrix(), expected)
        with pytest.raises(ValueError, match="lengths or strengths.*weight=None"):
            Space.from_graph(form)


def test_equal_weights_mean_hops_unless_asked_for():
    graph = nx.path_graph(4)
    nx.set_edge_attributes(graph, 2.5, "weight")
    graph.add_edge(1, 1, weight=-9)
    assert Space.from_graph(graph).diameter == 3
    assert Space.from_graph(graph, weight=True).diameter == 7.5


@pytest.mark.parametrize("name", ["length", "distance", "Length"])
@pytest.mark.parametrize(
    "convert", [nx.Graph, nx.MultiGraph, igraph.Graph.from_networkx, rustworkx.networkx_converter]
)
def test_a_length_that_varies_is_not_ignored(name, convert):
    graph = convert(nx.Graph([(0, 1, {name: 2}), (1, 2, {name: 5})]))
    with pytest.raises(ValueError, match=f"weight=None.*weight='{name}'"):
        dmw.distance(graph, graph)
    assert Space.from_graph(graph, weight=name).diameter == 7


@pytest.mark.parametrize(
    "convert",
    [nx.DiGraph, nx.MultiDiGraph, igraph.Graph.from_networkx, rustworkx.networkx_converter],
)
@pytest.mark.parametrize("lengths", [(1, 9), (9, 1)])
def test_the_advice_for_a_directed_graph_keeps_the_shorter_arc(convert, lengths):
    graph = convert(nx.DiGraph([(0, 1, {"weight": lengths[0]}), (1, 0, {"weight": lengths[1]})]))
    with pytest.raises(ValueError, match="undirected=True [a-z ]*$"):
        Space.from_graph(graph, weight=True)
    assert Space.from_graph(graph, weight=True, undirected=True).diameter == 1
    strong = Space.from_similarities(graph, transform="inverse", undirected=True)
    assert strong.diameter == pytest.approx(1 / 9)


def test_zeros_must_not_contradict_the_other_distances(rng):
    adjacency = sparse.csr_array(nx.to_numpy_array(nx.path_graph(5)))
    with pytest.raises(TypeError, match="Space.from_graph$"):
        Space.from_distances(adjacency)
    for form in np.asarray, squareform:
        with pytest.raises(ValueError, match=r"distances\[0, 2\] is 0.*no edge"):
            Space.from_distances(form(adjacency.toarray()))
    coarse = pdist(rng.random((200, 2)) * 20).round()
    assert_array_equal(Space.from_distances(coarse).distance_matrix(), squareform(coarse))


def test_a_stored_zero_is_an_edge_only_as_a_length():
    matrix = sparse.coo_array(([0.0, 1.0], ([0, 1], [1, 2])), (3, 3))
    assert Space.from_graph(matrix).distances(0, 1) == 3
    assert Space.from_graph(matrix, weight=True).distances(0, 1) == 0


def test_parallel_edges_keep_the_shortest_and_count_once():
    space = Space.from_edges(
        [[0, 1], [1, 0], [1, 1], [1, 2]], lengths=[5, 2, 1, 1], measure="degree"
    )
    assert space.diameter == 3
    assert_allclose(space.measure, [0.25, 0.5, 0.25])
    assert (
        Space.from_graph(nx.MultiGraph([(0, 1, {"w": 5}), (0, 1, {"w": 2})]), weight="w").diameter
        == 2
    )


@pytest.mark.parametrize(
    ("edges", "nodes"),
    [
        ([[7, -3], [7, 100]], [-3, 7, 100]),
        ([[2**62, -(2**62)], [2**62, 5]], [-(2**62), 5, 2**62]),
        ([[2**70, 0], [2**70, 1]], [0, 1, 2**70]),
        (np.array([[2**64 - 1, 0], [2**64 - 1, 1]], np.uint64), [0, 1, 2**64 - 1]),
        (np.array([[3.0, 1.0], [3.0, 2.0]]), [1, 2, 3]),
        (np.array([["b", "c"], ["b", "a"]]), ["a", "b", "c"]),
        ([(1, "1"), (1, (0, 1))], [1, "1", (0, 1)]),
        ([((1, 1), (0, 1)), ((1, 1), (0, 0))], [(0, 0), (0, 1), (1, 1)]),
    ],
)
def test_nodes_are_names(edges, nodes):
    space = Space.from_edges(edges, lengths=[1, 2])
    assert list(space.nodes) == nodes
    assert space.distances(nodes.index(edges[0][1]), nodes.index(edges[1][1])) == 3


def test_node_attributes_follow_the_nodes():
    graph = nx.Graph([("z", "a"), ("q", "r"), ("a", "m")])
    nx.set_node_attributes(graph, {node: node.upper() for node in graph}, "kind")
    nx.set_node_attributes(graph, {node: [ord(node), 0] for node in graph}, "xy")
    options = {"labels": "kind", "attributes": "xy", "measure": [1, 2, 9, 9, 1]}
    space = Space.from_graph(graph, disconnected="largest", **options)
    assert space.nodes == ("z", "a", "m")
    assert space.labels.tolist() == ["Z", "A", "M"]
    assert space.attributes[:, 0].tolist() == [122, 97, 109]
    assert_allclose(space.measure, [0.25, 0.5, 0.25])


def test_a_rustworkx_graph_may_have_holes():
    graph = rustworkx.generators.path_graph(5)
    graph.remove_node(0)
    space = Space.from_graph(graph)
    assert (list(space.nodes), space.diameter) == ([1, 2, 3, 4], 3)


def test_far_is_the_largest_distance_plus_the_longest_spanning_edge():
    edges, lengths = [[0, 1], [1, 2], [0, 2], [3, 4]], [2, 3, 4.5, 1]
    far = partial(Space.from_edges, disconnected="far")
    assert far(edges, lengths=lengths).distances(0, 3) == 4.5 + 3
    assert far(edges).diameter == 2
    assert far([], n_nodes=3).distances(0, [0, 1]).tolist() == [0, 2]
    with pytest.raises(ValueError, match="2 components has 3 of the 5 nodes"):
        Space.from_edges(edges, disconnected="raise")


def test_the_listing_does_not_choose_between_equally_large_components():
    parts = [nx.path_graph(5), nx.star_graph(4)]
    spaces = [
        Space.from_graph(nx.disjoint_union_all(p), disconnected="largest")
        for p in (parts, parts[::-1])
    ]
    assert spaces[0].diameter == spaces[1].diameter


def test_a_mesh_has_edge_paths_and_area_masses():
    vertices = [[0, 0, 0], [3, 0, 0], [3, 4, 0], [0, 4, 0], [6, 0, 0], [9, 9, 9]]
    space = Space.from_mesh(vertices, [[0, 1, 2, 3], [1, 4, 2, 2]], disconnected="largest")
    assert_allclose(space.distances([0, 3], [2, 4]), [7, 8])
    assert_allclose(space.measure, np.array([3, 5, 5, 3, 2]) / 18)
    assert Space.from_mesh(vertices, [[0, 1, 2]], metric="euclidean").distances(0, 2) == 5
    for scale in 1e-90, 1e90:
        triangle = Space.from_mesh(np.array(vertices[:3]) * scale, [[0, 1, 2]])
        assert triangle.diameter == pytest.approx(5 * scale, abs=0)


def gap(i, j):
    return np.abs(i - j)


@pytest.mark.parametrize(
    "space",
    [
        cloud(30, measure=np.arange(30) / 7, labels=list("abc" * 10), attributes=np.arange(30)),
        cloud(30, metric="angular"),
        Space.from_distances(pdist(np.arange(9.0)[:, None] ** 1.5)),
        Space.from_distances([0.3, 0.6, 0.3]),
        Space.from_distances([[0]]),
        Space.from_graph(nx.les_miserables_graph(), weight=True, measure="degree"),
        Space.from_edges([[5, 9], [1, 2]], lengths=[0.1, 0.1]),
        Space.from_oracle(500, gap),
    ],
)
def test_pickling_keeps_every_bit(space):
    copy = pickle.loads(pickle.dumps(space))
    for name in "nodes", "labels", "attributes", "measure":
        assert_array_equal(getattr(copy, name), getattr(space, name))
    for method in Sliced(), Sliced(sampling="iid"):
        assert dmw.distance(space, copy, method) == 0


def with_edge(**data):
    return nx.Graph([("a", "b", data), ("b", "c", {"w": 1})])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Space(), "Space.from_graph"),
        (lambda: Space.from_distances([[0, np.nan], [1, 0]]), r"distances\[0, 1\] is nan"),
        (lambda: Space.from_distances([[np.nan, 1], [1, 0]]), r"distances\[0, 0\] is nan"),
        (lambda: Space.from_distances([1, np.inf, 1]), r"distances\[1\] is inf"),
        (lambda: Space.from_distances([[0, -1], [-1, 0]]), r"distances\[0, 1\] is -1.0"),
        (lambda: Space.from_distances([[0, 1], [1.001, 0]]), r"\[1, 0\] is 1.001.*symmetric"),
        (lambda: Space.from_distances([[0, 1], [1, 0.5]]), r"\[1, 1\] is 0.5.*diagonal"),
        (lambda: Space.from_distances(np.zeros((2, 3))), "square"),
        (lambda: Space.from_distances([1, 2]), "condensed"),
        (lambda: Space.from_distances([]), "empty"),
        (lambda: Space.from_distances([1e200]), "1e200.*range"),
        (lambda: Space.from_distances([1j]), "real numbers"),
        (lambda: Space.from_distances(sparse.eye(3)), "sparse"),
        (lambda: Space.from_points(np.zeros((0, 2))), "empty"),
        (lambda: Space.from_points([[0, 1], [np.inf, 1]]), r"points\[1, 0\] is inf"),
        (lambda: Space.from_points([[0, 1], [1]]), "rectangular"),
        (lambda: Space.from_points([["a"]]), "real numbers"),
        (lambda: Space.from_points([-1e308, 1e308]), "extent"),
        (lambda: Space.from_points(np.ma.masked_equal([1, 2], 1)), "masked"),
        (lambda: Space.from_points([1], metric="cosine"), "'angular'"),
        (lambda: Space.from_points([[1, 1], [0, 0]], metric="angular"), r"points\[1\] is zero"),
        (lambda: Space.from_points([[120, 5]], metric="haversine"), "latitude comes first"),
        (lambda: Space.from_points([1, 2], measure=[1, -1]), r"measure\[1\] is -1.0"),
        (lambda: Space.from_points([1, 2], measure=[1, np.nan]), r"measure\[1\] is nan"),
        (lambda: Space.from_points([1, 2], measure=[0, 0]), "zero everywhere"),
        (lambda: Space.from_points([1, 2], measure=[1]), "1 masses for 2 points"),
        (lambda: Space.from_points([1, 2], measure="degree"), "measure is 'degree'"),
        (lambda: Space.from_points([1, 2], labels=[1]), "labels has shape"),
        (lambda: Space.from_points([1, 2], labels=[1, 0.5]), r"labels\[1\] is 0.5"),
        (lambda: Space.from_points([1, 2], attributes=[1, np.nan]), r"attributes\[1\] is nan"),
        (lambda: Space.from_edges(nx.grid_2d_graph(2, 2)), "Space.from_graph"),
        (lambda: Space.from_edges({(0, 1): 3}), "lengths="),
        (lambda: Space.from_edges([]), "no nodes"),
        (lambda: Space.from_edges([[0, 3]], n_nodes=3), r"edges\[0, 1\] is 3"),
        (lambda: Space.from_edges([[-1, 0]], n_nodes=3), r"edges\[0, 0\] is -1"),
        (lambda: Space.from_edges([[0, 2**32 + 1]], n_nodes=3), r"edges\[0, 1\] is 4294967297"),
        (lambda: Space.from_edges([[0, 1]], n_nodes=10**12), "n_nodes"),
        (lambda: Space.from_edges([[0, 1, 0.5]]), "lengths="),
        (lambda: Space.from_edges(np.array([[0, np.nan]])), r"edges\[0, 1\] is nan"),
        (lambda: Space.from_edges([[0, 1]], lengths=[-1]), r"lengths\[0\] is -1.0"),
        (lambda: Space.from_edges([[0, 1]], lengths=[1, 2]), "2 values for 1 edges"),
        (lambda: Space.from_edges([[0, 1]], disconnected="join"), "'largest'"),
        (lambda: Space.from_graph(nx.Graph()), "no nodes"),
        (lambda: Space.from_graph(nx.DiGraph([(0, 1)])), r"graph.to_undirected\(\)"),
        (lambda: Space.from_graph(igraph.Graph(2, directed=True)), "as_undirected"),
        (lambda: Space.from_graph(rustworkx.PyDiGraph()), "to_undirected"),
        (lambda: Space.from_graph(np.eye(2)), "csr_array"),
        (lambda: Space.from_graph(sparse.eye(2, 3)), "square"),
        (lambda: Space.from_graph(with_edge(), weight="x"), "no attribute 'x'"),
        (lambda: Space.from_graph(with_edge(), weight="w"), r"edge \(a, b\) has w None"),
        (lambda: Space.from_graph(with_edge(w=-2), weight="w"), r"edge \(a, b\) has w -2"),
        (lambda: Space.from_graph(with_edge(), labels="kind"), "node a has no such attribute"),
        (lambda: Space.from_mesh(np.eye(3), [[0, 1, 3]]), r"faces\[0, 2\] is 3"),
        (lambda: Space.from_mesh(np.eye(3), [[0, 1, 1]]), "no area"),
        (lambda: Space.from_oracle(0, gap), "n_points"),
        (lambda: Space.from_oracle(3, np.eye(3)), "function"),
        (lambda: cloud(3).distances(0, -1), "j is -1"),
        (lambda: cloud(3).distances([0.5], 1), r"i\[0\] is 0.5"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
