"""Error bars and tests where a scale is estimated, or where the tuples miss a remote point."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import dmw
from benches import inputs
from dmw import Full, Fused, Profile, Sliced, Space
from tests.examples import edges_of


def relabelled(edges, size, rng, **options):
    return Space.from_edges(rng.permutation(size)[edges], n_nodes=size, **options)


def covered(pair, truth, make, trials):
    results = [dmw.compare(*pair, make(seed=seed)) for seed in range(trials)]
    intervals = np.array([result.confidence_interval() for result in results])
    for result, (low, _) in zip(results, intervals, strict=True):
        assert low == 0 or result.distance >= result.noise_floor
    return np.sum((intervals[:, 0] <= truth) & (truth <= intervals[:, 1]))


def oracles(size, rng):
    places = rng.normal(size=size)
    return [
        Space.from_oracle(size, lambda i, j, x=x: abs(x[i] - x[j]))
        for x in (places, rng.permutation(places))
    ]


@pytest.mark.parametrize("n_samples", [2048, 32768])
def test_an_estimated_mean_enters_the_interval(rng, n_samples):
    def make(seed):
        return Sliced((2, 3), n_samples=n_samples, normalize="mean", seed=seed)

    assert sum(covered(oracles(2000, rng), 0, make, 1) for _ in range(8)) == 8


def test_reading_every_row_is_not_exact_if_the_scale_is_not(rng):
    (x, y), method = oracles(1500, rng), Profile(n_samples="all", normalize="mean")
    result = dmw.compare(x, y, method)
    assert result.confidence_interval()[0] == 0 < result.distance < 2 * result.noise_floor
    assert not dmw.sketch([x], method).is_invariant[0]


@pytest.mark.parametrize(
    ("isolated", "disconnected", "normalize"),
    [(3000, "apart", None), (3000, "far", None), (0, "apart", "diameter")],
)
def test_copies_of_a_graph_whose_diameter_resists_pruning(rng, isolated, disconnected, normalize):
    edges = edges_of(nx.random_regular_graph(3, 20_000, seed=0))
    x, y = (relabelled(edges, 20_000 + isolated, rng, disconnected=disconnected) for _ in range(2))
    method = Sliced((2, 3), n_samples=512, normalize=normalize)
    assert dmw.compare(x, y, method).confidence_interval()[0] == 0
    assert dmw.two_sample_test([x] * 6, [y] * 6, method).pvalue > 0.02


def test_each_stream_of_a_test_draws_its_own_scale(rng):
    """With every row read the scale is the only error, and a shared one would split the copies."""
    x, y = (relabelled(inputs.preferential(3000, 3), 5001, rng) for _ in range(2))
    method = Profile(n_samples="all")
    assert dmw.distance(x, y, method) > 0
    assert dmw.two_sample_test([x] * 4, [y] * 4, method).pvalue > 0.05


@pytest.mark.parametrize(
    "make",
    [
        Sliced,
        lambda seed, **options: Sliced((3, 4), p=2, seed=seed, **options),
        lambda seed, **options: Full(3, seed=seed, **{"n_samples": 64} | options),
    ],
)
def test_the_interval_allows_for_a_light_remote_point(make):
    pair = Space.from_points([0, 1, 1e6], measure=[1, 1, 1e-6]), Space.from_points([0, 1])
    for seed in range(10):
        truth = dmw.distance(*pair, make(seed=seed, n_samples="all"))
        low, high = dmw.compare(*pair, make(seed=seed)).confidence_interval()
        assert low <= truth <= high < 6 * truth


@pytest.mark.parametrize("make", [Sliced, lambda seed: Profile(n_samples=2, seed=seed)])
def test_the_interval_allows_for_one_outlier_in_a_large_cloud(rng, make):
    points = rng.normal(size=(200_000, 3))
    moved = np.vstack([points[1:], [2e6, 0, 0]])
    # One pair in 100,000 is at 2e6, and each order sees at least 0.8 of that.
    assert covered([Space.from_points(points), Space.from_points(moved)], 16, make, 5) == 5


def test_the_interval_allows_for_an_outlier_among_the_attributes():
    def make(attribute):
        masses = [1, 1, 1e-7]
        return Space.from_points([0, 1, 2], measure=masses, attributes=[0, 1, attribute])

    result = dmw.compare(make(0), make(1e8), Fused(alpha=1, attribute_scale=1))
    assert result.distance < 1 < 5 < result.confidence_interval()[1]


@pytest.mark.parametrize("size", [6000, 200_000])
def test_the_mean_counts_an_outlier_by_its_mass(rng, size):
    points = np.r_[rng.random(size - 1), 5.0 * size]
    space, exact = Space.from_points(points), 1 / 3 + 10
    plain, divided = (Sliced(3, normalize=unit).sample(space, 3) for unit in (None, "mean"))
    assert np.median(plain) / np.median(divided) == pytest.approx(exact, rel=0.002)


@pytest.mark.parametrize("size", [4096, 4097])
@pytest.mark.parametrize("normalize", [None, "mean"])
def test_intervals_cover_with_a_table_and_with_the_bootstrap(rng, size, normalize):
    # Nearly all pairs of a large star are two leaves.
    star, ring = relabelled(inputs.star(size), size, rng), Space.from_graph(nx.cycle_graph(5))
    leaves = Space.from_distances(2 - 2 * np.eye(1000))

    def make(seed):
        return Sliced((2, 3), n_samples=512, normalize=normalize, seed=seed)

    for seed in range(5):
        truth = dmw.distance(leaves, ring, replace(make(seed), n_samples=2**17))
        low, high = dmw.compare(star, ring, make(seed)).confidence_interval()
        assert 0.6 * truth < low < truth + 0.005
        assert truth - 0.005 < high < 1.4 * truth


def test_the_bootstrap_finds_the_spread_of_real_samplings(rng):
    graphs = [inputs.preferential(4500, links) for links in (2, 4)]
    method = Sliced((2, 3), n_samples=256)
    pairs = [[relabelled(edges, 5200, rng) for edges in graphs] for _ in range(30)]
    spread = np.std([dmw.distance(*pair, method) for pair in pairs])
    errors = [dmw.compare(*pair, method).standard_error for pair in pairs[:6]]
    assert np.mean(errors) == pytest.approx(spread, rel=0.35)
