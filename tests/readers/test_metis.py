import pytest

from tests.readers.checks import first_row
from tests.readers.samples import METIS


@pytest.mark.parametrize(
    ("content", "options", "row"),
    [
        (METIS, {}, [0, 1, 2, 3]),
        (METIS.rstrip(), {}, [0, 1, 2, 3]),
        (METIS.replace("\n", " \r\n") + "\n\n", {}, [0, 1, 2, 3]),
        ("3 1\n\n3\n% between\n2\n", {}, [0, 2, 2]),
        ("3 2 011 2\n9 9 2 5\n9 9 1 5 3 2\n9 9 2 2\n", {"weight": True}, [0, 5, 7]),
        ("3 2 1\n2 4\n1 4 3 2\n2 2\n", {"transform": "inverse"}, [0, 0.25, 0.75]),
    ],
)
def test_distances_from_the_first_node(read, content, options, row):
    assert first_row(read("a.graph", content, disconnected="far", **options)) == row


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("4 2\n2\n1 3\n", "announces 4 nodes, but 2 lines"),
        ("3 2\n2\n\n1 3\n2\n", "even if it is blank"),
        ("3 2\n2\n1 9\n2\n", "line 3 refers to 9"),
        ("3 2 1\n2 1\n1 1 3\n2 1\n", "line 3: .* format 001"),
        ("3 2\n2\n1 3\n", "announces 2 edges, but 1.5"),
        ("3 2 1\n2 4\n1 4 3 2\n2 2\n", "vary"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.graph", content, message)
