import pytest

from tests.readers.checks import first_row
from tests.readers.samples import PAJEK


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (PAJEK, [0, 4, 5]),
        (f"% note\n*Network roads\n{PAJEK.upper()}*Partition x\n*Vertices 3\n1\n1\n2\n", [0, 4, 5]),
        ("*Vertices 4\n*Arcs\n*Edges\n1 2 1\n\n2 3 1\n", [0, 1, 2, 3]),
        ('*Vertices 3\n*Arcs :1 "likes"\n1 2 2 [1-4]\n*Arcs\n2: 2 3 l "x y"', [0, 2, 3]),
        ("*Vertices 3\n*Matrix\n0 2 0\n0 0 3\n0 0 0\n", [0, 2, 5]),
        ("*Vertices 3 1\n*Matrix\n2 3\n", [0, 2, 3]),
        ("*Vertices 3\n*Arcslist\n1 2 3\n2\n", [0, 1, 1]),
        ("*Vertices 1\n1 alone", [0]),
    ],
)
def test_every_kind_of_section(read, content, row):
    space = read("a.net", content, weight=True, disconnected="far")
    assert (first_row(space), space.nodes[0]) == (row, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PAJEK, "vary"),
        ("1 2\n", "'\\*Vertices NODES' must come first"),
        (PAJEK + "3 4\n", "line 7 refers to 4"),
        ("*Vertices 2\n*Edges\n1\n", "line 3: an edge needs two"),
        ("*Vertices 2\n*Matrix\n0 1\n", "2 entries"),
        ("*Vertices 2000000000\n", "announces"),
        (f"*Network a\n{PAJEK}*Network b\n{PAJEK}", "several networks"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.net", content, message)
