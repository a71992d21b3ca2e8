"""The sliced method against the NumPy oracle and exact values."""

import dataclasses
import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare, wasserstein_distance

import dmw
from dmw import Sliced, Space
from dmw._base.run import Run
from tests import reference
from tests.examples import cloud, four_points, small_spaces


@given(
    orders=st.lists(st.sampled_from([2, 3, 4, 5, 9, 32]), min_size=1, max_size=3, unique=True),
    p=st.sampled_from([1, 1.5, 2, 2.7, 3, 40]),
    n_samples=st.sampled_from([1, 7, 64, 100, 1000]),
    n_projections=st.integers(1, 20),
    n_quantiles=st.sampled_from([None, 1, 5, 32]),
    directions=st.sampled_from(["orthogonal", "sphere", "dual"]),
    sampling=st.sampled_from(["iid", "balanced"]),
    normalize=st.sampled_from([None, "mean", "diameter"]),
)
def test_distance_is_algorithm_1(**options):
    method, x, y = Sliced(**options), cloud(150, measure=np.arange(150)), cloud(140, 1, 2)
    expected = reference.multiscale(method, x, y)
    # Block means may come from projections that were rounded to 16 bits.
    tolerance = 1e-5 if method.n_quantiles is None else 1e-4
    assert dmw.distance(x, y, method) == pytest.approx(expected, rel=tolerance)
    assert dmw.pdist([x, y], method)[0] == pytest.approx(expected, rel=tolerance)


def test_default_distance_on_graphs_is_algorithm_1():
    x, y = Space.from_graph(nx.karate_club_graph(), weight=None), nx.florentine_families_graph()
    assert dmw.distance(x, y) == pytest.approx(reference.multiscale(Sliced(), x, y), rel=1e-5)


@pytest.mark.parametrize("sampling", ["iid", "balanced"])
@pytest.mark.parametrize("n_quantiles", [None, 16])
def test_streaming_gives_what_storing_gives(sampling, n_quantiles):
    # The highest order decides whether tuples are stored, and a weight of 0 hides its term.
    options = {
        "n_samples": 70_001,
        "n_projections": 9,
        "n_quantiles": n_quantiles,
        "sampling": sampling,
    }
    x, y = cloud(200), cloud(200, 1)
    stored, streamed = Sliced(4, **options), Sliced((4, 16), (1, 0), **options)
    assert dmw.distance(x, y, streamed) == dmw.distance(x, y, stored)
    assert_array_equal(streamed.sample(x, 4), stored.sample(x, 4))


@pytest.mark.parametrize("sampling", ["iid", "balanced"])
def test_tuples_have_the_law_of_independent_points(sampling):
    space = Space.from_points([0, 1, 3, 7, 99], measure=[1, 2, 3, 4, 0])
    vectors, masses = reference.population(space, 3)
    distinct, which = np.unique(vectors[masses > 0], axis=0, return_inverse=True)
    expected = np.bincount(which.ravel(), masses[masses > 0])
    # One tuple from each seed, since the tuples of one balanced sample are not independent.
    drawn = [
        Sliced(3, n_samples=6, sampling=sampling, seed=s).sample(space, 3)[5] for s in range(3000)
    ]
    counts = (np.array(drawn)[:, None] == distinct).all(axis=2).sum(axis=0)
    assert counts.sum() == 3000
    assert chisquare(counts, 3000 * expected).pvalue > 1e-3


def test_samples_list_pairs_in_row_major_order():
    vectors = Sliced(5, n_samples=200).sample(Space.from_points(np.arange(50) ** 2), 5)
    for vector in vectors:
        matrix = np.zeros((5, 5))
        matrix[np.triu_indices(5, 1)] = vector
        matrix += matrix.T
        along = matrix[matrix.max(axis=1).argmax()]
        assert_array_equal(matrix, np.abs(along[:, None] - along))


@given(small_spaces(5), small_spaces(5), st.integers(2, 4))
def test_enumeration_gives_the_population_value(x, y, order):
    method = Sliced(order, n_samples="all", n_projections=3, n_quantiles=None)
    (a, a_masses), (b, b_masses) = reference.population(x, order), reference.population(y, order)
    directions = method.projections(order)
    expected = np.mean([wasserstein_distance(a @ d, b @ d, a_masses, b_masses) for d in directions])
    assert dmw.distance(x, y, method) == pytest.approx(expected, abs=1e-12)
    assert dmw.cdist([x], [x, y], method).tolist() == [[0, dmw.distance(x, y, method)]]
    assert_allclose(method.sample(x, order), a[a_masses > 0])

    method = dataclasses.replace(method, n_quantiles=4)
    count = reference.blocks_of(method, order)
    gaps = [
        reference.block_means(a @ d, a_masses, count)
        - reference.block_means(b @ d, b_masses, count)
        for d in directions
    ]
    assert dmw.distance(x, y, method) == pytest.approx(np.abs(gaps).mean(), abs=1e-6)
    assert np.abs(gaps).mean() <= expected + 1e-12


@pytest.mark.parametrize("sampling", ["iid", "balanced"])
def test_sampling_approaches_the_population_value(sampling):
    x, y = cloud(5, measure=[1, 2, 3, 4, 5]), cloud(6, 1)
    found = dmw.distance(x, y, Sliced(n_samples=200_000, sampling=sampling))
    assert found == pytest.approx(dmw.distance(x, y, Sliced(n_samples="all")), rel=0.015)


def test_exact_values():
    def population(*pair, **options):
        return dmw.distance(*pair, Sliced(n_samples="all", n_quantiles=None, **options))

    gaps = Space.from_distances([1]), Space.from_distances([4])
    assert population(*gaps, orders=2) == 1.5
    assert population(*gaps, orders=2, p=2) == pytest.approx(4.5**0.5)
    assert population(*four_points(), orders=2) == 0
    assert 0 < population(*four_points(), orders=3, directions="dual") <= 1 / 16
    lopsided = Space.from_points([0]), Space.from_points([0, 1], measure=[0.99, 0.01])
    assert (
        population(*lopsided, orders=8, directions="dual")
        <= 0.0198
        < population(*lopsided, orders=8)
    )


def test_direction_laws():
    frames = Sliced(4, n_projections=15).projections(4)
    for frame in frames[:6], frames[6:12], frames[12:]:
        assert_allclose(frame @ frame.T, np.eye(len(frame)), atol=1e-10)
    sphere = Sliced(4, n_projections=4000, directions="sphere").projections(4)
    assert_allclose(np.linalg.norm(sphere, axis=1), 1)
    assert_allclose(sphere.T @ sphere / 4000, np.eye(6) / 6, atol=0.015)
    for p, q in (1, np.inf), (1.5, 3), (2, 2):
        dual = Sliced(5, p=p, directions="dual").projections(5)
        assert_allclose(10 ** (1 / p) * np.linalg.norm(dual, q, axis=1), 1)
    assert Sliced().projections(2).tolist() == [[1]]
    assert_array_equal(Sliced().projections(4), Sliced(4, n_samples=9).projections(4))
    assert not np.array_equal(Sliced().projections(4), Sliced(seed=1).projections(4))


def test_order_weights():
    assert_allclose(Sliced((2, 4)).weights, [2 / 3, 1 / 3])
    assert_allclose(Sliced((4, 16), "sqrt_inverse").weights, [2 / 3, 1 / 3])
    assert_allclose(Sliced((2, 3), "uniform").weights, [0.5, 0.5])
    assert_allclose(Sliced((2, 3), np.array([1e308, 1e308])).weights, [0.5, 0.5])


@pytest.mark.parametrize(
    "space", [cloud(200, measure=np.arange(200)), Space.from_graph(nx.path_graph(300))]
)
def test_normalisation_divides_by_the_exact_size(space):
    matrix, masses, plain = space.distance_matrix(), space.measure, Sliced().sample(space, 3)
    for normalize, size in ("diameter", matrix.max()), ("mean", masses @ matrix @ masses):
        assert_allclose(Sliced(normalize=normalize).sample(space, 3), plain / size, rtol=1e-6)


def test_methods_are_plain_values():
    method = Sliced([2, np.int64(3)], [1, 2], p=np.float32(2), n_samples=np.int8(9))
    assert method == Sliced((2, 3), (1.0, 2.0), 2, 9) == pickle.loads(pickle.dumps(method))
    assert hash(method) == hash(eval(repr(method)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        method.p = 1


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "orders": [(), (1,), (3, 3), (2.5,), (10**6,), "23", None],
        "order_weights": ["flat", (1, 2), (0, 0, 0, 0), (1, 1, 1, -1), (1, 1, 1, np.nan), None],
        "p": [0.5, np.inf, np.nan, "1", True],
        "n_samples": [0, -1, 2.5, 10**12, "many", None],
        "n_projections": [0, 10**9, None],
        "n_quantiles": [0, 1.5, 10**12],
        "directions": ["random", None],
        "sampling": ["sobol"],
        "normalize": [True, "max"],
        "seed": [-1, 2**64, None, 0.5],
    }.items(),
)
def test_nonsense_parameters_are_named(name, values):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=name):
            Sliced(**{name: value})


def test_requests_past_a_limit_are_refused():
    x = cloud(50)
    with pytest.raises(ValueError, match=r"x: .*50\^6 tuples"):
        dmw.distance(x, x, Sliced(n_samples="all"), workers=1)
    with pytest.raises(ValueError, match="no fixed length"):
        dmw.sketch([x], Sliced(n_samples="all", n_quantiles=None))
    with pytest.raises(ValueError, match="n_projections is 100000"):
        dmw.distance(x, x, Sliced(128, n_projections=10**5))
    with pytest.raises(ValueError, match=r"orders are \[2, 3, 4, 6\]"):
        Sliced().sample(x, 5)
    with pytest.raises(MemoryError, match="the sketches"):
        dmw.sketch([x] * 1000, Sliced(n_samples=10**8, n_projections=10**4, n_quantiles=None))
    with pytest.raises(ValueError, match="the diameter is limited"):
        dmw.sketch([Space.from_oracle(10**9, np.subtract)], Sliced(normalize="diameter"))
    with pytest.raises(MemoryError, match="the distance matrix"):
        Space.from_oracle(10**9, np.subtract).distance_matrix()


def laws_of_every_scale():
    rng = np.random.default_rng(0)
    ball = rng.normal(size=(400, 3))
    return {
        "a ball": Space.from_points(ball),
        "hops": Space.from_graph(nx.balanced_tree(2, 4)),
        "an outlier": Space.from_points(np.vstack([ball, [1e6, 0, 0]])),
        "a heavy tail": Space.from_points(rng.standard_cauchy((400, 1))),
        "a light tail": Space.from_points(rng.standard_t(3, (400, 2))),
        "two clusters": Space.from_points(np.vstack([ball[:200], ball[200:] + 1e5])),
        "two loose clusters": Space.from_points(np.vstack([ball[:200], ball[200:] + 60])),
        "many dimensions": Space.from_points(rng.normal(size=(200, 2000))),
    }


@pytest.mark.parametrize("name", laws_of_every_scale())
@pytest.mark.parametrize("order", [3, 8])
def test_rounding_is_far_below_the_noise(name, order):
    space, method = laws_of_every_scale()[name], Sliced(order)
    directions = method.projections(order)
    exact, other = (
        reference.quantiles(Sliced(order, seed=seed).sample(space, order), directions, 32)
        for seed in (0, 1)
    )
    found = dmw.sketch([space], method).vectors.reshape(exact.shape) * exact.size
    # Medians, so that the noise of a few extreme blocks cannot hide the loss of all the others.
    assert np.median(np.abs(found - exact)) <= 0.1 * np.median(np.abs(other - exact))


@pytest.mark.parametrize("p", [1, 2, 10])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_moved_copies_differ_by_less_than_the_bound_on_rounding(rng, p, offset):
    points, method = rng.normal(size=(300, 3)), Sliced(p=p)
    turns = np.linalg.qr(rng.normal(size=(20, 3, 3)))[0]
    copies = [Space.from_points(rng.permutation(points @ turn + offset)) for turn in turns]
    sketches = dmw.sketch(copies, method)
    with Run() as run:
        assert dmw.pdist(sketches).max() <= method._rounding_errors(sketches._rows, run).min()
