import networkx as nx
import numpy as np
import pytest

from tests.readers.checks import between
from tests.readers.samples import EDGES


@pytest.mark.parametrize(
    ("content", "options", "nodes", "diameter"),
    [
        ("a b\nb c\n", {}, "abc", 2),
        ("a,b\nc,d\nd,e\n", {"header": True}, "cde", 2),
        ("a,b\nc,d\n", {"header": False, "disconnected": "far"}, "abcd", 2),
        ("from\tto\nNew York\tRome\n", {}, ["New York", "Rome"], 1),
        ('"Li, ""A""",Zoë\nZoë,7\n7,x\n', {}, ["7", 'Li, "A"', "Zoë", "x"], 3),
        ("a,#b\n#b,c\n", {"comments": ""}, ["#b", "a", "c"], 2),
        ("#source target\na b\nb c\n", {}, "abc", 2),
        ("# source, target, weight\n0,1,4\n1,2,5\n", {"weight": "weight"}, [0, 1, 2], 9),
        ("# p q km\n0,1,4\n1,2,5\n", {"weight": "km"}, [0, 1, 2], 9),
        ("# id of nodes\n0 1 4\n1 2 5\n", {"weight": True}, [0, 1, 2], 9),
        (",x,y\n0,a,b\n1,b,c\n", {}, "abc", 2),
        (",0,1\n0,21,22\n1,22,23\n", {"kind": "edges"}, [21, 22, 23], 2),
        ('"from" "to"\n"1" 21 22\n"2" 22 23\n', {}, [21, 22, 23], 2),
        ("from,to,length\n,,km\na,b,2\n", {}, "ab", 2),
        ("id,from,to\n,a,b\n,b,c\n", {}, "abc", 2),
        ("0,1\n1,2\n", {}, [0, 1, 2], 2),
        ("id,source,target,weight\n0,a,b,1\n1,b,c,1\n", {}, "abc", 2),
        ('source,target\n"#a","b"\n"b","c"\n', {}, ["#a", "b", "c"], 2),
        ("a,b,NA\nb,c,1\nc,d,2\n", {"weight": None}, "abcd", 3),
        ("a,b,\nb,c,1\nc,d,2\n", {"weight": None}, "abcd", 3),
        ("a,b,friend\nb,c,foe\n", {}, "abc", 2),
        ("from,to,day\na,b,2024-01-02\nb,c,2024-03-04\n", {}, "abc", 2),
        ("07 7\n7 8\n", {}, ["07", "7", "8"], 2),
        ("9007199254740993 9007199254740992\n", {}, [2**53, 2**53 + 1], 1),
        ("0 5 6 0.5\n1 6 7 2\n", {"columns": (1, 2), "weight": 3}, [5, 6, 7], 2.5),
        ("length (km),to,from\n2,5,6\n3,6,7\n", {}, [5, 6, 7], 5),
        ("p,q,w\na,b,2\nb,c,3\n", {"columns": ("p", "q"), "weight": "w"}, "abc", 5),
        ("from,to,calls\nb,c,2\na,b,4\n", {"transform": "inverse"}, "abc", 0.75),
        (
            "pre,post,weight\n11,12,2\n12,13,4\n13,11,1\n",
            {"transform": "inverse"},
            [11, 12, 13],
            0.75,
        ),
        ("i,j,n\n11,12,2\n12,13,4\n", {"transform": "inverse"}, [11, 12, 13], 0.75),
    ],
)
def test_names_and_columns(read, content, options, nodes, diameter):
    space = read("a.txt", content, **options)
    assert (list(space.nodes), space.diameter) == (list(nodes), diameter)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("graph", [nx.path_graph(6), nx.grid_2d_graph(1, 6)])
def test_the_dictionaries_of_networkx(read, refused, delimiter, graph):
    nx.set_edge_attributes(graph, "a, {b} c", "kind")
    nx.set_edge_attributes(graph, 1, "weight")
    space = read("a.txt", "\n".join(nx.generate_edgelist(graph, delimiter)))
    assert (list(map(str, space.nodes)), space.diameter) == (list(map(str, graph)), 5)
    nx.set_edge_attributes(
        graph, dict(zip(graph.edges, 2.0 ** np.arange(5), strict=True)), "weight"
    )
    advised = refused("a.txt", "\n".join(nx.generate_edgelist(graph, delimiter)), "'weight' vary")
    assert [space.diameter for space in advised.values()] == [5, 31, 31 / 16]


@pytest.mark.parametrize("slip", ["AYR", "Ayr.", "\uff21yr"])
def test_a_name_that_may_be_a_slip_is_reported(read, slip):
    with pytest.warns(UserWarning, match="a.csv: .*'Ayr'.* are read as two nodes"):
        assert len(read("a.csv", f"from,to\nAyr,Bath\nBath,{slip}\n")) == 3


def test_weights_that_vary_need_a_meaning(refused):
    advised = refused("a.edges", EDGES, "lengths or strengths")
    assert [space.diameter for space in advised.values()] == [3, 7.75, 1 / 1.5 + 1 / 2.25 + 1 / 4]


@pytest.mark.parametrize(
    ("content", "advice", "pair", "distance"),
    [
        ("5 4\n0 1\n1 2\n2 3\n3 4\n", "header=True", (0, 4), 4),
        ("3 3 2\n1 2 1\n2 3 1\n", "header=True", (1, 3), 2),
        ("3 2\na b\nb c\n", "header=True", ("a", "c"), 2),
        ("gene_a gene_b\nx y\ny z\n", "header=True", ("x", "z"), 2),
        ("Survey 2\n1 2\n2 3\n3 4\n", "header=True", (1, 4), 3),
        ("0,1\n7,8\n8,9\n", "header=True", (7, 9), 2),
        (
            "jo\tlikes\ttea\njo\thates\tgin\nal\tlikes\tgin\nal\tlikes\trum\n",
            "columns=(0, 2)",
            ("tea", "rum"),
            4,
        ),
        ("A\tpp\tB\nB\tpp\tC\n", "columns=(0, 2)", ("A", "C"), 2),
        ("1 pp 2\n2 pd 3\n3 pp 4\n", "columns=(0, 2)", (1, 4), 3),
        (
            "".join(f"{i} {i + 15} {i + 16} 0.{i + 1}\n" for i in range(8)),
            "columns=(1, 2), weight=3",
            (15, 17),
            0.3,
        ),
    ],
)
def test_a_row_or_a_column_in_doubt(refused, content, advice, pair, distance):
    advised = refused("a.edges", content, "pass")
    (space,) = (space for options, space in advised.items() if options.endswith(advice))
    assert between(space, *pair) == pytest.approx(distance)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("1 2\n2 3\nfrom to\n3 4\n", {}, r"the row \(from, to\)"),
        ("1,2\n2,3\n3,4\nTotal,9\n", {}, r"the row \(Total, 9\)"),
        ("source,target\n1,2\n3,NA\n4,NA\n", {}, 'line 3: field 2 is "NA"'),
        ("1 2\n2 2.5\n", {"kind": "edges"}, "cannot be a node"),
        ("a,b,3km\nb,c,4km\n", {}, "column 2 vary"),
        ("a,b,1\nb,c,-1\n", {}, "negative"),
        ("Jean Valjean Mme Magloire {}\n", {}, "names hold the separator"),
        ("1 2 {'shape': <Line>}\n", {}, "cannot be read"),
        ("Id,Label,side\n0,jo,left\n1,al,left\n2,vi,right\n", {}, "describe nodes"),
        ("Id,Label\nj,jo\na,al\n", {"weight": None}, "describe nodes"),
        ("1\n2\n", {"kind": "edges"}, "an edge needs two"),
        (EDGES, {"weight": False}, "weight is False"),
        (EDGES, {"weight": 0}, "holds nodes"),
        ("from,to,a,b\n1,2,3,4\n", {"weight": True}, "2 columns could hold"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, options, message):
    refused("a.txt", content, message, **options)
