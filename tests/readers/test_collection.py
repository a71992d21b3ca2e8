"""CAJAL's tables, in Python and on the command line."""

import gzip
import json

import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import squareform

import dmw
from dmw.cli import main

CELLS = "cell_id,d_0_1,d_0_2,d_1_2\nsmall,1,2,1\n007,2,4,2.5\n"


@pytest.mark.parametrize(
    "content",
    [
        CELLS,
        "# 3 points\n" + CELLS.replace(",", ";"),
        "d_1_2,note,d_0_1,d_0_2,cell_id\n1,a,1,2,small\n2.5,b,2,4,007\n",
    ],
)
def test_each_row_is_a_named_space(write, refused, content):
    spaces = dmw.read_collection(write("a.csv", content))
    assert {name: space.diameter for name, space in spaces.items()} == {"small": 2, "007": 4}
    assert_array_equal(squareform(spaces["007"].distance_matrix()), [2, 4, 2.5])
    refused("a.csv", content, "dmw.read_collection")


def test_the_commands_take_its_members(write, capsys):
    path = write("a.csv.gz", gzip.compress(CELLS.encode()))
    assert main(["matrix", str(path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["names"] == [f"{path}:small", f"{path}:007"]
    assert found["distances"][0][1] == dmw.pdist(dmw.read_collection(path))[0] > 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CELLS.replace("007", "small"), "'small' is used by more than one row"),
        (CELLS.replace("2.5", "-1"), "row '007'.*non-negative"),
        (CELLS + "Total,3,6,3.5\n", "summary"),
        (CELLS[:-5], "line 3 has 3 fields"),
        (CELLS.replace("007", "#7"), "could start a comment"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(write, content, message):
    with pytest.raises(ValueError, match=f"a.csv: .*{message}"):
        dmw.read_collection(write("a.csv", content))
