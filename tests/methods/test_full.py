"""Unsliced DMW against SciPy and POT, and the paper's theorems on population values."""

import sys

import networkx as nx
import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, squareform

import dmw
from dmw import Full, Sliced, Space, theory
from tests import reference
from tests.examples import cloud, four_points, shuffled, small_spaces

PAIRS = [
    (cloud(50), cloud(40, 1, 2)),
    (Space.from_graph(nx.wheel_graph(9)), Space.from_graph(nx.star_graph(5))),
    (Space.from_graph(nx.path_graph(30)), Space.from_graph(nx.cycle_graph(30))),
]


def costs(a, b, p):
    return cdist(a, b, "minkowski", p=p) ** p / a.shape[1]


@pytest.mark.parametrize("p", [1, 1.5, 2, 2.2, 16])
@pytest.mark.parametrize("pair", PAIRS)
def test_exact_transport_matches_scipy(pair, p):
    method, expected = Full((2, 3, 5), p=p, n_samples=400, normalize="mean"), 0
    for order, weight in zip(method.orders, method.weights, strict=True):
        matrix = costs(*(method.sample(space, order) for space in pair), p)
        expected += weight * matrix[linear_sum_assignment(matrix)].mean() ** (1 / p)
    found = dmw.distance(*pair, method)
    assert found == pytest.approx(expected, rel=1e-9)
    assert found == dmw.distance(*pair[::-1], method, workers=1)
    assert dmw.pdist([*pair, pair[0]], method).tolist() == [found, 0, found]
    assert dmw.cdist(pair[:1], pair, method).tolist() == [[0, found]]


@pytest.mark.parametrize("p", [4, 8, 16])
@pytest.mark.parametrize("masses", [None, [1, 2, 3, 0.1, 0.7, 1 / 3]])
@pytest.mark.parametrize("n_samples", [200, 1000, "all"])
@pytest.mark.parametrize("order", [2, 3, 4])
def test_costs_that_span_many_magnitudes(rng, order, n_samples, masses, p):
    """Moving each vector to its own multiple is optimal, and costs 1e-48 of the other moves."""
    points, listing = rng.random((6, 2)), rng.permutation(6)
    x = Space.from_points(points, measure=masses)
    y = Space.from_points(points[listing] * 1.001, measure=x.measure[listing])
    method = Full(order, p=p, n_samples=n_samples)
    vectors = method.sample(x, order)
    weights = reference.population(x, order)[1] if n_samples == "all" else None
    expected = 0.001 * np.average((vectors**p).mean(axis=1), weights=weights) ** (1 / p)
    assert dmw.distance(x, y, method) == pytest.approx(expected, rel=1e-3)
    assert dmw.distance(x, y, Sliced(order, p=p, n_samples="all", n_quantiles=None)) < 0.01


def test_a_shortlist_gives_way_where_it_cannot_see_the_least_cost(rng):
    points, method = rng.random((300, 2)), Full(p=4, n_samples=300)
    x, y = Space.from_points(points), Space.from_points(points * 1.0001)
    expected = 1e-4 * (method.sample(x, 4) ** 4).mean() ** (1 / 4)
    assert dmw.distance(x, y, method) == pytest.approx(expected, rel=1e-3)


def test_a_poor_shortlist_is_grown_until_it_is_optimal(monkeypatch):
    shortlist, expected = dmw._core.shortlist, dmw.distance(*PAIRS[0], Full(n_samples=300))

    def poor(costs, duals, run):
        return shortlist(costs, np.arange(300.0) if duals is None else duals, run)

    monkeypatch.setattr(dmw._core, "shortlist", poor)
    assert dmw.distance(*PAIRS[0], Full(n_samples=300)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("epsilon", [10, 0.1, 0.02])
@pytest.mark.parametrize("pair", PAIRS)
def test_sinkhorn_matches_pot(pair, epsilon):
    method, masses = Full(p=2, n_samples=150, epsilon=epsilon), np.full(150, 1 / 150)
    matrix = costs(*(method.sample(space, 4) for space in pair), 2)
    expected = ot.sinkhorn2(
        masses, masses, matrix, epsilon * matrix.mean(), numItermax=10**5, stopThr=1e-8
    )
    assert dmw.distance(*pair, method) ** 2 == pytest.approx(expected, rel=2e-4)


@given(small_spaces(4), small_spaces(4))
def test_a_small_epsilon_stays_stable_and_near_the_exact_value(x, y):
    exact, entropic = (
        dmw.distance(x, y, Full(3, n_samples="all", epsilon=e)) for e in (None, 1e-3)
    )
    size = max(x.diameter, y.diameter)
    assert exact - 1e-4 * size <= entropic <= exact + 0.01 * size


def test_sinkhorn_raises_if_it_does_not_converge():
    with pytest.raises(ValueError, match="did not converge.*raise epsilon"):
        dmw.distance(*PAIRS[0], Full(n_samples=100, epsilon=1e-8))


@pytest.mark.parametrize("epsilon", [None, 0.1])
@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_scale_does_not_matter(scale, epsilon):
    method = Full(p=12, n_samples=60, epsilon=epsilon)
    scaled = [Space.from_distances(space.distance_matrix() * scale) for space in PAIRS[0]]
    assert dmw.distance(*scaled, method) / scale == pytest.approx(
        dmw.distance(*PAIRS[0], method), rel=1e-4
    )


def test_exact_values():
    for p in 1, 2:
        found = [dmw.distance(*four_points(), Full(n, p=p, n_samples="all")) for n in (2, 3, 4, 5)]
        assert_allclose(np.power(found, p), [0, 1 / 16, 3 / 32, 29 / 256], atol=1e-12)
    gaps = Space.from_distances([1]), Space.from_distances([4])
    assert dmw.distance(*gaps, Full(n_samples="all")) == pytest.approx(1.5)
    assert dmw.distance(*gaps, Full(p=2, n_samples="all")) == pytest.approx(4.5**0.5)
    lopsided = Space.from_points([0]), Space.from_points([0, 1], measure=[0.99, 0.01])
    assert dmw.distance(*lopsided, Full(8, n_samples="all")) == pytest.approx(0.0198)


@given(small_spaces(4), small_spaces(4), st.sampled_from([1, 1.5, 2]))
def test_dual_sliced_is_below_full_which_rises_to_gw(x, y, p):
    full = [dmw.distance(x, y, Full(order, p=p, n_samples="all")) for order in (2, 3, 4)]
    (a, a_masses), (b, b_masses) = reference.population(x, 3), reference.population(y, 3)
    assert full[1] ** p == pytest.approx(ot.emd2(a_masses, b_masses, costs(a, b, p)), abs=1e-9)
    assert (np.diff(full) >= -1e-7).all()
    dual = Sliced(4, p=p, n_samples="all", n_quantiles=None, directions="dual")
    assert dmw.distance(x, y, dual) <= full[2] + 1e-7
    # The distortion of any coupling is at least GW.
    plan, gaps = (
        reference.tlb(x, y, p)[1],
        x.distance_matrix()[:, :, None, None] - y.distance_matrix(),
    )
    assert full[2] ** p <= np.einsum("ikjl,ij,kl", np.abs(gaps) ** p, plan, plan) + 1e-9
    gap = theory.finite_space_gap(4, (len(x), len(y)), (x.diameter, y.diameter), p)
    assert dmw.gw_lower_bound(x, y, p=p) <= full[2] + gap


@given(
    st.lists(small_spaces(9), min_size=4, max_size=12),
    st.sampled_from([1, 1.5, 2]),
    st.floats(0.01, 30),
)
def test_gram_matrices_are_positive_semidefinite(spaces, p, gamma):
    for method in Sliced(p=p, n_samples=64), dmw.Profile(p=p):
        gram = np.exp(-gamma * squareform(dmw.pdist(spaces, method)))
        assert np.linalg.eigvalsh(gram).min() > -1e-6


@pytest.mark.parametrize("other", [cloud(4, 1), shuffled(cloud(5))])
def test_compare_covers_the_population_value(other):
    truth = dmw.distance(cloud(5), other, Full((2, 3), n_samples="all"))
    for seed in range(10):
        method = Full((2, 3), n_samples=64, sampling="iid", seed=seed)
        result = dmw.compare(cloud(5), other, method)
        low, high = result.confidence_interval()
        assert result.distance == dmw.distance(cloud(5), other, method)
        assert low <= truth + 1e-12 <= high < low + 3 * result.noise_floor


def test_without_pot_sampling_works_and_enumeration_names_the_extra(monkeypatch):
    expected = dmw.distance(*PAIRS[1], Full())
    monkeypatch.setitem(sys.modules, "ot", None)
    assert dmw.distance(*PAIRS[1], Full()) == pytest.approx(expected)
    with pytest.raises(ImportError, match="extra 'ot'"):
        dmw.distance(*four_points(), Full(n_samples="all"))


@pytest.mark.filterwarnings("ignore:numItermax")
def test_reaching_pots_iteration_cap_is_an_error(monkeypatch):
    monkeypatch.setattr("dmw.methods.full.transport._MAX_PIVOTS", 2)
    with pytest.raises(RuntimeError, match="solver failed"):
        dmw.distance(cloud(4), cloud(4, 1), Full(n_samples="all"))


def test_what_full_cannot_do_is_explained():
    with pytest.raises(ValueError, match="no sketch and no kernel"):
        dmw.sketch([cloud(3)], Full())
    with pytest.raises(ValueError, match="limit of 268435456 pairs"):
        dmw.distance(*PAIRS[0], Full(n_samples=20_000))
    for epsilon in 0, -1, np.nan, "small":
        with pytest.raises((ValueError, TypeError), match="epsilon is"):
            Full(epsilon=epsilon)


def test_theory_formulas():
    assert_allclose(theory.oracle_order_weights([1000, 1000 + np.log(3)], 1), [0.75, 0.25])
    assert theory.finite_space_gap(4, (16, 1), (3, 2), p=2) == pytest.approx(6 + 2)
    delta = 2 / np.e**4
    assert theory.concentration_radius(16, 3, delta=delta) == pytest.approx(1.5)
    assert theory.concentration_radius(16, 3, p=2, delta=delta) == pytest.approx(6)
    assert theory.powered_concentration_radius(16, 3, p=2, delta=delta) == pytest.approx(4.5)
    assert theory.direction_error(9, 3, p=2) == pytest.approx(1.5)
    assert theory.directions_needed(1, 2, p=2, gamma=0.5, delta=0.1) == np.ceil(32 * np.log(10))
    with pytest.raises(ValueError, match="delta is 5"):
        theory.concentration_radius(16, 3, delta=5)
