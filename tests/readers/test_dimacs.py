import pytest

from tests.readers.checks import first_row
from tests.readers.samples import DIMACS


@pytest.mark.parametrize(
    ("content", "options", "row"),
    [
        (DIMACS, {}, [0, 5, 12, 13]),
        (DIMACS, {"weight": None}, [0, 1, 2, 3]),
        ("p edge 3 2\ne 1 2\ne 2 3\n", {}, [0, 1, 2]),
        ("p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", {}, [0, 1, 2]),
        ("p edges 3 4\ne 1 2\ne 2 3\n", {}, [0, 1, 2]),
        ("p edge 3 2\nn 1 20\nx SEED 4\ne 1 2\ne 2 3\n", {}, [0, 1, 2]),
        ("p max 3 2\nn 1 s\nn 3 t\na 1 2 4\na 2 3 2\n", {"transform": "inverse"}, [0, 0.25, 0.75]),
        ("p tw 4 2\n1 2\nc note\n2 3\n", {"disconnected": "far"}, [0, 1, 2, 3]),
    ],
)
def test_distances_from_the_first_node(read, content, options, row):
    space = read("a.gr", content, **options)
    assert (first_row(space), space.nodes[0]) == (row, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DIMACS[:-8], "announces 4 edges, but 3 follow"),
        ("p edge 3 4\ne 1 2\ne 2 1\n", "announces 4 edges"),
        ("p edge 3 2\nq 1 2\ne 2 3\n", "start with 'q'"),
        ("p edge 3 2\ne 1 2 5\ne 2 3 6\n", "vary"),
        (DIMACS.replace("3 4 1", "3 5 1"), r"edge \[3, 5\]"),
        (DIMACS.replace("7", "x"), "line 5: field 4"),
        ("p tw 2000000000 1\n1 2\n", "2000000000 nodes"),
        ("1 2\n", "line 1 is"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.gr", content, message)
