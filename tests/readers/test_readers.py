"""Files as they are published, and as people save them."""

import gzip
import lzma
import zipfile

import pytest
from numpy.testing import assert_allclose

import dmw

EDGES = "1,2,1.5\n2,3,2.25\n3,10,4\n"
OFF = "OFF\n5 2 0\n0 0 0\n3 0 0\n3 4 0\n0 4 0\n6 0 0\n4 0 1 2 3\n3 1 4 2\n"
SWC = "# id type x y z r parent\n1 1 0 0 0 1 -1\n2 3 3 0 0 1 1\n7 4 3 4 0 1 2\n"
DIMACS = "c roads\np sp 4 4\na 1 2 5\na 2 1 5\na 2 3 7\na 3 4 1\n"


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
        '"1","2","1.5"\n"2","3","2.25"\n"3","10","4"\n',
        "1.0e0 2.0e0 1.5\n2.0e0 3.0e0 2.25\n3.0e0 1.0e1 4\n",
        "# a comment\n% another\n1 2 1.5 # a remark\n2 3 2.25\n# more\n3 10 4\n",
        "Source,Target,km\n" + EDGES,
        "Roads of 2024,,\n\nhere,there,km\n" + EDGES,
        "Roads, by county\nhere,there,km\n" + EDGES,
    ],
)
def test_an_edge_list_reads_however_it_was_saved(read, content):
    space = read("ROADS.CSV", content, weight=True)
    assert (list(space.nodes), space.diameter) == ([1, 2, 3, 10], 7.75)


def test_compressed_files(read):
    assert read("a.txt.GZ", gzip.compress(EDGES.encode()), weight=None).diameter == 3
    assert read("a.txt.xz", lzma.compress(EDGES.encode()), weight=None).diameter == 3
    assert (
        read("a", EDGES.encode("utf-16"), format="table", encoding="utf-16", weight=2).diameter
        == 7.75
    )


@pytest.mark.parametrize(
    ("content", "options", "nodes", "diameter"),
    [
        ("a b\nb c\n", {}, "abc", 2),
        ("a,b\nc,d\nd,e\n", {"header": True}, "cde", 2),
        ("a,b\nc,d\n", {"header": False}, "abcd", 2),
        ("from\tto\nNew York\tRome\n", {}, ["New York", "Rome"], 1),
        ('"Li, ""A""",Zoë\nZoë,7\n7,x\n', {}, ["7", 'Li, "A"', "Zoë", "x"], 3),
        ("a,#b\n#b,c\n", {"comments": ""}, ["#b", "a", "c"], 2),
        ("#source target\na b\nb c\n", {}, "abc", 2),
        (",x,y\n0,a,b\n1,b,c\n", {}, "abc", 2),
        ("id,source,target,weight\n0,a,b,1\n1,b,c,1\n", {}, "abc", 2),
        ('source,target\n"#a","b"\n"b","c"\n', {}, ["#a", "b", "c"], 2),
        ("a,b,NA\nb,c,1\nc,d,2\n", {"weight": None}, "abcd", 3),
        ("a,b,friend\nb,c,foe\n", {}, "abc", 2),
        ("07 7\n7 8\n", {}, ["07", "7", "8"], 2),
        ("9007199254740993 9007199254740992\n", {}, [2**53, 2**53 + 1], 1),
        ("% sym unweighted\n1 2 1\n2 3 1\n", {}, [1, 2, 3], 2),
        ("1 2 {}\n2 3 {}\n", {}, [1, 2, 3], 2),
        ("0 5 6 0.5\n1 6 7 2\n", {"columns": (1, 2), "weight": 3}, [5, 6, 7], 2.5),
        ("length,to,from\n2,5,6\n3,6,7\n", {}, [5, 6, 7], 5),
        ("p,q,w\na,b,2\nb,c,3\n", {"columns": ("p", "q"), "weight": "w"}, "abc", 5),
        ("1;2;1,250\n", {"weight": 2, "decimal": ","}, [1, 2], 1.25),
    ],
)
def test_names_and_columns(read, content, options, nodes, diameter):
    space = read("a.txt", content, **options)
    assert (list(space.nodes), space.diameter) == (list(nodes), diameter)


def test_dimacs_and_pace(read):
    assert read("a.gr", DIMACS).diameter == 13
    assert read("a.gr", DIMACS, weight=None).diameter == 3
    assert read("a.col", "p edge 3 2\ne 1 2\ne 2 3\n").diameter == 2
    space = read("a.gr", "p tw 4 2\n1 2\nc note\n2 3\n")
    assert (list(space.nodes), space.distances(0, 3)) == ([1, 2, 3, 4], 3)


@pytest.mark.parametrize(
    "content",
    [
        OFF,
        OFF.replace("OFF\n", "OFF"),
        OFF[4:],
        "# a\n" + OFF.replace("\n", "\n\n"),
        "C" + OFF.replace("4 0\n", "4 0 9 9 9\n"),
    ],
)
def test_off(read, content):
    space = read("a.off", content)
    assert_allclose(space.distances([0, 3], [2, 4]), [7, 8])
    assert_allclose(space.measure * 18, [3, 5, 5, 3, 2])


def test_swc(read):
    for content in SWC, SWC.replace(" ", ";")[2:], SWC.replace("-1", "0"):
        space = read("a.swc", content)
        assert (list(space.nodes), list(space.labels), space.diameter) == ([1, 2, 7], [1, 3, 4], 5)
        assert_allclose(space.measure * 14, [3, 7, 4])
    assert read("a.swc", SWC, metric="geodesic").diameter == 7
    two_trees = SWC + "8 2 9 9 9 1 -1\n9 2 9 9 6 1 8\n"
    for metric, diameter in ("geodesic", 7), ("euclidean", 5):
        assert read("a.swc", two_trees, metric=metric, disconnected="largest").diameter == diameter
    with pytest.raises(ValueError, match="2 trees, with 70.0%, 30.0%.*disconnected="):
        read("a.swc", two_trees, metric="geodesic")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", EDGES, "lengths or strengths.*weight=2"),
        ("a.txt", "0 5 6 0.5\n1 6 7 2\n", "4 columns.*columns="),
        ("a.txt", "gene_a gene_b\nx y\ny z\n", "line 1 .* header=True"),
        ("a.txt", "1;2;1,250\n2;3;2,500\n", "decimals or thousands"),
        ("a.txt", "0.5 0.25\n0.75 1.5\n", "fractions.*kind='points'"),
        ("a.txt", "1 2\n2 3\n3 4\n4\n", "line 4 has 1 fields"),
        ("a.txt", "3\n1 2\n2 3\n3 4\n", "line 1 has 1 fields"),
        ("a.txt", "1 2\n2 3\nfrom to\n3 4\n", "line 3"),
        ("a.txt", "a,b\nb,c\n#tag,c\n", "'#tag' could start a comment"),
        ("a.txt", "1;2;1.250,5\n", "groups its digits"),
        ("a.txt", "New York Rome\nRome Oslo\nOslo Bern\nBern Rome\n", "line 1 has 3 fields"),
        ("a.txt", "a,b,\nb,c,1\nc,a,1\n", "line 1"),
        ("a.txt", "A\tpp\tB\nB\tpp\tC\n", "'B' in column 2 is also a node"),
        ("a.txt", "A|x,B\nA|x,C\n", "separator="),
        ("a.txt", "1,2,{'weight': 4}\n2,3,{'weight': 5}\n", "column 2 vary"),
        ("a.txt", "source,target\nb,c\n% fat,b\n", "could start a comment"),
        ("a.col", "p edge 4 4\ne 1 2\ne 2 3\n", "announces 4 edges"),
        ("a.col", "p edge 3 2\nn 1 2\ne 2 3\n", "start with 'n'"),
        ("a.txt", "1\n2\n", "an edge needs two"),
        ("a.txt", "# nothing\n", "no rows"),
        ("a.txt", "source,target\n", "no rows"),
        ("a.txt", "é è\n".encode("latin-1"), "encoding="),
        ("a.txt.gz", gzip.compress(EDGES.encode())[:-9], "truncated"),
        ("a.bin", EDGES, "format="),
        ("a.gr", DIMACS[:-8], "announces 4 edges, but 3 follow"),
        ("a.gr", DIMACS.replace("3 4 1", "3 5 1"), r"edge \[3, 5\]"),
        ("a.gr", DIMACS.replace("7", "x"), "line 5: field 4"),
        ("a.gr", "p tw 2000000000 1\n1 2\n", "2000000000 nodes"),
        ("a.gr", "1 2\n", "line 1 is"),
        ("a.off", OFF[:-8], "5 vertices and 2 faces, but 6 rows"),
        ("a.off", OFF.replace("6 0 0", "6 nan 0"), 'line 7: "nan"'),
        ("a.off", OFF.replace("3 1 4 2", "3 1 4"), "line 9: a face"),
        ("a.swc", SWC.replace("1 2\n", "1 5\n"), "node 7 has the parent 5"),
        ("a.swc", SWC.replace("7 4", "2 4"), "id 2 is used"),
        ("a.swc", SWC + "8 1 0 0", "line 5 has 4 fields"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(read, name, content, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(name, content)


def test_missing_files_and_unknown_options(read, tmp_path):
    with pytest.raises(FileNotFoundError):
        dmw.read(tmp_path / "absent")
    with pytest.raises(TypeError, match="no option 'columns', only metric"):
        read("a.off", OFF, columns=(0, 1))


TU = {
    "A": "1, 2\n2, 1\n1, 2\n2, 3\n4, 5\n",
    "graph_indicator": "1\n1\n1\n2\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0\n1\n0\n2\n2\n5\n",
    "node_attributes": "".join(f" {i}.5,100.25\n" for i in range(6)),
}


def write_tu(folder, **changes):
    for part, text in (TU | changes).items():
        (folder / f"DS_{part}.txt").write_text(text)
    return folder


def test_a_tu_set_reads_from_a_folder_or_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "DS.zip", "w") as archive:
        for part, text in TU.items():
            archive.writestr(f"DS/DS_{part}.txt", text.replace("\n", "\r\n"))
            archive.writestr(f"__MACOSX/DS/._DS_{part}.txt", "junk")
    for path in tmp_path / "DS.zip", write_tu(tmp_path):
        dataset = dmw.read_tu(path)
        first, second = dataset.spaces
        assert (dataset.name, dataset.targets.tolist()) == ("DS", [-1, 1])
        assert first.distance_matrix()[0].tolist() == [0, 1, 2]
        assert second.distance_matrix()[2].tolist() == [2, 2, 0]
        assert second.labels.tolist() == [2, 2, 5]
        assert second.attributes[0].tolist() == [3.5, 100.25]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 7\n"}, r"edge \[1, 7\]"),
        ({"A": "3, 4\n"}, "joins two different graphs"),
        ({"A": "1, 2\n2, x\n"}, "DS_A.txt: line 2"),
        ({"node_labels": "0\n"}, "DS_node_labels.txt: it has 1 rows"),
        ({"graph_labels": "0\n1\n1\n"}, "calls for 2"),
    ],
)
def test_a_bad_tu_set_is_named_with_the_cause(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        dmw.read_tu(write_tu(tmp_path, **changes))
