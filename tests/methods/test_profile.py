"""The profile method and the lower bound, against NumPy and POT."""

import networkx as nx
import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmw
from dmw import Profile, Space
from tests import reference
from tests.examples import cloud, four_points, shuffled, small_spaces


def expected_profile(x, y, p, n_quantiles=32):
    a, b = (reference.profile(s.distance_matrix(), s.measure, n_quantiles) for s in (x, y))
    return (np.abs(a - b) ** p).mean() ** (1 / p)


@given(small_spaces(40), small_spaces(40), st.sampled_from([1, 2, 2.5]), st.integers(1, 40))
def test_profile_matches_numpy(x, y, p, n_quantiles):
    found = dmw.distance(x, y, Profile(p, n_quantiles))
    assert found == pytest.approx(expected_profile(x, y, p, n_quantiles), rel=1e-5, abs=1e-6)


def test_profile_separates_the_four_point_pair():
    assert dmw.distance(*four_points(), Profile()) == pytest.approx(1 / 8)


def test_profile_is_exact_up_to_n_samples_and_close_above():
    x, y = cloud(1500, measure=np.arange(1500)), Space.from_graph(nx.path_graph(6))
    exact = dmw.distance(x, y, Profile(n_samples="all"))
    assert exact == pytest.approx(expected_profile(x, y, 1), rel=1e-5)
    assert exact == dmw.distance(x, y, Profile(n_samples=1500, seed=5))
    sampled = [dmw.distance(x, y, Profile(seed=seed)) for seed in range(3)]
    assert len(set(sampled)) == 3
    assert sampled == pytest.approx([exact] * 3, rel=0.03)
    with pytest.raises(ValueError, match="200001 rows.*limit"):
        dmw.sketch([cloud(200_001)], Profile(n_samples="all"))


@given(small_spaces(12), small_spaces(12), st.sampled_from([1, 2, 3]))
def test_the_bound_is_the_larger_of_its_two_parts_and_below_tlb(x, y, p):
    values = [space.distance_matrix().ravel() for space in (x, y)]
    masses = [np.outer(space.measure, space.measure).ravel() for space in (x, y)]
    order_two = ot.wasserstein_1d(*values, *masses, p=p) ** (1 / p)
    bound = dmw.gw_lower_bound(x, y, p=p)
    assert bound == pytest.approx(max(order_two, expected_profile(x, y, p)), abs=1e-4)
    assert bound <= reference.tlb(x, y, p)[0]
    assert bound == dmw.gw_lower_bound(y, x, p=p)


@given(small_spaces(12), small_spaces(12))
def test_the_bound_is_below_the_cost_of_pots_plan(x, y):
    a, b = x.distance_matrix(), y.distance_matrix()
    plan = ot.gromov.gromov_wasserstein(a, b, x.measure, y.measure)
    cost = np.einsum("ikjl,ij,kl", (a[:, :, None, None] - b) ** 2, plan, plan)
    assert dmw.gw_lower_bound(x, y) <= cost**0.5


@given(small_spaces(40), st.sampled_from([1, 2, 7]), st.sampled_from([None, "mean", "diameter"]))
def test_the_bound_between_isometric_spaces_is_exactly_zero(space, p, normalize):
    assert dmw.gw_lower_bound(space, shuffled(space), p=p, normalize=normalize) == 0


@pytest.mark.parametrize("scale", [1e-90, 1, 1e90])
def test_the_bound_is_tight_but_safe_where_gw_is_known(scale):
    x, y = Space.from_distances([scale]), Space.from_distances([4 * scale])
    for p, gw in (1, 1.5), (2, 4.5**0.5), (200, 3 * 0.5 ** (1 / 200)):
        assert gw * (1 - 1e-9) < dmw.gw_lower_bound(x, y, p=p) / scale < gw
    lopsided = Space.from_points([0, scale], measure=[0.99, 0.01])
    for normalize, gw in ("diameter", 0.0198), ("mean", 1):
        found = dmw.gw_lower_bound(Space.from_points([0]), lopsided, p=1, normalize=normalize)
        assert gw * (1 - 1e-8) < found < gw


def test_the_bound_refuses_large_spaces_and_names_profile():
    with pytest.raises(ValueError, match="y: it has 5001 points.*Profile"):
        dmw.gw_lower_bound(cloud(5), cloud(5001))


def _error(space, **options):
    """The mean error of a sampled profile, as a share of the mean distance."""
    (exact,) = dmw.sketch([space], Profile(n_samples="all")).vectors
    sampled = [dmw.sketch([space], Profile(seed=seed, **options)).vectors[0] for seed in range(6)]
    return np.abs(sampled - exact).sum(axis=1).mean() / exact.sum()


@pytest.mark.parametrize("size", [511, 512, 4096, 4097])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_sampled_rows_are_close_on_both_sides_of_each_way_to_read_them(size, is_weighted):
    rng = np.random.default_rng(size)
    masses = rng.exponential(size=size) if is_weighted else None
    space = Space.from_points(rng.random((size, 2)) * 1e-30, measure=masses)
    assert _error(space, n_samples=64) < 0.015


@pytest.mark.parametrize("size", [3000, 140_000])
def test_one_remote_point_counts_by_its_mass(size):
    points = np.random.default_rng(0).normal(size=(size, 3))
    points[7] = [10.0 * size, 0, 0]
    sketches = [dmw.sketch([Space.from_points(points)], Profile(seed=seed)) for seed in range(3)]
    # The entries add up to the mean distance: that of a Gaussian, and the remote point's share.
    expected = 4 / np.sqrt(np.pi) + 20
    assert [s.vectors.sum() for s in sketches] == pytest.approx([expected] * 3, rel=0.02)
