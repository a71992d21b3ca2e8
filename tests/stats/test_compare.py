"""Error bars, against brute force over seeds."""

import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import dmw
from dmw import Profile, Sliced
from tests import reference
from tests.examples import cloud, shuffled


def test_the_parts_are_the_weighted_orders():
    x, y, method = cloud(40), nx.path_graph(9), Sliced(p=2)
    result = pickle.loads(pickle.dumps(dmw.compare(x, y, method)))
    assert result.distance == dmw.distance(x, y, method)
    assert list(result.by_order) == [2, 3, 4, 6]
    for order, weight in zip(method.orders, method.weights, strict=True):
        alone = dmw.distance(x, y, replace(method, orders=order))
        assert result.by_order[order] == pytest.approx(weight * alone, rel=1e-5)


@pytest.mark.parametrize("sampling", ["iid", "balanced"])
def test_the_error_and_the_floor_match_independent_samplings(sampling):
    x, y = cloud(200, dimension=1), cloud(200, 1, 6)
    methods = [Sliced(3, n_samples=256, sampling=sampling, seed=seed) for seed in range(200)]
    directions = methods[0].projections(3)
    xs, ys = (
        np.array([reference.quantiles(m.sample(s, 3), directions, 32) for m in methods])
        for s in (x, y)
    )
    result = dmw.compare(x, y, methods[0])
    assert result.standard_error == pytest.approx(np.abs(xs - ys).mean(axis=(1, 2)).std(), rel=0.4)
    floor = max(np.percentile(np.abs(s[1:] - s[:-1]).mean(axis=(1, 2)), 95) for s in (xs, ys))
    assert result.noise_floor == pytest.approx(floor, rel=0.25)


@pytest.mark.parametrize(
    "method",
    [
        Sliced((2, 4), n_samples=128, sampling="iid"),
        Sliced((2, 4), p=2, n_samples=50),
        Profile(n_samples=4),
    ],
)
@pytest.mark.parametrize("other", [cloud(5, 1), shuffled(cloud(6))])
def test_intervals_cover_the_population_value(method, other):
    covered = 0
    for seed in range(60):
        truth = dmw.distance(cloud(6), other, replace(method, seed=seed, n_samples="all"))
        result = dmw.compare(cloud(6), other, replace(method, seed=seed))
        low, high = result.confidence_interval()
        covered += low <= truth <= high
        assert 0 <= low <= result.distance <= high < low + 3 * result.noise_floor
    assert covered >= 57


@pytest.mark.parametrize("method", [Profile(), Sliced(3, n_samples="all", n_quantiles=None)])
def test_an_exact_value_has_no_error(method):
    result = dmw.compare(cloud(9), cloud(8, 1), method)
    assert (result.standard_error, result.noise_floor) == (0, 0)
    assert result.confidence_interval(0.99) == (result.distance, result.distance)
    with pytest.raises(ValueError, match="level is 95"):
        result.confidence_interval(95)


def test_near_a_limit_the_reference_sampling_shrinks(monkeypatch):
    terms = Sliced._terms

    def limited(method, spaces, titles, pairs, run, streams=None, oversampling=1):
        if oversampling > 4:
            raise ValueError("past the limit")
        return terms(method, spaces, titles, pairs, run, streams, oversampling)

    low, high = dmw.compare(cloud(200), cloud(300, 1)).confidence_interval()
    monkeypatch.setattr(Sliced, "_terms", limited)
    lower, higher = dmw.compare(cloud(200), cloud(300, 1)).confidence_interval()
    assert lower < (low + high) / 2 < higher
    assert higher - lower > high - low
