"""Separators, quotes, decimal marks, titles and comments."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmw.readers.text import Dialect, first_rows
from tests.readers.checks import between
from tests.readers.samples import EDGES


@pytest.mark.parametrize(
    "content",
    [
        EDGES,
        EDGES.rstrip(),
        "\ufeff" + EDGES.replace("\n", "\r\n"),
        EDGES.replace("\n", "\r"),
        EDGES.replace(",", "\t"),
        EDGES.replace(",", "  "),
        EDGES.replace(",", " | "),
        EDGES.replace(",", ", "),
        EDGES.replace(",", ";").replace(".", ","),
        EDGES.replace(",", " ").replace(".", ","),
        EDGES.replace("\n", ",,\n,,,,\n\n"),
        "1\t2 1.5\n2\t\t3\t2.25\n\t3 10\t4\n",
        '"1","2","1.5"\n"2","3","2.25"\n"3","10","4"\n',
        "1.0e0 2.0e0 1.5\n2.0e0 3.0e0 2.25\n3.0e0 1.0e1 4\n",
        "# a comment\n% another\n1 2 1.5 # a remark\n2 3 2.25\n# more\n3 10 4\n",
        "3\n" + EDGES,
        "Source,Target,km\n" + EDGES,
        "Roads of 2024,,\n\nhere,there,km\n" + EDGES,
        "Roads, by county\nhere,there,km\n" + EDGES,
        'from,to,km,note\n1,2,1.5,"two\nlines, and ""more"""\n2,3,2.25,\n3,10,4\n',
    ],
)
def test_an_edge_list_reads_however_it_was_saved(read, content):
    space = read("ROADS.CSV", content, weight=True)
    assert (list(space.nodes), space.diameter) == ([1, 2, 3, 10], 7.75)


CELL = st.text('ab,;\t"\n #({é', max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.lists(CELL, min_size=1, max_size=4), max_size=5), st.sampled_from(",;\t"))
def test_cells_are_those_that_the_csv_module_wrote(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row.fields for row in first_rows(text.getvalue(), Dialect(separator), 9)] == rows


def test_a_separator_inside_quotes_is_none(read):
    rows = "".join(f'{pair} "[{n}, 9]"\n' for n, pair in enumerate(["jo al", "al vi", "jo al"]))
    space = read("a.csv", "Source Target Span\n" + rows)
    assert (len(space), between(space, "jo", "vi")) == (3, 2)


def test_an_accent_is_the_same_however_it_is_composed(read):
    assert len(read("a.csv", "source,target\nAda,Ren\u00e9\nRene\u0301,Bo\n")) == 3


@pytest.mark.parametrize(
    ("content", "message", "advice", "nodes"),
    [
        ("1;2;1,250\n2;3;1,250\n", "decimals or thousands", "decimal=','", [1, 2, 3]),
        ("1;2;1.250\n2;3;1.250\n", "decimals or thousands", "decimal='.'", [1, 2, 3]),
        ("x y\nx y,z\n", "separated by", "separator=' '", ["x", "y", "y,z"]),
        ("a|b c 1\na|b d 1\n", "separated by", "separator=' '", ["a|b", "c", "d"]),
        ("A|x,B\nB,C|x\n", "separated by", "separator=','", ["A|x", "B", "C|x"]),
        ("a,b\nb,c\n#tag,c\n", "'#tag' could start", "comments=''", ["#tag", "a", "b", "c"]),
        ("source,target\nb,c\n% fat,b\n", "could start", "comments=''", ["% fat", "b", "c"]),
        ("4 3\n1 2 1\n2 3 1\n3 4 1\n", "line 1 has 2 fields", "header=True", [1, 2, 3, 4]),
    ],
)
def test_a_doubt_is_settled_by_an_option(refused, content, message, advice, nodes):
    advised = refused("a.edges", content, message)
    (space,) = (
        space
        for options, space in advised.items()
        if options in (advice, f"{advice}, header=False")
    )
    assert list(space.nodes) == nodes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n2 3\n3 4\n4\n", "line 4 has 1 fields"),
        ("1;2;1.250,5\n", "groups its digits"),
        ("New York Rome\nRome Oslo\nOslo Bern\nBern Rome\n", "line 1 has 3 fields"),
        ("# nothing\n", "no rows"),
        ("source,target\n", "no rows"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.txt", content, message)
