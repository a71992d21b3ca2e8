import pytest

from tests.readers.samples import GML


@pytest.mark.parametrize(
    ("old", "new", "distance"),
    [
        ("edge", "edge [ source 1 target 0 ] edge", 1),
        ("graph [", "graph [\n multigraph 0\n directed 1", 1),
        ("graph [", 'Creator "graph [ 1e5"\ngraph\n[ # a "comment\n Author Someone', 1),
        ('atom "C"', 'score Inf rank NaN low -Inf _hidden 3 note "two\n\nlines" tag a-b', 1),
        ("target 1", "target 1 Length 2e-05", 2e-5),
        ("target 1", 'target 1 distance "2.5"', 2.5),
        ("target 1", "target 1 length 3. graphics [ width 2 ]", 3),
    ],
)
def test_the_habits_of_other_writers(read, old, new, distance):
    space = read("a.gml", GML.replace(old, new))
    assert (space.nodes, space.diameter) == ((0, 1), distance)


def test_labels_keep_their_letters(read, refused):
    assert read("a.gml", GML, labels="atom").labels.tolist() == ["C", "Ö"]
    assert read("a.gml", GML.replace("Ö", "&#214;&amp;"), labels="atom").labels[1] == "Ö&"
    (space,) = refused("a.gml", GML.encode("latin-1"), "decoded", labels="atom").values()
    assert space.labels.tolist() == ["C", "Ö"]


def test_a_bad_file_is_named_with_the_cause(refused):
    refused("a.gml", GML[:-3], "truncated")
    refused("a.gml", GML.replace("id 1", "id 1 2"), "line 3 is not valid GML")
    refused("a.gml", GML.replace("id 1", "id 0"), "same id")
    refused("a.gml", GML.replace("target 1", "target 2"), "ends at 2")
    refused("a.gml", GML * 2, "2 graphs")
    parallel = "edge [ source 1 target 0 Weight 3 ] edge [ Weight 9"
    refused("a.gml", GML.replace("edge [", parallel), "vary")
