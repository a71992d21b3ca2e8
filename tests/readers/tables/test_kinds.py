"""A table is of a kind on evidence, or because the caller says so."""

import networkx as nx
import numpy as np
import pytest

from tests.readers.samples import MATRIX, POINTS


def as_rows(pairs, separator=","):
    return "".join(separator.join(map(str, pair)) + "\n" for pair in pairs)


@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(12),
        nx.complete_bipartite_graph(6, 7),
        nx.cycle_graph(40),
        nx.star_graph(30),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 9)),
        nx.karate_club_graph(),
        nx.les_miserables_graph(),
        nx.gnp_random_graph(30, 0.8, seed=0),
    ],
    ids=str,
)
def test_a_plain_list_needs_no_options(read, graph):
    space = read("a.txt", "# A graph\n# Nodes: many\n" + as_rows(graph.edges, "\t"))
    assert (len(space), space.diameter) == (len(graph), nx.diameter(graph))


@pytest.mark.parametrize("centre", [(30, 30), (200, 40)])
@pytest.mark.parametrize("inner_radius", [0, 7])
def test_pixels_are_no_edges(refused, rng, centre, inner_radius):
    steps = np.argwhere(np.ones((21, 21))) - 10
    pixels = steps[(inner_radius <= np.hypot(*steps.T)) & (np.hypot(*steps.T) < 9)] + centre
    advised = refused("a.csv", as_rows(rng.permutation(pixels)), "pixels")
    assert len(advised["kind='points'"]) == len(pixels)


@pytest.mark.parametrize(
    ("content", "options", "message", "advice"),
    [
        (POINTS, {}, "fractions", "kind='points'"),
        ("-1,2\n5,6\n", {}, "negative", "kind='points'"),
        ("u,v\n0.5,0.25\n0.75,1\n", {}, "fractions", "kind='points'"),
        (MATRIX, {}, "square", "kind='distances'"),
        ("0,1\n1,0\n", {}, "square", "kind='adjacency'"),
        ("0,4,1\n4,0,2\n1,2,0\n", {"transform": "inverse"}, "square", "kind='similarities'"),
        ("row,col\n1,2\n2,3\n", {}, "under the titles row, col", "kind='edges'"),
        ("a,b\n0,0\n3,4\n", {"columns": ("a", "b")}, "under the titles", "kind='points'"),
        ("10,20\n35,47\n80,3\n55,61\n", {}, "seldom repeat", "kind='points'"),
        (as_rows((7 * i, 999 + 3 * i) for i in range(20)), {}, "seldom repeat", "kind='points'"),
        ("1,2,3\n5,6,7\n", {}, "vary", "kind='points'"),
        ("jo,red\nal,red\nvi,blue\nbo,blue\n", {}, "table of nodes", "kind='edges'"),
        ("source,target,x,y\n1,2,0,0\n2,3,0,0\n", {}, "edges, but .* coordinates", "kind='edges'"),
        ("x,y\n1,2\n2,3\n", {"weight": None}, "coordinates, but", "kind='edges'"),
        (
            "0.0 0.0 0.0 255 0 0\n3.0 4.0 0.0 0 0 0\n",
            {},
            "6 columns",
            "kind='points', columns=(0, 1, 2)",
        ),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "out.txt"])
def test_a_table_in_doubt_is_refused_whatever_its_name(
    refused, name, content, options, message, advice
):
    assert advice in refused(name, content, message, **options)


def test_an_option_chooses_between_two_kinds_of_titles(read):
    content = "source,target,x,y\n1,2,0,0\n2,3,3,4\n"
    assert read("a.csv", content, weight=None).diameter == 2
    assert read("a.csv", content, metric="euclidean").diameter == 5


def test_no_advice_takes_two_columns_of_a_connectome_for_edges(refused, read, rng):
    counts = np.triu(rng.poisson(3, (40, 40)), 1)
    content = as_rows(counts + counts.T, " ")
    advised = refused("a.txt", content, "square")
    assert {len(space) for space in [*advised.values(), read("a.txt", content, weight=None)]} == {
        40
    }
    refused("a.txt", content, "square matrix", weight=None, columns=(0, 1))
