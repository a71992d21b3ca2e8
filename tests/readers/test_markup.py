"""What GraphML, GEXF and GML share: attributes as weights and features."""

import networkx as nx
import pytest
from numpy.testing import assert_array_equal

import dmw
from tests.readers.checks import first_row

pytestmark = pytest.mark.parametrize("format", ["graphml", "gexf", "gml"])


def path_with(format, **attributes):
    """The text of a path of two edges, with a pair of values for each attribute."""
    graph = nx.path_graph(3)
    for name, values in attributes.items():
        given = zip(graph.edges, values, strict=True)
        nx.set_edge_attributes(graph, {edge: v for edge, v in given if v is not None}, name)
    return "\n".join(getattr(nx, f"generate_{format}")(graph))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_as_networkx_writes_it(tmp_path, format, kind):
    graph, path = nx.karate_club_graph(), tmp_path / f"club.{format}"
    nx.set_node_attributes(graph, dict(graph.degree), "friends")
    getattr(nx, f"write_{format}")(kind(graph), path)
    space = dmw.read(path, weight=True, labels="club", attributes=["friends", "friends"])
    assert_array_equal(space.distance_matrix(), nx.floyd_warshall_numpy(graph))
    assert (space.labels[0], space.attributes[0].tolist()) == ("Mr. Hi", [16, 16])


@pytest.mark.parametrize(
    ("attributes", "options", "row"),
    [
        ({"Length": (2, 4), "weight": (1, 8)}, {}, [0, 2, 6]),
        ({"length": (2, 4), "weight": (1, 8)}, {"transform": "inverse"}, [0, 1, 1.125]),
        ({"length": ("2", "4.5")}, {}, [0, 2, 6.5]),
        ({"km": (2, 4), "road": ("A1", "B2")}, {"weight": True}, [0, 2, 6]),
        ({"osmid": (7, 9), "edge_id": (1, 2), "paved": (5, 5), "road": ("1", "B")}, {}, [0, 1, 2]),
    ],
)
def test_which_attribute_is_the_weight(read, format, attributes, options, row):
    assert first_row(read(f"a.{format}", path_with(format, **attributes), **options)) == row


@pytest.mark.parametrize("name", ["weight", "fibres"])
def test_no_number_that_varies_is_ignored(refused, format, name):
    advised = refused(f"a.{format}", path_with(format, **{name: (2, 4)}), f"'{name}' vary")
    assert [space.diameter for space in advised.values()] == [2, 6, 0.75]


def test_weights_that_cannot_be_used_or_chosen(refused, format):
    name = f"a.{format}"
    assert list(refused(name, path_with(format, sign=(1, -1)), "negative")) == ["weight=None"]
    assert list(refused(name, path_with(format, length=(1, None)), "every edge")) == ["weight=None"]
    advised = refused(name, path_with(format, a=(1, 2), b=(3, 4)), "several", weight=True)
    assert [space.diameter for space in advised.values()] == [3, 7]
    refused(name, path_with(format, a=(1, 2)), "no attribute 'km'", weight="km")
    refused(name, path_with(format), "node 0 has no such attribute", labels="colour")
