"""Graph formats, meshes and tables, against the libraries that write them."""

import gzip
import io
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import networkx as nx
import numpy as np
import pytest
import scipy.io
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

import dmw
from dmw import Space
from tests.readers.test_readers import DIMACS, EDGES, OFF, SWC

MTX = "%%MatrixMarket matrix coordinate real general\n% note\n4 4 2\n1 2 0.5\n2 3 0.25\n"
METIS = "% note\n4 2\n2\n1 3\n2\n\n"
OBJ = "# note\nv 0 0 0\nv 3 0 0\nv 3 4 0\nv 0 4 0\nv 6 0 0\nf 1 2 3 4\nf 2 5 3\n"
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
    "property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n3 0 0\n3 4 0\n0 4 0\n6 0 0\n4 0 1 2 3\n3 1 4 2\n"
)
GML = 'graph [\n node [ id 0 atom "C" ]\n node [ id 1 atom "Ö" ]\n edge [ source 0 target 1 ]\n]\n'
POINTS = "0.5,0\n3.5,4\n0.5,12\n"
MATRIX = "0,1.5,2\n1.5,0,3\n2,3,0\n"


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def exported(**options):
    data = trimesh.creation.icosphere(1).export(**options)
    return data if isinstance(data, bytes) else data.encode()


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("field", ["real", "pattern"])
def test_matrix_market_as_scipy_writes_it(read, symmetry, field):
    matrix = sparse.csr_array(nx.to_numpy_array(nx.les_miserables_graph()) / 7)
    scipy.io.mmwrite(buffer := io.BytesIO(), matrix, field=field, symmetry=symmetry)
    space = read("a.MTX.gz", gzip.compress(buffer.getvalue()), weight=field == "real" or "auto")
    assert_allclose(space.distance_matrix(), shortest_path(matrix, unweighted=field == "pattern"))


@pytest.mark.parametrize(
    ("name", "content", "options", "row"),
    [
        ("a.mtx", MTX, {"weight": None}, [0, 1, 2, 3]),
        ("a.mtx", MTX.upper() + "\n% end\n", {"weight": True}, [0, 0.5, 0.75, 1.25]),
        ("a.mtx", MTX, {"transform": "inverse"}, [0, 2, 6, 10]),
        ("a.mtx", MTX.replace("0.25", "0"), {}, [0, 1, 2, 2]),
        ("a.graph", METIS, {}, [0, 1, 2, 3]),
        ("a.graph", METIS.rstrip(), {}, [0, 1, 2, 3]),
        ("a.graph", METIS.replace("\n", " \r\n") + "\n\n", {}, [0, 1, 2, 3]),
        ("a.graph", "3 1\n\n3\n% between\n2\n", {}, [0, 2, 2]),
        ("a.graph", "3 2 011 2\n9 9 2 5\n9 9 1 5 3 2\n9 9 2 2\n", {"weight": True}, [0, 5, 7]),
        ("a.metis", "3 2 1\n2 4\n1 4 3 2\n2 2\n", {"transform": "inverse"}, [0, 0.25, 0.75]),
        ("a.csv", "from,to,calls\nb,c,2\na,b,4\n", {"transform": "inverse"}, [0, 0.25, 0.75]),
        ("a.gml", GML.replace("edge", "edge [ source 1 target 0 ] edge"), {}, [0, 1]),
        ("a.gml", GML.replace("graph [", "graph [\n multigraph 1\n directed 1"), {}, [0, 1]),
        ("a.gml", GML.replace("target 1", 'target 1 km "2.5"'), {"weight": "km"}, [0, 2.5]),
        ("a.gml", GML.replace("target 1", "target 1 Length 2e-05"), {}, [0, 2e-5]),
        ("a.txt", '"from" "to"\n"1" 21 22\n"2" 22 23\n', {}, [0, 1, 2]),
        ("a.csv", ",0,1\n0,21,22\n1,22,23\n", {"kind": "edges"}, [0, 1, 2]),
        ("a.csv", "0,1\n1,2\n", {}, [0, 1, 2]),
        ("a.csv", "0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", {"transform": "inverse"}, [0, 1, 2, 3]),
        ("a.xyz", "0 0 0 255 0 0\n0 3 4 0 9 0\n", {}, [0, 5]),
        ("a.xyz", "//X Y Z R\n0 0 0 255\n0 3 4 0\n", {}, [0, 5]),
        ("a.csv", "lon,lat\n0,0\n90,90\n", {"columns": ["lon", "lat"]}, [0, np.pi / 2]),
        ("a.npy", npy([[5, 7], [7, 9]]), {"kind": "edges"}, [0, 1, 2]),
        ("a.npy", npy([[5, 7, 0.5], [7, 9, 2]]), {"kind": "edges", "weight": True}, [0, 0.5, 2.5]),
        ("a.npy", npy(np.array([[0, 0], [3, 4]], ">i2", order="F")), {"kind": "points"}, [0, 5]),
        ("a.npy", npy([1.0, 2, 3]), {"kind": "distances"}, [0, 1, 2]),
        (
            "a.npy",
            npy(np.eye(2) / 2 + 0.5),
            {"kind": "similarities", "transform": "correlation"},
            [0, 1],
        ),
    ],
)
def test_distances_from_the_first_node(read, name, content, options, row):
    assert_allclose(read(name, content, **options).distance_matrix()[0], row)


@pytest.mark.parametrize("format", ["graphml", "gml"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_markup_as_networkx_writes_it(tmp_path, format, kind):
    graph, path = nx.karate_club_graph(), tmp_path / f"club.{format}"
    nx.set_node_attributes(graph, dict(graph.degree), "friends")
    getattr(nx, f"write_{format}")(kind(graph), path)
    space = dmw.read(path, weight=True, labels="club", attributes=["friends", "friends"])
    assert_array_equal(space.distance_matrix(), nx.floyd_warshall_numpy(graph))
    assert (space.labels[0], space.attributes[0].tolist()) == ("Mr. Hi", [16, 16])
    with pytest.raises(ValueError, match="vary.*weight=None.*transform="):
        dmw.read(path)


def test_graphml_defaults_apply(read):
    content = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>
    <graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
    <edge source="a" target="b"/><edge source="b" target="c"><data key="w">5</data></edge>
    </graph></graphml>"""
    assert read("a.graphml", content, weight=True).diameter == 7


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.off", {"file_type": "off"}),
        ("a.obj", {"file_type": "obj", "include_normals": True}),
        ("a.ply", {"file_type": "ply"}),
        ("a.ply", {"file_type": "ply", "encoding": "ascii"}),
        ("a.STL", {"file_type": "stl"}),
        ("a.stl", {"file_type": "stl_ascii"}),
    ],
)
def test_meshes_as_trimesh_writes_them(read, name, options):
    mesh, data = trimesh.creation.icosphere(1), exported(**options)
    space = read(f"{name}.gz", gzip.compress(data), disconnected="raise")
    assert len(space) == len(mesh.vertices)
    assert dmw.distance(space, Space.from_mesh(mesh.vertices, mesh.faces), dmw.Profile()) < 1e-6
    for cut in 0.1, 0.5, 0.9:
        with pytest.raises(ValueError, match=name):
            read(name, data[: int(len(data) * cut)].rpartition(b" ")[0])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.obj", OBJ),
        ("a.obj", "\ufeff" + OBJ.replace(" ", "\t").replace("\n", "\r\n  ")),
        ("a.obj", OBJ.replace("f 2 5 3", "vt 0 1\nusemtl red\nf 2/1 5/1/1 3//1")),
        ("a.obj", OBJ.replace("v 6 0 0\nf 1 2 3 4", "f -4 -3 -2 -1\nv 6 0 0 1 0.5 0")),
        ("a.obj", OBJ.replace("f 2 5 3", "v 3 0 0\nv 3 4 -0\nf 6 5 7")),
        ("a.ply", PLY),
        ("a.ply", PLY.replace("\n", "\r\n").replace("indices", "index")),
    ],
)
def test_polygons_read_alike_in_every_format(read, name, content):
    space = read(name, content)
    assert_allclose(space.distance_matrix()[0], [0, 3, 7, 4, 6])
    assert_allclose(space.measure * 18, [3, 5, 5, 3, 2])


def test_a_mesh_without_faces_is_a_cloud(read):
    assert read("a.ply", PLY.replace("face 2", "face 0").partition("4 0 1")[0]).diameter == 52**0.5
    assert read("a.obj", OBJ.partition("f ")[0], metric="euclidean").diameter == 52**0.5


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (POINTS, {"kind": "points"}),
        (POINTS, {"metric": "euclidean"}),
        ("x,y\n" + POINTS, {}),
        ("Cells of 2024\n\nX;Y\n" + POINTS.replace(",", ";").replace(".", ","), {}),
        ("a,b\n" + POINTS, {"kind": "points"}),
        (",0,1\n0,0.5,0\n1,3.5,4\n2,0.5,12\n", {"kind": "points"}),
        ("\t0\t1\n0\t0.5\t0\n1\t3.5\t4\n2\t0.5\t12\n", {"kind": "points"}),
        ("0,1\n" + POINTS, {"kind": "points", "header": True}),
        ('"a" "b"\n"2" 0.5 0\n"5" 3.5 4\n"8" 0.5 12\n', {"columns": ["a", "b"], "kind": "points"}),
        (",0,1\n0,0.5,0\n1,3.5,4\n2,0.5,12\n", {"kind": "points", "columns": [1, 2]}),
        ("id\tnote\tx\ty\n1\t\t0.5\t0\n2\t\t3.5\t4\n3\t\t0.5\t12\n", {}),
        ("name,x,y\n,mm,mm\np,0.5,0\nq,3.5,4\nr,0.5,12\n", {}),
        ("p 0.5 0\nq 3.5 4\nr 0.5 12\n", {"kind": "points"}),
        ("cell,y,size,x\n7,0,9,0.5\n8,4,1,3.5\n9,12,5,0.5\n", {}),
        ("9,0.5,0\n1,3.5,4\n5,0.5,12\n", {"kind": "points", "columns": [2, 1]}),
    ],
)
def test_points_read_however_they_were_saved(read, content, options):
    assert_allclose(read("a.csv", content, **options).distance_matrix()[0], [0, 5, 12])


def test_columns_of_labels_masses_and_degrees(read):
    content = "lon,kind,lat,size\n0,town,0,1\n90,city,0,3\n"
    space = read("a.csv", content, labels="kind", measure="size")
    assert (space.labels.tolist(), space.measure.tolist()) == (["town", "city"], [0.25, 0.75])
    assert space.diameter == pytest.approx(np.pi / 2)
    space = read("a.csv", content.replace("town", "7"), labels="kind", attributes="size")
    assert (space.labels.tolist(), space.attributes.tolist()) == ([7, "city"], [[1], [3]])
    assert read("a.csv", content, labels=["a", "b"]).labels.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        (MATRIX, [0, 1, 2]),
        ("1.5\n2\n3\n", [0, 1, 2]),
        ("a,b,c\n" + MATRIX, "abc"),
        ("1,2,3\n" + MATRIX, "123"),
        ("a,0,1.5,2\nb,1.5,0,3\nc,2,3,0\n", "abc"),
        ('"a" "b" "c"\n"a" 0 1.5 2\n"b" 1.5 0 3\n"c" 2 3 0\n', "abc"),
        ("Distances\n\ncity;a;b;c\na;0;1,5;2\nb;1,5;0;3\nc;2;3;0\n", "abc"),
        (",0,1,2\n0,0,1.5,2\n1,1.5,0,3\n2,2,3,0\n", "012"),
        ("\t0\t1\t2\n0\t0\t1.5\t2\n1\t1.5\t0\t3\n2\t2\t3\t0\n", "012"),
    ],
)
def test_distances_read_however_they_were_saved(read, content, nodes):
    space = read("a.csv", content, kind="distances")
    assert list(space.nodes) == list(nodes)
    assert_array_equal(squareform(space.distance_matrix()), [1.5, 2, 3])


SCATTERED = "".join(f"{7 * i} {1000 + 3 * i}\n" for i in range(20))


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", POINTS, {}, "could be points, edges, distances .* kind="),
        ("a.csv", MATRIX, {}, "kind="),
        ("a.csv", "row,col\n1,2\n2,3\n", {}, "under the titles row, col.*kind="),
        ("a.csv", "a,b\n0,0\n3,4\n", {"columns": ("a", "b")}, "under the titles"),
        ("a.csv", "10,20\n35,47\n80,3\n55,61\n", {}, "seldom repeat"),
        ("a.csv", "0,1\n7,8\n8,9\n", {}, "line 1 .*header=True"),
        ("a.csv", "source,target\n1,2\n3,NA\n4,NA\n", {}, 'line 3: field 2 is "NA"'),
        ("a.csv", "x,y,depth\n1,2,3\n", {}, "'depth' may or may not"),
        ("a.csv", "cell_id,pc1\n7,2.5\n", {"kind": "points"}, "'cellid' may or may not"),
        ("a.csv", "x,y\n1,2\n#N/A,1\n", {}, "'#N/A' could start a comment"),
        ("a.csv", "colour,x,y\nred,1,2\n#ff0000,3,1\n", {}, "could start a comment"),
        ("a.csv", ",1.5\n2,3\n", {"kind": "points"}, "line 1: field 1"),
        ("a.csv", "name,x,y\na,1,2\nb,1,3\nTotal,2,5\n", {}, "summary"),
        ("a.tsv", "x\ty\tz\n1\t\t3\n4\t5\t6\n7\t8\t9\n", {}, "line 2: field 2"),
        (
            "a.gml",
            GML.replace("edge [", "edge [ source 1 target 0 Weight 3 ] edge [ Weight 9"),
            {},
            "vary",
        ),
        ("a.csv", "0,1\n1,0\n", {}, "symmetric square.*kind="),
        ("a.csv", "0,1,1\n1,0,1\n1,1,0\n", {}, "symmetric square.*kind="),
        ("a.csv", "1,2,3,4\n5,6,7,8\n", {}, "4 columns.*kind=.*columns="),
        ("a.csv", "1,2,3\n5,6,7\n", {}, "vary.*weight=2.*kind='points'"),
        ("a.csv", "-1,2\n5,6\n", {}, "negative.*kind="),
        ("a.txt", SCATTERED, {}, "seldom repeat.*kind="),
        ("a.csv", "0,1\n" + POINTS, {"kind": "points"}, "line 1 .*header=True"),
        ("a.csv", "".join(f"{i},0.5\n" for i in range(9)), {"kind": "points"}, "counts the rows"),
        ("a.csv", "a,b,label\n1,2,0\n", {"kind": "points"}, "'label' may or may not"),
        ("a.csv", "x,y\n1,2\n3,oops\n4,5\n", {}, 'line 3: field 2 is "oops"'),
        ("a.csv", "x,y\n1,2\n3,NaN\n", {}, "line 3"),
        ("a.csv", MATRIX[:-6], {"kind": "distances"}, "square|symmetric|diagonal"),
        ("a.csv", ",a,b\nb,0,1\na,1,0\n", {"kind": "distances"}, "different orders"),
        ("a.csv", MATRIX, {"kind": "similarities"}, "transform is None"),
        ("a.npy", npy(np.eye(3)), {}, r"shape \(3, 3\).*kind="),
        ("a.npy", npy(np.eye(9))[:-9], {"kind": "points"}, "truncated"),
        ("a.npy", npy(np.array([{}])), {"kind": "points"}, "pickle"),
        ("a.npy", npy(np.eye(3)).replace(b"(3, 3), }   ", b"(3, 3000), }"), {}, "announces"),
        ("a.mtx", MTX, {}, "vary"),
        ("a.mtx", MTX.replace("0.5", "0,5"), {"weight": True}, 'line 4: field 3 is "0,5"'),
        ("a.mtx", MTX[:-9], {}, "line 3 announces 2 edges, but 1"),
        ("a.mtx", MTX.replace("4 4", "4 5"), {}, "line 3 .* square"),
        ("a.mtx", MTX.replace("4 4", "4000000000 4000000000"), {}, "announces 4000000000 nodes"),
        ("a.mtx", MTX.replace("coordinate", "array"), {}, "line 1 must start"),
        ("a.graph", "4 2\n2\n1 3\n", {}, "announces 4 nodes, but 2 lines"),
        ("a.graph", "3 2\n2\n\n1 3\n2\n", {}, "even if it is blank"),
        ("a.graph", "3 2\n2\n1 9\n2\n", {}, "line 3 refers to 9"),
        ("a.graph", "3 2 1\n2 1\n1 1 3\n2 1\n", {}, "line 3: .* format 001"),
        ("a.graph", "3 2\n2\n1 3\n", {}, "announces 2 edges, but 1.5"),
        ("a.gml", GML[:-20], {}, "not valid GML.*at \\(\\d"),
        ("a.gml", GML, {"labels": "colour"}, "node 0 has no such attribute"),
        ("a.graphml", "<graphml>\n<graph>", {}, "not valid GraphML.*line 2"),
        ("a.graphml", "<graphml><graph></graph> <graph></graph></graphml>", {}, "several graphs"),
        ("a.obj", OBJ[:-3], {}, "line 8: a face needs"),
        ("a.obj", OBJ.replace("2 5 3", "0 5 3"), {}, "line 8 refers to 0"),
        ("a.obj", OBJ.replace("v 3 4 0", "v 3,5 4 0"), {}, 'line 4: "3,5"'),
        ("a.obj", OBJ.partition("f ")[0], {}, "no faces"),
        ("a.obj", "hello", {}, "empty"),
        ("a.ply", PLY[:-8], {}, "truncated"),
        ("a.ply", PLY.replace("vertex 5", "vertex 5000000000"), {}, "truncated"),
        ("a.stl", b"", {}, "truncated"),
    ],
)
def test_a_bad_or_doubtful_file_is_named_with_the_cause(read, name, content, options, message):
    with pytest.raises(ValueError, match=f"{name}: .*({message})"):
        read(name, content, **options)


SAMPLES = [
    ("a.csv", EDGES, {}),
    ("a.off", OFF, {}),
    ("a.swc", SWC, {}),
    ("a.gr", DIMACS, {}),
    ("a.mtx", MTX, {"weight": True}),
    ("a.graph", METIS, {}),
    ("a.graph", "3 2 011 2\n9 9 2 5\n9 9 1 5 3 2\n9 9 2 2\n", {"weight": True}),
    ("a.obj", OBJ, {}),
    ("a.ply", PLY, {}),
    ("a.gml", GML, {}),
    ("a.csv", "id,x,y\n1,0.5,0\n2,3.5,4\n", {}),
    ("a.csv", POINTS, {"kind": "points"}),
    ("a.csv", ",a,b\na,0,1\nb,1,0\n", {"kind": "distances"}),
    ("a.csv", MATRIX, {"kind": "similarities", "transform": "inverse"}),
]
NOISE = st.sampled_from([*'0123-.,;e/#%" \t\nfv', "", "9" * 30, "1e400", "nan", "²", "٣", "\x0c"])
NOISE |= st.text('019-e.,;"# \t\npé', max_size=4)


@pytest.mark.parametrize(("name", "content", "options"), SAMPLES)
@settings(max_examples=150)
@given(data=st.data())
def test_a_mangled_file_gives_a_space_or_a_value_error(
    tmp_path_factory, name, content, options, data
):
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        content = (
            content[:start] + data.draw(NOISE) + content[start + data.draw(st.integers(0, 9)) :]
        )
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(content, encoding="utf-8")
    try:
        outcome = 0 <= dmw.read(path, **options).diameter < np.inf
    except ValueError as error:
        outcome = str(error).startswith(str(path))
    assert outcome


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("diagonal", [1, 0, np.nan])
def test_correlations_become_chords(rng, dtype, diagonal):
    series = rng.normal(size=(9, 40))
    matrix = np.corrcoef(series, dtype=dtype)
    np.fill_diagonal(matrix, diagonal)
    expected = squareform(np.sqrt(2 * pdist(series, "correlation")))
    for given_as in matrix, np.triu(matrix):
        space = Space.from_similarities(given_as, transform="correlation")
        assert_allclose(space.distance_matrix(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("transform", "length"), [("inverse", np.reciprocal), ("neglog", lambda w: -np.log(w))]
)
def test_strengths_become_lengths(transform, length):
    strengths = nx.to_numpy_array(nx.karate_club_graph()) / 8
    lengths = sparse.csr_array(strengths)
    lengths.data = length(lengths.data)
    forms = np.asarray, np.tril, sparse.coo_array, nx.from_numpy_array
    for form in forms:
        space = Space.from_similarities(form(strengths + np.eye(34) * 9), transform=transform)
        assert_allclose(space.distance_matrix(), shortest_path(lengths))


@pytest.mark.parametrize(
    ("matrix", "transform", "message"),
    [
        ([[0.5, 0.1], [0.1, 0.5]], "correlation", r"matrix\[0, 0\] is 0.5"),
        ([[1, 2], [2, 1]], "correlation", r"matrix\[0, 1\] is 2"),
        ([[1, np.nan], [np.nan, 1]], "correlation", "nan"),
        ([[0, 1], [2, 0]], "inverse", "symmetric"),
        ([[0, -1], [-1, 0]], "inverse", "between 0 and 1 is -1"),
        ([[0, 2], [2, 0]], "neglog", "from 0 to 1"),
        ([[0, 1, 1]], "inverse", "square"),
        ([[0]], "log", "transform is 'log'"),
    ],
)
def test_bad_similarities_are_named(matrix, transform, message):
    with pytest.raises(ValueError, match=message):
        Space.from_similarities(matrix, transform=transform)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on loopback with one data set and one error page, and the paths asked of it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (root := tmp_path / "site").mkdir()
    (root / "PAGE.zip").write_text("<html>moved</html>")
    with zipfile.ZipFile(root / "TOY.zip", "w") as archive:
        for part, text in (
            ("A", "1, 2\n"),
            ("graph_indicator", "1\n1\n2\n"),
            ("graph_labels", "5\n6\n"),
        ):
            archive.writestr(f"TOY/TOY_{part}.txt", text)
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_fetch_tu_downloads_once_and_caches_nothing_bad(site, tmp_path, monkeypatch):
    url, asked = site
    monkeypatch.setenv("DMW_CACHE", str(tmp_path / "cache"))
    for _ in range(2):
        dataset = dmw.fetch_tu("TOY", url=url)
        assert (list(map(len, dataset.spaces)), dataset.targets.tolist()) == ([2, 1], [5, 6])
    assert asked == ["/TOY.zip"]
    for name, cause in ("PAGE", "zip file"), ("GONE", "404"):
        with pytest.raises(OSError, match=f"cannot fetch {name}.*{cause}"):
            dmw.fetch_tu(name, url=url)
    with pytest.raises(ValueError, match="name is"):
        dmw.fetch_tu("../TOY", url=url)
    assert [file.name for file in (tmp_path / "cache").iterdir()] == ["TOY.zip"]
