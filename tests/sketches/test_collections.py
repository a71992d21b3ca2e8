"""Generators, paths, skipping, ``out=`` and ``nearest``."""

import weakref

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import dmw
from dmw import Full, Fused, Profile, Sketches, Sliced, Space
from tests.examples import assert_same_bits, cloud, neuron_files


def test_a_generator_is_held_a_few_spaces_at_a_time():
    alive, most = weakref.WeakSet(), 0

    def spaces():
        nonlocal most
        for seed in range(200):
            alive.add(space := cloud(20, seed))
            most = max(most, len(alive))
            yield space

    sketches = dmw.sketch(spaces(), workers=2)
    assert most <= 18
    assert sketches.names is None
    assert_same_bits(sketches, dmw.sketch([cloud(20, seed) for seed in range(200)]))


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("method", [Sliced(), Fused()])
def test_paths_are_read_and_become_names(tmp_path, workers, method):
    paths, options = neuron_files(tmp_path, 9), {"metric": "geodesic"}
    expected = dmw.sketch([dmw.read(path, **options) for path in paths], method)
    for given_as in paths, iter(paths), map(str, paths), np.array(list(map(str, paths))):
        sketches = dmw.sketch(given_as, method, read_options=options, workers=workers)
        assert sketches.names == tuple(map(str, paths))
        assert_same_bits(sketches, expected)
    sketches.save(tmp_path / "saved")
    assert not dmw.cdist(paths, dmw.load(tmp_path / "saved")).diagonal().any()
    assert dmw.sketch([cloud(3), paths[0]]).names == (0, str(paths[0]))
    assert dmw.sketch({"first": paths[0]}).names == ("first",)
    assert_array_equal(dmw.pdist(paths), dmw.pdist(map(dmw.read, paths)))


@pytest.mark.parametrize("empty", [[], {}, iter([])])
def test_nothing_gives_no_sketches(empty):
    assert dmw.sketch(empty, Fused()).vectors.shape[0] == len(dmw.pdist([])) == 0


@pytest.mark.parametrize("workers", [1, 3])
def test_a_failing_file_is_named_or_skipped(tmp_path, workers):
    paths = neuron_files(tmp_path, 9)
    paths[2].write_text("1 1 0 0\n")
    paths[5].unlink()
    with pytest.raises(ValueError, match=f"{paths[2].name}: its rows have 4"):
        dmw.sketch(paths, workers=workers)
    with pytest.warns(UserWarning, match="skipped 2 of 9"):
        sketches = dmw.sketch(paths, on_error="skip", workers=workers)
    assert list(sketches.skipped) == [str(paths[2]), str(paths[5])]
    assert_same_bits(sketches, dmw.sketch(sketches.names))


def test_skipped_spaces_leave_the_rest_named_by_position():
    spaces = [cloud(5), Space.from_points([0, 1e60]), nx.karate_club_graph(), None, cloud(6)]
    with pytest.warns(UserWarning, match="skipped 3 of 5"):
        sketches = dmw.sketch(iter(spaces), on_error="skip")
    assert sketches.names == (0, 4)
    assert "spaces[1]: distances reach" in sketches.skipped[1]
    assert_same_bits(sketches, dmw.sketch(spaces[::4]))


@pytest.mark.parametrize("method", [Sliced(), Fused(), Full(n_samples=16)])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_out_is_filled_and_returned(tmp_path, method, dtype):
    spaces = [cloud(9, seed) for seed in range(5)]
    for function, arguments in (dmw.pdist, [spaces]), (dmw.cdist, [spaces, spaces[:2]]):
        expected, path = function(*arguments, method), tmp_path / f"{function.__name__}.npy"
        out = np.lib.format.open_memmap(path, "w+", dtype, expected.shape)
        out[...] = np.nan
        assert function(*arguments, method, out=out) is out
        assert_array_equal(np.load(path), expected.astype(dtype))


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.zeros((3, 2)), r"shape \(3, 2\), but the result has shape \(2, 3\)"),
        (np.zeros((2, 3), int), "float64 or float32"),
        (np.zeros((2, 3), ">f8"), "native"),
        (np.zeros((2, 3), order="F"), "C order"),
        (np.broadcast_to(0.0, (2, 3)), "writable"),
        ([], "is a list"),
    ],
)
def test_a_bad_out_is_refused(out, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dmw.cdist([cloud(3)] * 2, [cloud(4)] * 3, out=out)


def assert_nearest_matches_a_sort(queries, collection, k, *method, **options):
    matrix = dmw.cdist(queries, collection, *method)
    order = np.argsort(matrix, axis=1, kind="stable")[:, :k]
    distances, positions = dmw.nearest(queries, collection, k, *method, **options)
    assert_array_equal(positions, order)
    assert_array_equal(distances, np.take_along_axis(matrix, order, axis=1))


@given(
    seed=st.integers(0, 99),
    p=st.sampled_from([1, 2, 1.5, 7]),
    queries=st.sampled_from([0, 1, 9, 70]),
    k=st.sampled_from([1, 5, 400]),
    offset=st.sampled_from([0, 1e5]),
    scale=st.sampled_from([1e-30, 1, 1e30]),
)
def test_nearest_is_exact_where_its_bounds_are_tight(seed, p, queries, k, offset, scale):
    """Between constant rows the bound is the distance itself, and many distances tie."""
    rng, method = np.random.default_rng(seed), Sliced((2, 3), p=p, n_projections=3, n_quantiles=16)
    levels = rng.integers(40, size=(470, 1)) / 3 + rng.random((470, 176)) * (seed % 2)
    sketches = Sketches((levels + offset) * scale, method)
    assert_nearest_matches_a_sort(sketches[:queries], sketches[70:], k, workers=1 + seed % 3)


@pytest.mark.parametrize("method", [Sliced(), Profile(p=2), Fused()])
def test_nearest_on_real_sketches(method):
    graphs = [nx.random_labeled_tree(5 + seed % 9, seed=seed) for seed in range(300)]
    sketches = dmw.sketch(graphs, method)
    assert_nearest_matches_a_sort(graphs[:20], sketches, 7)
    assert_nearest_matches_a_sort(sketches, sketches, 2)


def test_nearest_without_sketches():
    spaces = [cloud(6, seed % 7) for seed in range(19)]
    assert_nearest_matches_a_sort(spaces[:9], spaces, 11, Full(n_samples=16))


@pytest.mark.parametrize("method", [Sliced(), Full(n_samples=16)])
def test_one_generator_can_be_both_arguments(method):
    spaces = (cloud(9, seed) for seed in range(4))
    assert dmw.nearest(spaces, spaces, 1, method)[1].ravel().tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("k", "message"), [(0, "k is 0"), (3, "holds 2 spaces"), (1.5, "k is 1.5")]
)
def test_a_bad_k_is_refused(k, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dmw.nearest([cloud(3)], [cloud(4), cloud(5)], k)


@pytest.mark.parametrize("error", [StopIteration, SystemExit])
def test_nothing_that_an_oracle_raises_is_lost(tmp_path, error):
    def fail(i, j):
        raise error

    oracle = Space.from_oracle(300, fail)
    for items in iter([cloud(3)] * 40 + [oracle]), [*neuron_files(tmp_path, 5), oracle]:
        with pytest.raises((error, RuntimeError)):
            dmw.sketch(items, workers=2)


def test_sketches_do_not_share_the_callers_array():
    vectors = np.ones((2, 1), np.float32)
    sketches = Sketches(vectors, Profile(n_quantiles=1))
    vectors[0] = np.nan
    assert (sketches.vectors == 1).all()
