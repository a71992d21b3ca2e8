"""Balanced sampling: invariance, and lower error than independent tuples."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.stats import wasserstein_distance

import dmw
from dmw import Sliced, Space
from tests import reference
from tests.examples import cloud, edges_of, shuffled, small_spaces


@pytest.mark.parametrize(
    "graph",
    [
        nx.petersen_graph(),
        nx.frucht_graph(),
        nx.hypercube_graph(6),
        nx.grid_2d_graph(30, 30),
        nx.cycle_graph(700),
        nx.balanced_tree(3, 5),
        nx.barbell_graph(30, 5),
        nx.complete_bipartite_graph(40, 7),
        nx.random_regular_graph(3, 200, seed=0),
        nx.barabasi_albert_graph(3000, 1, seed=0),
        nx.disjoint_union_all([nx.cycle_graph(n) for n in (3, 3, 6, 6, 4)]),
        nx.empty_graph(50),
    ],
)
def test_a_relabelled_graph_is_at_distance_zero(rng, graph):
    size = len(graph)
    edges = edges_of(graph).astype(int).reshape(-1, 2)
    copies = [Space.from_edges(rng.permutation(size)[edges], n_nodes=size) for _ in range(3)]
    assert not dmw.pdist(copies).any()


def test_twins_of_unequal_mass_are_told_apart():
    for points in [0, 1], [0, 0, 1, 1]:
        x = Space.from_points(points, measure=np.arange(len(points)) + 1)
        assert not dmw.cdist([x], [shuffled(x, seed) for seed in range(6)]).any()


@given(small_spaces(30))
def test_a_shuffled_space_is_at_distance_zero(space):
    assert dmw.distance(space, shuffled(space)) <= 1e-6 * space.diameter


@pytest.mark.parametrize(
    "points",
    [
        np.random.default_rng(0).normal(size=(3000, 3)),
        np.indices((12, 12, 12)).reshape(3, -1).T,
        np.exp(2j * np.pi * np.arange(500) / 500).view(float).reshape(-1, 2),
        np.random.default_rng(0).random((100, 2)).repeat(20, axis=0),
    ],
)
def test_a_moved_cloud_is_at_distance_zero(rng, points):
    turn = np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]
    x, y = Space.from_points(points), Space.from_points(rng.permutation(points @ turn + 5))
    assert dmw.distance(x, y) < 1e-4 * dmw.distance(x, y, Sliced(sampling="iid"))


@pytest.mark.parametrize("order", [3, 4])
def test_the_error_on_a_curve_is_under_half(rng, order):
    angles = rng.uniform(0, 2 * np.pi, 500)
    space = Space.from_points(np.column_stack([1.3 * np.cos(angles), np.sin(angles)]))
    directions = Sliced(order).projections(order)

    def means(**options):
        return reference.quantiles(Sliced(order, **options).sample(space, order), directions, 32)

    truth = means(n_samples=2**18, sampling="iid", seed=99)
    balanced, iid = (
        np.mean([np.abs(means(sampling=kind, seed=seed) - truth).mean() for seed in range(10)])
        for kind in ("balanced", "iid")
    )
    assert balanced < 0.5 * iid


@pytest.mark.parametrize(
    "pair",
    [
        (cloud(128, measure=np.arange(128)), Space.from_points([0])),
        (
            Space.from_graph(nx.path_graph(900), measure="degree"),
            Space.from_graph(nx.star_graph(300)),
        ),
    ],
)
def test_order_two_is_exact_where_that_is_cheap(pair):
    values = [space.distance_matrix().ravel() for space in pair]
    masses = [np.outer(space.measure, space.measure).ravel() for space in pair]
    found = dmw.distance(*pair, Sliced(2, n_samples=3))
    assert found == pytest.approx(wasserstein_distance(*values, *masses), rel=1e-4)
    assert found == dmw.distance(*pair, Sliced(2, seed=1))


def test_a_cloud_too_large_to_order_gets_tuples_of_its_own(rng):
    points = rng.random((2**17 + 1, 2))
    x, nudged = (
        Space.from_points(points),
        Space.from_points(points + 1e-9 * rng.random(points.shape)),
    )
    assert dmw.distance(x, nudged) == dmw.distance(x, nudged, Sliced(sampling="iid")) > 1e-3
