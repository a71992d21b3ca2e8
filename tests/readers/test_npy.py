import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.readers.checks import first_row
from tests.readers.samples import npy


@pytest.mark.parametrize(
    ("array", "options", "row"),
    [
        ([[5, 7], [7, 9]], {"kind": "edges"}, [0, 1, 2]),
        ([["a", "b"], ["b", "c"]], {"kind": "edges"}, [0, 1, 2]),
        ([[5, 7, 0.5], [7, 9, 2]], {"kind": "edges", "weight": True}, [0, 0.5, 2.5]),
        (
            [[0, 5, 7, 3], [1, 7, 9, 2]],
            {"kind": "edges", "columns": (1, 2), "weight": 3},
            [0, 3, 5],
        ),
        (np.array([[0, 0], [3, 4]], ">i2", order="F"), {"kind": "points"}, [0, 5]),
        ([[i, 0] for i in range(6)], {"kind": "points"}, range(6)),
        ([[9, 0, 0], [1, 3, 4]], {"kind": "points", "columns": [1, 2]}, [0, 5]),
        ([1.0, 2, 3], {"kind": "distances"}, [0, 1, 2]),
        (np.eye(2) / 2 + 0.5, {"kind": "similarities", "transform": "correlation"}, [0, 1]),
        (np.eye(3, k=1, dtype=bool), {"kind": "adjacency"}, [0, 1, 2]),
    ],
)
def test_an_array_is_a_table_of_any_kind(read, array, options, row):
    assert_allclose(first_row(read("a.npy", npy(array), **options)), row)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (npy(np.eye(3)), {}, r"shape \(3, 3\).*kind="),
        (npy([[0.5, 1], [1, 2]]), {"kind": "edges"}, "whole numbers"),
        (npy([[0, np.nan], [1, 2]]), {"kind": "points"}, "missing"),
        (npy(np.zeros((2, 2, 2))), {"kind": "points"}, "shape"),
        (npy(np.eye(9))[:-9], {"kind": "points"}, "truncated"),
        (npy(np.array([{}])), {"kind": "points"}, "pickle"),
        (npy(np.eye(3)).replace(b"(3, 3), }   ", b"(3, 3000), }"), {}, "announces"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_the_cause(refused, content, options, message):
    refused("a.npy", content, message, **options)
