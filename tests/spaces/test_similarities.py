import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from dmw import Space


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("diagonal", [1, 0, np.nan])
def test_correlations_become_chords(rng, dtype, diagonal):
    series = rng.normal(size=(9, 40))
    matrix = np.corrcoef(series, dtype=dtype)
    np.fill_diagonal(matrix, diagonal)
    expected = squareform(np.sqrt(2 * pdist(series, "correlation")))
    for given_as in matrix, np.triu(matrix), np.where(np.tri(9), matrix, np.nan):
        with np.errstate(divide="ignore"):
            forms = {"correlation": given_as, "fisher_z": np.arctanh(given_as)}
        for transform, values in forms.items():
            space = Space.from_similarities(values, transform=transform)
            assert_allclose(space.distance_matrix(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("transform", "length"), [("inverse", np.reciprocal), ("neglog", lambda w: -np.log(w))]
)
def test_strengths_become_lengths(transform, length):
    strengths = nx.to_numpy_array(nx.karate_club_graph()) / 8
    lengths = sparse.csr_array(strengths)
    lengths.data = length(lengths.data)
    for form in np.asarray, np.tril, sparse.coo_array, nx.from_numpy_array:
        space = Space.from_similarities(form(strengths + np.eye(34) * 9), transform=transform)
        assert_allclose(space.distance_matrix(), shortest_path(lengths))


def test_repeated_entries_add_up_and_the_matrix_is_left_as_it_was(rng):
    rows, columns = np.sort(rng.integers(6, size=(2, 80)), axis=0)
    listed = sparse.coo_array((rng.random(80), (rows, columns)))
    order = np.argsort(rows)
    starts = np.searchsorted(rows[order], np.arange(7))
    compressed = sparse.csr_array((listed.data[order], columns[order], starts))
    expected = Space.from_similarities(listed.toarray(), transform="inverse").distance_matrix()
    for matrix in listed, compressed:
        space = Space.from_similarities(matrix, transform="inverse")
        assert_allclose(space.distance_matrix(), expected)
        assert matrix.nnz == 80


@pytest.mark.parametrize(
    ("matrix", "transform", "message"),
    [
        ([[0.5, 0.1], [0.1, 0.5]], "correlation", r"matrix\[0, 0\] is 0.5.*diagonal$"),
        ([[0, 2], [2, 0]], "correlation", r"matrix\[0, 1\] is 2.*transform='fisher_z'"),
        ([[1, np.nan], [np.nan, 1]], "correlation", "nan"),
        ([[0, 1], [2, 0]], "inverse", "symmetric"),
        ([[0, -1], [-1, 0]], "inverse", "between 0 and 1 is -1"),
        ([[0, 2], [2, 0]], "neglog", "from 0 to 1"),
        ([[0, 1, 1]], "inverse", "square"),
        ([[0]], "log", "transform is 'log'"),
    ],
)
def test_bad_similarities_are_named(matrix, transform, message):
    with pytest.raises(ValueError, match=message):
        Space.from_similarities(matrix, transform=transform)
