import networkx as nx
import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from tests.readers.checks import between, first_row
from tests.readers.samples import MTX, saved


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("field", ["real", "pattern"])
def test_as_scipy_writes_it(read, symmetry, field):
    matrix = sparse.csr_array(nx.to_numpy_array(nx.les_miserables_graph()) / 7)
    content = saved(scipy.io.mmwrite, matrix, field=field, symmetry=symmetry)
    space = read("a.MTX", content, weight=field == "real" or "auto")
    assert_allclose(space.distance_matrix(), shortest_path(matrix, unweighted=field == "pattern"))


def test_a_long_file_keeps_its_entries_and_its_line_numbers(read, refused):
    count = 400_000
    rows = "".join(f"{node} {node + 1}\n% a comment\n" for node in range(1, count))
    content = (
        f"%%MatrixMarket matrix coordinate pattern general\n{count} {count} {count - 1}\n{rows}"
    )
    assert between(read("a.mtx", content), 1, count) == count - 1
    refused("a.mtx", content + "1 x\n", f"line {2 * count + 1}: field 2")


def test_a_dense_matrix_is_a_table(read):
    content = saved(scipy.io.mmwrite, np.array([[0.0, 0], [3, 4], [0, 12]]))
    assert first_row(read("a.mtx", content, kind="points")) == [0, 5, 12]


@pytest.mark.parametrize(
    ("content", "options", "row"),
    [
        (MTX, {"weight": None}, [0, 1, 2, 3]),
        (MTX.upper() + "\n% end\n", {"weight": True}, [0, 0.5, 0.75, 1.25]),
        (MTX, {"transform": "inverse"}, [0, 2, 6, 10]),
        (MTX.replace("0.25", "0"), {}, [0, 1, 2, 2]),
    ],
)
def test_distances_from_the_first_node(read, content, options, row):
    assert first_row(read("a.mtx", content, disconnected="far", **options)) == row


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_repeated_strengths_add_up_as_in_scipy(write, read, symmetry):
    content = f"%%MatrixMarket matrix coordinate real {symmetry}\n2 2 3\n2 1 1\n2 1 3\n1 2 1\n"
    summed = scipy.io.mmread(write("a.mtx", content)).tocsr()
    assert read("a.mtx", content, transform="inverse").diameter == 1 / summed.max()


def test_a_banner_in_a_table_and_a_table_under_a_banner(read, refused):
    (space,) = refused("a.txt", MTX, "MatrixMarket", weight=True).values()
    assert between(space, 1, 3) == 0.75
    no_counts = "%%MatrixMarket matrix coordinate pattern symmetric\n%3 3 2\n2 1\n3 2\n"
    for space in (
        read("a.edgelist", no_counts, kind="edges"),
        *refused("a.mtx", no_counts, "line 3 is '2 1'").values(),
    ):
        assert (len(space), between(space, 1, 3)) == (3, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MTX, "vary"),
        (MTX.replace("0.5", "0,5"), 'line 4: field 3 is "0,5"'),
        (MTX.replace("4 4 2", "4 4 1"), "announces 1 edges, but 2"),
        (MTX.replace("4 4 2", "4 4 900000000000000"), "announces"),
        (MTX[:-9], "line 3 announces 2 edges, but 1"),
        (MTX.replace("4 4", "4 5"), "line 3 .* square"),
        (MTX.replace("4 4", "4000000000 4000000000"), "announces 4000000000 nodes"),
        (MTX.replace("real", "complex"), "line 1 must start"),
        ("%%MatrixMarket matrix array real general\n9999999 9999999\n1\n", "but 1 values follow"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.mtx", content, message)
