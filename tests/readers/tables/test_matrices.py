import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import squareform

import dmw
from tests.readers.checks import between, first_row
from tests.readers.samples import MATRIX


def as_text(matrix):
    return "".join(",".join(f"{value:g}" for value in row) + "\n" for row in matrix)


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        (MATRIX, [0, 1, 2]),
        ("1.5\n2\n3\n", [0, 1, 2]),
        ("1.5,2,3\n", [0, 1, 2]),
        ("a,b,c\n" + MATRIX, "abc"),
        ("1,2,3\n" + MATRIX, "123"),
        ("a,0,1.5,2\nb,1.5,0,3\nc,2,3,0\n", "abc"),
        ("3\na 0 1.5 2\nb 1.5 0 3\nc 2 3 0\n", "abc"),
        ('"a" "b" "c"\n"a" 0 1.5 2\n"b" 1.5 0 3\n"c" 2 3 0\n', "abc"),
        ("Distances\n\ncity;a;b;c\na;0;1,5;2\nb;1,5;0;3\nc;2;3;0\n", "abc"),
        (",0,1,2\n0,0,1.5,2\n1,1.5,0,3\n2,2,3,0\n", "012"),
        (",7,5,9\n7,0,1.5,2\n5,1.5,0,3\n9,2,3,0\n", "759"),
        ("\t0\t1\t2\n0\t0\t1.5\t2\n1\t1.5\t0\t3\n2\t2\t3\t0\n", "012"),
        ("NaN" + MATRIX[1:], [0, 1, 2]),
        (",1.5,2\n1.5,,3\n2,3,\n", [0, 1, 2]),
        ("0,0,0\n1.5,0,0\n2,3,0\n", [0, 1, 2]),
        ("0,1.5,2\n,0,3\n,,0\n", [0, 1, 2]),
        ("0,,\n1.5,0,\n2,3,0\n", [0, 1, 2]),
        ("0\n1.5 0\n2 3 0\n", [0, 1, 2]),
        ("3\na\nb 1.5\nc 2 3\n", "abc"),
        (",a,b,c\na,,,\nb,1.5,,\nc,2,3,\n", "abc"),
        (",a,b,c\na,,1.5,2\nb,,,3\nc,,,\n", "abc"),
        (",a,b,c\na,0,NA,NA\nb,1.5,0,NA\nc,2,3,0\n", "abc"),
    ],
)
def test_distances_read_however_they_were_saved(read, content, nodes):
    space = read("a.csv", content, kind="distances")
    assert list(space.nodes) == list(nodes)
    assert_array_equal(squareform(space.distance_matrix()), [1.5, 2, 3])


def test_a_large_triangle_is_longer_than_the_sample(read, rng):
    matrix = squareform(rng.integers(1, 99, 50 * 49 // 2))
    content = as_text(row[: index + 1] for index, row in enumerate(matrix))
    assert_array_equal(read("a.csv", content, kind="distances").distance_matrix(), matrix)


@pytest.mark.parametrize("name", ["a.csv", "out.csv"])
def test_directed_strengths_are_read_as_a_sparse_matrix_is(read, name):
    matrix = np.array([[0, 2, 0, 0], [4, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    expected = dmw.Space.from_similarities(sparse.csr_array(matrix), transform="inverse")
    found = first_row(read(name, as_text(matrix), transform="inverse"))
    assert found == first_row(expected) == [0, 0.25, 1.25, 2.25]


def test_an_adjacency_matrix_is_never_taken_for_a_list(read, refused):
    content = as_text(np.eye(4, k=1) + np.eye(4, k=-1))
    advised = refused("a.csv", content, "square") | refused(
        "a.csv", content, "square", kind="edges"
    )
    for space in read("a.csv", content, weight=None), *advised.values():
        assert first_row(space) == [0, 1, 2, 3]


def test_zeros_that_mean_no_edge_are_no_distances(read, refused):
    lengths = np.diag([30, 40, 20], 1)
    content = as_text(lengths + lengths.T)
    (space,) = refused("a.csv", content, "coincide", kind="distances").values()
    assert first_row(space) == [0, 30, 70, 90]
    assert first_row(read("a.csv", "0,0,5\n0,0,5\n5,5,0\n", kind="distances")) == [0, 0, 5]


def test_a_blank_diagonal_is_no_missing_value(read):
    content = as_text(
        np.where(np.eye(4), np.nan, np.diag([0.5, 0, 0], 1) + np.diag([0.5, 0, 0], -1))
    )
    assert_allclose(
        first_row(read("a.csv", content, transform="correlation")), [0, 1, 2**0.5, 2**0.5]
    )


def test_a_missing_region_is_dropped_on_request(read, refused):
    content = "Node a b c d\na 1 0.5 n/a 0\nb 0.5 1 n/a 0\nc n/a n/a n/a n/a\nd 0 0 n/a 1\n"
    content = content.replace(" ", "\t")
    refused("a.tsv", content, "missing in 1 of 4 rows and columns: c", transform="correlation")
    with pytest.warns(UserWarning, match="a.tsv: left out 1 of 4 .*: c$"):
        space = read(
            "a.tsv", content, transform="correlation", missing="drop", measure=[1, 1, 9, 2]
        )
    assert (space.nodes, between(space, "a", "b")) == (("a", "b", "d"), 1)
    assert space.measure.tolist() == [0.25, 0.25, 0.5]


@pytest.mark.parametrize("options", [{}, {"transform": "correlation"}])
def test_fisher_z_is_suggested(refused, options):
    z = np.diag([np.arctanh(0.9), 0, 0], 1)
    advised = refused("a.csv", as_text(z + z.T), "fisher_z", **options)
    (space,) = (space for advice, space in advised.items() if "fisher_z" in advice)
    assert between(space, 0, 1) == pytest.approx(0.2**0.5, abs=1e-5)


@pytest.mark.parametrize("lost", range(5))
@pytest.mark.parametrize(
    "options", [{"kind": "distances"}, {"transform": "inverse"}, {"weight": None}]
)
def test_a_matrix_that_has_lost_a_row_is_not_one_with_names(write, lost, options):
    line = abs(np.arange(5) - np.arange(5)[:, None])
    with pytest.raises(ValueError, match="not square") as caught:
        dmw.read(write("a.csv", as_text(np.delete(line, lost, 0))), **options)
    assert "columns=" not in str(caught.value)


def test_numbers_are_names_on_request(refused):
    rows = "7,0,1.5,2\n5,1.5,0,3\n9,2,3,0\n"
    for content in rows, "7,5,9\n" + MATRIX:
        (space,) = refused("a.csv", content, "not square", kind="distances").values()
        assert between(space, "5", "9") == 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (MATRIX[:-6], {"kind": "distances"}, "not square"),
        (
            "to,a,b\na,0,1200.5\nb,1200.5,0\nTotal,1200.5,1200.5\n",
            {"kind": "distances"},
            "not square",
        ),
        (",a,b,Sum\na,0,2,2\nb,2,0,2\nSum,2,2,4\n", {"transform": "inverse"}, "summary"),
        (",a,b,c\na,0,7,0\nb,7,0,3\nc,0,3,0\nd,0,0,2\n", {"transform": "inverse"}, "not square"),
        (",1,2\n1,,3\n2,3,\n", {"kind": "distances"}, "could be a header"),
        (",bee,fly\nrose,3,1\nlily,2,5\n", {"kind": "adjacency"}, "different names"),
        ("about " + MATRIX, {"kind": "distances"}, "line 1: field 1"),
        (",a,b\nb,0,1\na,1,0\n", {"kind": "distances"}, "different orders"),
        ("1\n2 3\n4 5 6\n", {"kind": "adjacency"}, "lacks the diagonal"),
        ("0 1 2\n0 3\n0\n", {"kind": "distances"}, "fields"),
        (MATRIX, {"kind": "similarities"}, "transform is None"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, options, message):
    refused("a.csv", content, message, **options)
