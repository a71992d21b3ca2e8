"""Where unreachable pairs are put, and what points of mass zero may do."""

import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra

import dmw
from benches import inputs
from dmw import Full, Fused, Profile, Sliced, Space
from tests import reference
from tests.examples import edges_of, shuffled


@given(seed=st.integers(0, 999), size=st.integers(2, 30), unit=st.sampled_from([1e-30, 1, 1e30]))
def test_apart_is_three_times_the_mean_of_connected_pairs(seed, size, unit):
    rng = np.random.default_rng(seed)
    edges = np.unique(np.sort(rng.integers(size, size=(size // 2, 2))), axis=0)
    lengths = unit * rng.choice([rng.random(len(edges)), np.ones(len(edges))])
    masses = rng.choice([np.ones(size), np.r_[1, rng.integers(3, size=size - 1)]])
    space = Space.from_edges(edges, lengths=lengths, n_nodes=size, measure=masses)
    expected = reference.apart(reference.shortest_paths(edges, lengths, size), masses)
    assert_allclose(space.distance_matrix(), expected)
    assert_array_equal(space.distances(*np.indices(expected.shape)), space.distance_matrix())
    assert space.diameter == pytest.approx(
        expected[masses > 0][:, masses > 0].max(), rel=1e-9, abs=0
    )


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("edges", "size", "tolerance"),
    [
        (inputs.preferential(2000, 2), 2048, 1e-12),
        (inputs.preferential(2000, 2), 2049, 1e-12),
        (inputs.lattice(600), 700, 1e-12),
        (inputs.preferential(3000, 2), 5000, 1e-12),
        (inputs.forest(600, 10), 6000, 1e-12),
        (inputs.preferential(3000, 2), 5001, 0.02),
        (inputs.lattice(17, 17, 17), 5001, 0.04),
    ],
)
def test_apart_on_both_sides_of_each_limit(rng, edges, size, tolerance, is_weighted):
    lengths = rng.random(len(edges)) + 0.5 if is_weighted else None
    masses = rng.random(size) ** 2
    space = Space.from_edges(edges, lengths=lengths, n_nodes=size, measure=masses)
    count = edges.max() + 1
    paths = dijkstra(inputs.adjacency(edges, lengths))
    expected = reference.apart_distance(paths, masses[:count])
    assert space.distances(0, size - 1) == pytest.approx(expected, rel=tolerance)


def test_a_tail_does_not_move_the_unreachable_pairs():
    graph = nx.barabasi_albert_graph(20_000, 3, seed=0)
    graph.add_nodes_from(range(20_000, 21_000))
    tailed = graph.copy()
    nx.add_path(tailed, [0, *range(30_000, 30_030)])
    assert dmw.distance(graph, tailed) < 0.2
    assert dmw.distance(*(Space.from_graph(g, disconnected="far") for g in (graph, tailed))) > 2


def test_a_number_is_the_distance_itself_and_survives_pickling():
    space = Space.from_edges([[0, 1], [2, 3]], lengths=[0.1, 0.1], disconnected=7)
    assert pickle.loads(pickle.dumps(space)).distance_matrix()[0].tolist() == [0, 0.1, 7, 7]
    for bad in 0, -1, np.nan, np.inf, True, None, "near":
        with pytest.raises(ValueError, match="disconnected is"):
            Space.from_edges([[0, 1]], disconnected=bad)


@pytest.mark.parametrize("method", [Sliced(), Profile()])
@pytest.mark.parametrize("part", [nx.random_labeled_tree(200, seed=0), nx.path_graph(600)])
def test_a_disconnected_graph_is_at_zero_from_its_own_matrix(method, part):
    space = Space.from_edges(edges_of(part), n_nodes=len(part) + 9)
    assert dmw.distance(space, shuffled(space), method) < 1e-6 * space.diameter


def test_a_space_describes_itself():
    assert repr(Space.from_edges([[0, 1]], n_nodes=4)) == (
        "<Space of 4 nodes and 1 edge, distances in hops, 62.5% of pairs unreachable>"
    )
    assert "along edge lengths>" in repr(Space.from_edges([[0, 1]], lengths=[2]))
    assert repr(Space.from_points([0])) == "<Space of 1 point, euclidean distances>"


@pytest.mark.parametrize("normalize", [None, "mean", "diameter"])
@pytest.mark.parametrize("metric", ["geodesic", "euclidean"])
@pytest.mark.parametrize("side", [3, 20])
def test_an_unused_vertex_changes_nothing(rng, side, metric, normalize):
    places = np.indices((side, side)).reshape(2, -1).T + rng.normal(0, 0.1, (side * side, 2))
    corners = [row * side + column for row in range(side - 1) for column in range(side - 1)]
    faces = np.add.outer(corners, [0, 1, side + 1, side])
    plain, stray = (
        Space.from_mesh(vertices, faces, metric=metric)
        for vertices in (places, np.vstack([places, [99, 99]]))
    )
    assert stray.diameter == pytest.approx(plain.diameter)
    for method in Sliced(normalize=normalize), Profile(normalize=normalize):
        assert dmw.distance(plain, stray, method) < 1e-6
        assert dmw.distance(plain, stray, Fused(method)) < 1e-6
    assert dmw.distance(plain, stray, Full(n_samples=64, normalize=normalize)) < 1e-6
    assert dmw.gw_lower_bound(plain, stray, normalize=normalize) == 0


@pytest.mark.parametrize("size", [9, 5000])
def test_points_without_mass_carry_paths_but_have_no_extent(size):
    masses = np.isin(np.arange(size), [2, 6])
    assert Space.from_edges(inputs.lattice(size), measure=masses).diameter == 4
    assert Space.from_points(np.arange(size), measure=masses).diameter == 4
    assert Space.from_oracle(size, lambda i, j: abs(i - j), measure=masses).diameter == 4
    edges, masses = [[0, 1], [2, 3], [3, 4]], [1, 1, 1, 0, 0]
    assert list(Space.from_edges(edges, measure=masses, disconnected="largest").nodes) == [0, 1]


def test_the_rule_among_the_read_options_applies_to_bare_graphs():
    graph = nx.disjoint_union(nx.path_graph(9), nx.path_graph(2))
    cut = dmw.sketch([graph], read_options={"disconnected": "largest"})
    assert dmw.cdist(cut, [nx.path_graph(9)]) == 0
