import pytest

from tests.readers.checks import first_row


def gexf(first_edge="/>", version="1.2draft"):
    return f"""<gexf xmlns="http://www.gexf.net/{version}"><graph defaultedgetype="undirected">
    <attributes class="node">
      <attribute id="0" title="side" type="integer"><default>7</default></attribute>
      <attribute id="1" title="tags" type="liststring"/>
    </attributes>
    <attributes class="edge"><attribute id="0" title="length" type="float"/></attributes>
    <nodes><node id="a"><attvalues><attvalue for="0" value="3"/></attvalues></node>
    <node id="b"/><node id="c"/></nodes>
    <edges><edge source="a" target="b" {first_edge}<edge source="b" target="c" type="directed"/>
    </edges></graph></gexf>"""


@pytest.mark.parametrize("version", ["1.1draft", "1.2draft", "1.3"])
def test_every_version_with_its_defaults(read, version):
    space = read("a.gexf", gexf(version=version), labels="side")
    assert (space.nodes, first_row(space)) == (("a", "b", "c"), [0, 1, 2])
    assert space.labels.tolist() == [3, 7, 7]


def test_a_weight_that_is_left_out_is_one(read):
    assert first_row(read("a.gexf", gexf('weight="4"/>'), weight=True)) == [0, 4, 5]


def test_a_length_that_changes_over_time_is_refused(refused):
    values = "".join(f'<attvalue for="0" value="{n}" start="{n}"/>' for n in (1, 2))
    content = gexf(f"><attvalues>{values}</attvalues></edge>")
    assert list(refused("a.gexf", content, "'length' is not a finite number")) == ["weight=None"]
