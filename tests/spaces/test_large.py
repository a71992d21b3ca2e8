"""Spaces past the size at which all distances are tabulated."""

import gc
import threading
import weakref

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

import dmw
from benches import inputs
from dmw import Profile, Sliced, Space
from tests.examples import cloud

SHAPES = {
    "small world": inputs.preferential(4200, 3),
    "grid": inputs.lattice(60, 70),
    "path": inputs.lattice(4200),
    "star": inputs.star(4200),
    "forest": inputs.forest(420, 10),
}


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_distances_and_diameter_match_scipy(rng, shape, is_weighted):
    edges = inputs.shuffled(SHAPES[shape])
    if is_weighted:
        edges = edges[(edges < 2100).all(axis=1)] if shape == "small world" else edges
    lengths = rng.integers(1, 6, len(edges)) / 10 if is_weighted else None
    space = Space.from_edges(edges, lengths=lengths, n_nodes=edges.max() + 1, disconnected="far")
    adjacency = inputs.adjacency(edges, lengths)
    truth = dijkstra(adjacency)
    truth[np.isinf(truth)] = (
        truth[np.isfinite(truth)].max() + minimum_spanning_tree(adjacency).max()
    )
    assert space.diameter == pytest.approx(truth.max())
    assert_allclose(space.distance_matrix(), truth)
    # Few pairs, many pairs and many targets of one source each call for a different search.
    for i, j in (
        rng.integers(len(space), size=(2, 9)),
        rng.integers(len(space), size=(2, 9000)),
        (7, range(999)),
    ):
        assert_allclose(space.distances(i, j), truth[i, j])
    drawn = Sliced().sample(space, 6)
    assert np.isin(drawn.round(2), truth[::3].round(2)).mean() > 0.999
    assert drawn.mean() == pytest.approx(truth.mean(), rel=0.03)
    assert drawn.mean() / Sliced(normalize="mean").sample(space, 6).mean() == pytest.approx(
        truth.mean(), rel=0.02
    )


def test_pooled_tuples_are_exact_and_nearly_as_good_as_independent_ones():
    """A cubic grid is sampled from pools, and its metric is also the cityblock one."""
    graph = Space.from_edges(inputs.lattice(22, 22, 22))
    points = Space.from_points(np.indices((22,) * 3).reshape(3, -1).T, metric="cityblock")
    vectors = Sliced(4, n_samples=512).sample(graph, 4)
    assert not (vectors[:, [0, 1, 3]].sum(axis=1) % 2).any()  # Closed walks in a grid are even.
    errors = []
    for seed in range(12):
        method = Sliced((2, 3, 4), n_samples=512, sampling="iid", seed=seed)
        truth = dmw.sketch([points], Sliced((2, 3, 4), n_samples=2**16, seed=seed)).vectors
        errors.append(np.abs(dmw.sketch([graph, points], method).vectors - truth).sum(axis=1))
    pooled, independent = np.mean(errors, axis=0)
    assert pooled < 1.5 * independent


@pytest.mark.parametrize("method", [Sliced(normalize="diameter"), Profile(n_samples=400)])
@pytest.mark.parametrize(
    "edges", [inputs.preferential(5000), inputs.lattice(70, 70), inputs.lattice(17, 17, 17)]
)
def test_a_sketch_ignores_what_is_cached_and_the_order_of_edges(rng, method, edges):
    lengths, order = rng.random(len(edges)), rng.permutation(len(edges))
    fresh, used = (
        Space.from_edges(edges, lengths=lengths),
        Space.from_edges(edges[order], lengths=lengths[order]),
    )
    used.distances(np.arange(4000), np.arange(4000)[::-1])
    assert_array_equal(
        dmw.sketch([fresh], method, workers=1).vectors,
        dmw.sketch([used], method, workers=3).vectors,
    )


def test_a_large_cloud_has_an_exact_diameter_and_a_close_mean(rng):
    points = rng.normal(size=(200_000, 3))
    space = Space.from_points(points)
    assert space.diameter == pytest.approx(pdist(points[ConvexHull(points).vertices]).max())
    ratio = Sliced().sample(space, 2).mean() / Sliced(normalize="mean").sample(space, 2).mean()
    assert ratio == pytest.approx(4 / np.sqrt(np.pi), rel=0.005)


def test_a_diameter_that_resists_pruning_is_estimated():
    assert 3.1 < cloud(60_000, metric="angular").diameter <= np.pi


def test_an_oracle_is_asked_in_batches_on_the_calling_thread():
    calls = []

    def gap(i, j):
        calls.append((threading.get_ident(), len(i)))
        return np.abs(i - j) / 10**9

    lines = [Space.from_oracle(10**9, gap) for _ in range(3)]
    segment = Space.from_points(np.linspace(0, 1, 5000))
    assert dmw.cdist([segment, *lines], [segment], workers=4).max() < 0.02
    assert {thread for thread, _ in calls} == {threading.get_ident()}
    assert len(calls) == 2 * len(lines)


@pytest.mark.parametrize("method", [Sliced(normalize="diameter"), Profile(normalize="mean")])
def test_an_oracle_may_call_dmw(method):
    grid = Space.from_graph(nx.grid_2d_graph(20, 20))
    assert dmw.distance(Space.from_oracle(400, grid.distances), grid, method) < 0.02


def test_an_oracle_that_is_its_owners_method_is_freed():
    class Owner:
        def __init__(self):
            self.space = Space.from_oracle(300, self.gaps)

        def gaps(self, i, j):
            return np.abs(i - j)

    owner = Owner()
    space, watched = owner.space, weakref.ref(owner)
    del owner
    gc.collect()
    assert space.distances(3, 10) == 7
    del space
    gc.collect()
    assert watched() is None


@pytest.mark.parametrize("size", [10, 1000])
def test_an_oracles_faults_are_named_and_its_exceptions_pass_through(size):
    def fail(i, j):
        raise KeyError("no such pair")

    for function, error, message in [
        (fail, KeyError, "no such pair"),
        (lambda i, j: np.full(len(i), np.nan), ValueError, r"y: distances\(\d+, \d+\) is nan"),
        (lambda i, j: np.zeros(3), ValueError, "returned 3 values"),
        (lambda i, j: 1.0, ValueError, "must be 1-D"),
        (lambda i, j: np.ones(len(i)), ValueError, "must be zero"),
        (lambda i, j: np.maximum(i - j, 0), ValueError, "symmetric"),
    ]:
        with pytest.raises(error, match=message):
            dmw.distance(cloud(5), Space.from_oracle(size, function))
