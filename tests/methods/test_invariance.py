"""``is_invariant`` is true only where it is proved."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmw
from dmw import Fused, Profile, Sliced, Space
from tests.examples import cloud, edges_of


def chang_graph():
    """Strongly regular, so refinement ties all its nodes, but not all of them are equivalent."""
    graph = nx.line_graph(nx.complete_graph(8))
    switched = {(0, 1), (2, 3), (4, 5), (6, 7)}
    across = [(a, b) for a, b in combinations(graph, 2) if (a in switched) != (b in switched)]
    return nx.Graph(list({*map(frozenset, graph.edges)} ^ {*map(frozenset, across)}))


def relabellings(graph, count, seed=0, as_matrix=False):
    rng, edges = np.random.default_rng(seed), edges_of(graph).astype(int).reshape(-1, 2)
    spaces = [
        Space.from_edges(rng.permutation(len(graph))[edges], n_nodes=len(graph))
        for _ in range(count)
    ]
    return [Space.from_distances(s.distance_matrix()) for s in spaces] if as_matrix else spaces


@pytest.mark.parametrize("as_matrix", [False, True])
def test_ties_that_are_no_symmetries_are_noticed(as_matrix):
    graph = nx.Graph(sorted(map(sorted, chang_graph().edges)))
    sketches = dmw.sketch(relabellings(graph, 12, as_matrix=as_matrix))
    assert dmw.pdist(sketches).any()
    assert not sketches.is_invariant.any()
    with pytest.raises(ValueError, match="pass the spaces"):
        dmw.two_sample_test(sketches[[0] * 8], sketches[[1] * 8])


@pytest.mark.parametrize("as_matrix", [False, True])
@pytest.mark.parametrize(
    "graph",
    [
        nx.cycle_graph(6),
        nx.cycle_graph(200),
        nx.petersen_graph(),
        nx.frucht_graph(),
        nx.hypercube_graph(5),
        nx.balanced_tree(3, 4),
        nx.grid_2d_graph(12, 12),
        nx.barabasi_albert_graph(400, 1, seed=0),
        nx.disjoint_union_all([nx.cycle_graph(n) for n in (3, 3, 6, 6, 4)]),
    ],
)
def test_ordinary_symmetries_are_proved(graph, as_matrix):
    assert dmw.sketch(relabellings(graph, 3, as_matrix=as_matrix)).is_invariant.all()


@given(st.integers(0, 999), st.sampled_from([2, 3, 4]), st.sampled_from([6, 8, 12]))
def test_a_proved_sketch_is_the_same_for_every_listing(seed, degree, size):
    parts = [nx.random_regular_graph(degree, size, seed + offset) for offset in (0, 0, 1)]
    sketches = dmw.sketch(relabellings(nx.disjoint_union_all(parts), 5, seed))
    assert not (sketches.is_invariant.any() and dmw.pdist(sketches).any())


def test_it_does_not_depend_on_earlier_calls():
    for space, expected in (cloud(9), True), (cloud(300), True), (cloud(2**17 + 1), False):
        before = dmw.sketch([space], Sliced((2,))).is_invariant[0]
        dmw.sketch([space], Fused(Sliced()))
        assert before == dmw.sketch([space], Sliced((2,))).is_invariant[0] == expected


def test_an_estimated_diameter_is_not_invariant():
    space = cloud(60_000, metric="angular")
    assert dmw.sketch([space]).is_invariant[0]
    for kind in Sliced, lambda **options: Profile(n_samples=9, **options):
        assert not dmw.sketch([space], kind(normalize="diameter")).is_invariant[0]
