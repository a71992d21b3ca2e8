"""Sketches that mean different things refuse to be compared, and spelling does not count."""

from pathlib import Path

import networkx as nx
import pytest

import dmw
from dmw import Fused, Sketches, Space
from tests.examples import neuron_files

ROADS = "source,target,length,minutes\na,b,1,9\nb,c,2,4\nd,e,4,1\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roads.csv").write_text(ROADS)
    Path("plain.txt").write_text("1 2\n2 3\n3 1\n3 4\n")
    neuron_files(Path(), 1)


def mixes(path, first, second):
    x, y = (dmw.sketch([path], read_options=options) for options in (first, second))
    x.save("saved.dmw")
    return [
        lambda: dmw.cdist(x, y),
        lambda: dmw.nearest(y, dmw.load("saved.dmw"), 1),
        lambda: Sketches.concatenate([x, y]),
        lambda: dmw.two_sample_test(x[[0, 0]], y[[0, 0]]),
    ]


@pytest.mark.parametrize(
    ("path", "first", "second"),
    [
        ("roads.csv", {"weight": None}, {"weight": "length"}),
        ("roads.csv", {"weight": None}, {}),
        ("roads.csv", {"weight": "minutes"}, {"weight": "length"}),
        ("roads.csv", {"weight": 2}, {"weight": 2, "transform": "inverse"}),
        ("roads.csv", {}, {"disconnected": "far"}),
        ("roads.csv", {}, {"disconnected": "largest"}),
        ("roads.csv", {"disconnected": 8}, {"disconnected": 9}),
        ("plain.txt", {}, {"measure": "degree"}),
        ("0.swc", {}, {"metric": "geodesic"}),
        ("0.swc", {}, {"measure": None}),
    ],
)
def test_another_meaning_is_refused(path, first, second):
    for mix in mixes(path, first, second):
        with pytest.raises(ValueError, match="was read with|disconnected graphs differently"):
            mix()


@pytest.mark.parametrize(
    ("path", "first", "second"),
    [
        ("roads.csv", {}, {"separator": ",", "header": True, "encoding": "ascii", "kind": "edges"}),
        ("roads.csv", {"weight": 2, "columns": (0, 1)}, {"weight": "Length"}),
        ("roads.csv", {}, {"weight": "length", "disconnected": "apart"}),
        ("plain.txt", {}, {"weight": None, "measure": None, "disconnected": "largest"}),
        ("0.swc", {}, {"metric": "euclidean", "measure": "length"}),
    ],
)
def test_another_spelling_is_not(path, first, second):
    distances, *_ = (mix() for mix in mixes(path, first, second))
    assert distances == 0


@pytest.mark.parametrize(
    "call", [dmw.sketch, dmw.pdist, lambda paths: dmw.k_sample_test(paths * 2, "abab")]
)
def test_hops_and_lengths_do_not_mix_by_default(call):
    with pytest.raises(
        ValueError, match="plain.txt was read as hops, but roads.csv as lengths.*weight=None"
    ):
        call(["plain.txt", "roads.csv"])


@pytest.mark.parametrize("rule", ["far", "largest", 9])
def test_graphs_and_files_are_built_like_the_sketches(rule):
    graph = nx.Graph([("a", "b"), ("b", "c"), ("d", "e")])
    Path("same.txt").write_text("a b\nb c\nd e\n")
    library = dmw.sketch([Space.from_graph(graph, disconnected=rule)])
    assert not dmw.cdist([graph, "same.txt"], library).any()
    assert dmw.cdist([Space.from_graph(nx.path_graph(9))], library) > 0
    with pytest.raises(ValueError, match=f"disconnected={rule!r}"):
        dmw.cdist([graph, Space.from_graph(graph)], library)


def test_skipping_leaves_out_the_spaces_with_unusual_features():
    plain, labelled = nx.path_graph(3), Space.from_points([0, 1], labels=["a", "b"])
    with pytest.warns(UserWarning, match="skipped 1 of 3.*no labels"):
        sketches = dmw.sketch([plain, labelled, labelled], Fused(), on_error="skip")
    assert (sketches.names, list(sketches.skipped)) == ((1, 2), [0])
