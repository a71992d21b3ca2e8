import numpy as np
import pytest
from scipy import sparse

from tests.readers.checks import first_row
from tests.readers.samples import saved


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "bsr"])
def test_every_layout_that_scipy_saves(read, layout):
    content = saved(sparse.save_npz, sparse.csr_array(2 * np.eye(4, k=1)).asformat(layout))
    assert first_row(read("a.npz", content)) == [0, 1, 2, 3]
    assert first_row(read("a.npz", content, weight=True)) == [0, 2, 4, 6]


def test_repeated_strengths_add_up(read):
    content = saved(sparse.save_npz, sparse.coo_array(([1, 3], ([0, 0], [1, 1])), shape=(2, 2)))
    assert read("a.npz", content, transform="inverse").diameter == 0.25


def test_one_dense_array_is_a_table(read):
    assert read("a.npz", saved(np.savez, [[0, 0], [3, 4]]), kind="points").diameter == 5


def test_a_bad_file_is_named_with_the_cause(refused):
    refused("a.npz", saved(np.savez, a=[1], b=[2]), "a.npy.*b.npy")
    refused("a.npz", saved(sparse.save_npz, sparse.csr_array((2, 3))), "square")
    refused("a.npz", saved(sparse.save_npz, sparse.coo_array((10**9, 10**9))), "announces")
    refused("a.npz", b"not a zip", "damaged")
    parts = {
        "format": "csr",
        "shape": (2, 2),
        "data": [1.0],
        "indices": [0],
        "indptr": [0, 9999, 1],
    }
    refused("a.npz", saved(np.savez, **parts), "not valid NPZ")
