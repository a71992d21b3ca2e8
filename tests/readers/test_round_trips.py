"""What other libraries write by default is read back equal, or refused with the right advice."""

import warnings

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import trimesh
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

import dmw
from tests.readers.checks import attempt, follow_advice

SEEDS = range(12)
WORDS = [
    *[
        "a",
        "Zoë",
        "北京",
        "O'Neil",
        "x,y",
        "p;q",
        "r|s",
        "#tag",
        "%off",
        '5"',
        "(",
        "b)",
        "{c}",
        "[1]",
    ],
    *["007", "7", "1.5", "NA", "nan", "None", "source", "x", "id", "a-b", "a&b", "<i>", "=1+1"],
]
PHRASES = ["New York", "Li, Wei", 'the "Boss"', "a\tb", "two\nlines", "# 1", "(0, 1)"]


def names(rng, count, pool):
    """Integers, plain words or awkward ones."""
    style = rng.integers(4)
    if style == 0:
        return rng.permutation(3 * count)[:count].tolist()
    return [f"n{i}" for i in range(count)] if style == 1 else rng.permutation(pool)[:count].tolist()


def random_graph(rng, pool):
    """A connected graph, with weights or without."""
    count = int(rng.integers(3, 14))
    graph = nx.gnm_random_graph(count, count // 2, seed=rng)
    graph.add_edges_from((node, int(rng.integers(node))) for node in range(1, count))
    style = rng.integers(3)
    for *_, data in graph.edges(data=True) if style else ():
        data["weight"] = int(rng.integers(1, 9)) if style == 1 else float(rng.random() + 0.1)
    return nx.relabel_nodes(graph, dict(enumerate(names(rng, count, pool))))


def assert_read_back(path, is_right, **options):
    outcome = attempt(path, options)
    shown = path.read_bytes()[:600].decode(errors="replace")
    if isinstance(outcome, dmw.Space):
        assert is_right(outcome), f"misread:\n{shown}"
    else:
        advised = follow_advice(path, options, outcome)
        assert any(map(is_right, advised.values())), f"{outcome}\n{shown}"


def has_distances(expected, nodes=None, tolerance=1e-6):
    """A test of a space. Without names, it compares the sorted rows in any order."""

    def is_right(space):
        found, listed = space.distance_matrix(), list(map(str, space.nodes))
        if found.shape != expected.shape:
            return False
        if nodes is None:
            return np.allclose(*(np.sort(np.sort(m), axis=0) for m in (found, expected)), tolerance)
        if sorted(listed) != sorted(map(str, nodes)):
            return False
        order = [listed.index(str(node)) for node in nodes]
        return np.allclose(found[np.ix_(order, order)], expected, tolerance)

    return is_right


def assert_graph_read_back(path, graph, keeps_names):
    """Weights that are all the same say nothing, and then hops are right."""
    is_weighted = len({weight for *_, weight in graph.edges(data="weight")}) > 1
    expected = nx.floyd_warshall_numpy(graph, weight="weight" if is_weighted else None)
    assert_read_back(path, has_distances(expected, list(graph) if keeps_names else None))


def to_igraph(graph):
    found = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    found.vs["name"] = list(map(str, graph))
    return found


def edge_frame(graph):
    return nx.to_pandas_edgelist(graph)


def edge_array(graph):
    numbered = nx.convert_node_labels_to_integers(graph)
    return nx.to_pandas_edgelist(numbered).to_numpy()


def without_weights(write):
    def write_bare(graph, path):
        for *_, data in graph.edges(data=True):
            data.clear()
        write(graph, path)

    return write_bare


# Each writer with its file's name, the names that it can write, and whether it keeps them.
GRAPH_WRITERS = [
    ("a.edgelist", nx.write_edgelist, WORDS, True),
    ("a.txt", nx.write_edgelist, WORDS, True),
    ("weighted.txt", nx.write_weighted_edgelist, WORDS, True),
    ("a.graphml", nx.write_graphml, WORDS + PHRASES, True),
    ("a.gexf", nx.write_gexf, WORDS + PHRASES, True),
    ("a.gml", nx.write_gml, WORDS + PHRASES, False),
    ("a.net", nx.write_pajek, WORDS + PHRASES, False),
    ("igraph.graphml", lambda g, p: to_igraph(g).write(str(p)), WORDS + PHRASES, False),
    ("igraph.gml", lambda g, p: to_igraph(g).write(str(p)), WORDS + PHRASES, False),
    ("igraph.net", lambda g, p: to_igraph(g).write(str(p)), WORDS + PHRASES, False),
    ("igraph.ncol", lambda g, p: to_igraph(g).write(str(p)), [*filter(str.isascii, WORDS)], True),
    ("igraph.edges", without_weights(lambda g, p: to_igraph(g).write(str(p))), WORDS, False),
    (
        "igraph.txt",
        without_weights(lambda g, p: to_igraph(g).write_adjacency(str(p))),
        WORDS,
        False,
    ),
    ("edges.csv", lambda g, p: edge_frame(g).to_csv(p), WORDS + PHRASES, True),
    (
        "edges.tsv",
        lambda g, p: edge_frame(g).to_csv(p, sep="\t", index=False),
        WORDS + PHRASES,
        True,
    ),
    ("adjacency.csv", lambda g, p: nx.to_pandas_adjacency(g).to_csv(p), WORDS + PHRASES, True),
    ("edges.txt", lambda g, p: np.savetxt(p, edge_array(g)), WORDS, False),
    ("edges.npy", lambda g, p: np.save(p, edge_array(g)), WORDS, False),
    ("adjacency.txt", lambda g, p: np.savetxt(p, nx.to_numpy_array(g)), WORDS, False),
    ("adjacency.npy", lambda g, p: np.save(p, nx.to_numpy_array(g)), WORDS, False),
    ("a.mtx", lambda g, p: scipy.io.mmwrite(p, nx.to_scipy_sparse_array(g)), WORDS, False),
    ("a.npz", lambda g, p: sparse.save_npz(p, nx.to_scipy_sparse_array(g)), WORDS, False),
]


@pytest.mark.parametrize("writer", GRAPH_WRITERS, ids=lambda writer: writer[0])
def test_graphs(tmp_path, writer):
    name, write, pool, keeps_names = writer
    for seed in SEEDS:
        graph = random_graph(np.random.default_rng(seed), pool)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # igraph warns of the attributes that it leaves out.
            write(graph, tmp_path / name)
        assert_graph_read_back(tmp_path / name, graph, keeps_names)


TABLE_WRITERS = {
    "numpy.txt": lambda path, values, labels: np.savetxt(path, values),
    "numpy.npy": lambda path, values, labels: np.save(path, values),
    "scipy.mtx": lambda path, values, labels: scipy.io.mmwrite(path, values),
    "bare.csv": lambda path, values, labels: pd.DataFrame(values).to_csv(path),
    "no_index.csv": lambda path, values, labels: pd.DataFrame(values).to_csv(path, index=False),
    "named.csv": lambda path, values, labels: pd.DataFrame(values, **labels).to_csv(path),
}


@pytest.mark.parametrize("name", TABLE_WRITERS)
@pytest.mark.parametrize("kind", ["distances", "correlations", "strengths", "points"])
def test_tables(tmp_path, name, kind):
    for seed in SEEDS[:6]:
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(rng.integers(4, 12), rng.integers(2, 6)))
        expected, nodes = squareform(pdist(points)), names(rng, len(points), WORDS + PHRASES)
        values, labels, options = expected, {"index": nodes, "columns": nodes}, {"kind": kind}
        if kind == "correlations":
            values, options = np.corrcoef(np.c_[points, points**2]), {"transform": "correlation"}
            expected = np.sqrt(2 * squareform(pdist(np.c_[points, points**2], "correlation")))
        elif kind == "strengths":
            values, options = np.ceil(9 * rng.random(expected.shape)), {"transform": "inverse"}
            expected = shortest_path(1 / values, directed=False)
        elif kind == "points":
            values, labels = points, {"index": nodes, "columns": list("abcde")[: points.shape[1]]}
        TABLE_WRITERS[name](tmp_path / name, values, labels)
        keeps_names = name == "named.csv" and kind != "points"
        is_right = has_distances(expected, nodes if keeps_names else None)
        assert_read_back(tmp_path / name, is_right, **options)
        if kind != "strengths":
            assert_read_back(tmp_path / name, is_right)


@pytest.mark.parametrize("suffix", ["off", "obj", "ply", "stl"])
def test_meshes(tmp_path, suffix):
    for seed in SEEDS[:4]:
        rng = np.random.default_rng(seed)
        mesh = trimesh.convex.convex_hull(rng.normal(size=(30, 3)) * 10.0 ** rng.integers(3))
        mesh.visual.vertex_colors = rng.integers(255, size=(len(mesh.vertices), 4))
        mesh.export(path := tmp_path / f"a.{suffix}")
        lengths = sparse.coo_array(
            (mesh.edges_unique_length, mesh.edges_unique.T), [len(mesh.vertices)] * 2
        )
        space = dmw.read(path)
        assert has_distances(shortest_path(lengths, directed=False), tolerance=1e-5)(space)
        areas = np.bincount(mesh.faces.ravel(), mesh.area_faces.repeat(3))
        assert np.allclose(np.sort(space.measure), np.sort(areas / areas.sum()), 1e-4)


@pytest.mark.parametrize("suffix", ["ply", "xyz"])
def test_clouds(tmp_path, rng, suffix):
    points = rng.normal(size=(20, 3))
    trimesh.PointCloud(points, rng.integers(255, size=(20, 4))).export(tmp_path / f"a.{suffix}")
    assert_read_back(tmp_path / f"a.{suffix}", has_distances(squareform(pdist(points)), None, 1e-5))
