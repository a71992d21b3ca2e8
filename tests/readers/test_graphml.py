import pytest

from tests.readers.checks import between
from tests.readers.samples import graphml

PAIR = '<node id="a"/><node id="b"/><edge source="a" target="b"/>'
NOTED = PAIR.replace('"a"/>', '"a"><data key="k">0x1p+0, 1</data></node>', 1)
LENGTH = '<key id="w" {} attr.name="length" attr.type="double"><default>5</default></key>'


@pytest.mark.parametrize(
    ("body", "keys", "distance"),
    [
        (PAIR, LENGTH.format('for="edge"'), 5),
        (PAIR, LENGTH.format('for="all"'), 5),
        (PAIR, LENGTH.format(""), 5),
        (PAIR, LENGTH.format('for="node"'), 1),
        (PAIR[:-2] + '><data key="w">2</data></edge>', LENGTH.format(""), 2),
        (NOTED, "", 1),
        (NOTED, '<key id="k" for="node" attr.name="pos" attr.type="vector_float"/>', 1),
        (NOTED, '<key id="k" for="node" attr.name="size" attr.type="int"/>', 1),
        (PAIR.replace("<edge", '<edge directed="true"'), "", 1),
    ],
)
def test_defaults_apply_and_what_is_not_used_does_no_harm(read, body, keys, distance):
    space = read("a.graphml", graphml(body, keys))
    assert (space.nodes, space.diameter) == (("a", "b"), distance)


def test_a_nested_graph_is_part_of_the_whole(read):
    inner = f'<graph>{PAIR}<node id="c"/><edge source="b" target="c"/></graph>'
    body = f'<node id="group">{inner}</node><node id="d"/><edge source="c" target="d"/>'
    space = read("a.graphml", graphml(body))
    assert (len(space), between(space, "a", "d")) == (5, 3)


def test_a_declared_encoding_no_namespace_and_yeds_labels(read):
    drawing = '<y:ShapeNode xmlns:y="y"><y:Geometry x="1" y="2"/><y:NodeLabel>é</y:NodeLabel>'
    content = (
        '<?xml version="1.0" encoding="latin1"?><graphml><graph><node id="a"><data key="d">'
        f"{drawing}</y:ShapeNode></data></node></graph></graphml>"
    )
    space = read("a.graphml", content.encode("latin-1"), labels="label", attributes=["x", "y"])
    assert (space.labels.tolist(), space.attributes.tolist()) == (["é"], [[1, 2]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<graphml>\n<graph>", "not valid GraphML.*line 2"),
        ("<graphml><graph/><graph/></graphml>", "several graphs"),
        ("<html><graph/></html>", "no graph in GraphML"),
        (graphml(PAIR + "<hyperedge/>"), "hyperedge"),
        (graphml('<edge source="a"/>'), "lacks 'target'"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.graphml", content, message)
