import pytest
from numpy.testing import assert_allclose

from tests.readers.checks import between
from tests.readers.samples import SWC


@pytest.mark.parametrize(
    "content",
    [
        SWC,
        SWC.replace(" ", ";")[2:],
        SWC.replace("-1", "0"),
        SWC.replace("-1", "-1 #soma"),
        SWC.replace("\n", "#a b\n"),
        SWC.replace("\n", " 0 note\n").replace("0 1 1", "0 NA 1"),
    ],
)
def test_however_it_was_saved(read, content):
    space = read("a.swc", content)
    assert (list(space.nodes), list(space.labels), space.diameter) == ([1, 2, 7], [1, 3, 4], 5)
    assert_allclose(space.measure * 14, [3, 7, 4])
    assert read("a.swc", content, metric="geodesic").diameter == 7


def test_several_trees(read, refused):
    content = SWC + "8 2 9 9 9 1 -1\n9 2 9 9 6 1 8\n"
    assert read("a.swc", content, disconnected="largest").diameter == 5
    advised = refused("a.swc", content, "2 trees, with 70.0%, 30.0%", metric="geodesic")
    assert advised["disconnected='largest'"].diameter == 7


def test_an_orphan_is_a_tree_of_its_own_on_request(refused):
    content = SWC + "9 3 5 5 5 1 8\n"
    advised = refused("a.swc", content, "node 9 has the parent 8", metric="geodesic")
    largest = advised["disconnected='largest'"]
    assert (len(largest), between(largest, 1, 7)) == (3, 7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SWC.replace("7 4", "2 4"), "id 2 is used"),
        (SWC + "8 1 0 0", "line 5 has 4 fields"),
        ("1 1 0 0 0 1 -1\n2 1 3 0 0 1 -1\n", "no length"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.swc", content, message)
