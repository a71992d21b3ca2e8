import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.readers.checks import first_row
from tests.readers.samples import POINTS


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (POINTS, {"kind": "points"}),
        (POINTS, {"metric": "euclidean"}),
        ("x,y\n" + POINTS, {}),
        ("# x y\n" + POINTS, {}),
        ("Cells of 2024\n\nX;Y\n" + POINTS.replace(",", ";").replace(".", ","), {}),
        ("a,b\n" + POINTS, {"kind": "points"}),
        (",0,1\n0,0.5,0\n1,3.5,4\n2,0.5,12\n", {"kind": "points"}),
        ("name,1990,2020\np,0.5,0\nq,3.5,4\nr,0.5,12\n", {"kind": "points"}),
        ("\t0\t1\n0\t0.5\t0\n1\t3.5\t4\n2\t0.5\t12\n", {"kind": "points"}),
        ("0,1\n" + POINTS, {"kind": "points", "header": True}),
        ('"a" "b"\n"2" 0.5 0\n"5" 3.5 4\n"8" 0.5 12\n', {"columns": ["a", "b"], "kind": "points"}),
        (",0,1\n0,0.5,0\n1,3.5,4\n2,0.5,12\n", {"kind": "points", "columns": [1, 2]}),
        ("id\tnote\tx\ty\n1\t\t0.5\t0\n2\t\t3.5\t4\n3\t\t0.5\t12\n", {}),
        ("name,x,y\n,mm,mm\np,0.5,0\nq,3.5,4\nr,0.5,12\n", {}),
        ("p 0.5 0\nq 3.5 4\nr 0.5 12\n", {"kind": "points"}),
        ("cell,y,size,x\n7,0,9,0.5\n8,4,1,3.5\n9,12,5,0.5\n", {}),
        ("9,0.5,0\n1,3.5,4\n5,0.5,12\n", {"kind": "points", "columns": [2, 1]}),
        ("x (um),y (um),z (um),radius\n0,0,0,50\n3,4,0,1\n0,0,12,1\n", {"kind": "points"}),
        ("Position X [mm],Position Y [mm],t\n0,0,50\n3,4,1\n0,12,1\n", {}),
        ("x_px,y_px,note\n0,0,\n3,4,\n0,12,\n", {}),
    ],
)
def test_points_read_however_they_were_saved(read, content, options):
    assert_allclose(first_row(read("a.csv", content, **options)), [0, 5, 12])


def test_columns_of_labels_masses_and_degrees(read):
    content = "lon,kind,lat,size\n0,town,0,1\n90,city,0,3\n"
    space = read("a.csv", content, labels="kind", measure="size")
    assert (space.labels.tolist(), space.measure.tolist()) == (["town", "city"], [0.25, 0.75])
    assert space.diameter == pytest.approx(np.pi / 2)
    space = read("a.csv", content.replace("town", "7"), labels="kind", attributes="size")
    assert (space.labels.tolist(), space.attributes.tolist()) == ([7, "city"], [[1], [3]])
    assert read("a.csv", content, labels=["a", "b"]).labels.tolist() == ["a", "b"]
    space = read("a.csv", "lon,lat\n0,0\n90,90\n", columns=["lon", "lat"])
    assert space.diameter == pytest.approx(np.pi / 2)


@pytest.mark.parametrize("separator", ",\t")
def test_points_with_missing_values_are_dropped_on_request(read, refused, separator):
    content = "x,y,m,k\n0,0,1,a\n,1,1,b\n1,NA,1,c\n1,1,nan,d\n3,4,3,e\n".replace(",", separator)
    options = {"measure": "m", "labels": "k"}
    refused("a.csv", content, "missing in 3 of 5 points.*: 1, 2, 3", **options)
    with pytest.warns(UserWarning, match="a.csv: left out 3 of 5 points.*: 1, 2, 3"):
        space = read("a.csv", content, missing="drop", **options)
    assert (space.nodes, space.diameter) == ((0, 4), 5)
    assert (space.measure.tolist(), space.labels.tolist()) == ([0.25, 0.75], ["a", "e"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y,depth\n1,2,3\n", "'depth' may or may not"),
        ("cell_id,pc1\n7,2.5\n", "'cell_id' may or may not"),
        ("a,b,label\n1,2,0\n", "'label' may or may not"),
        ("x (um),y (um),z (nm)\n1,2,3\n", "different units"),
        ("x,y\n1,2\n#N/A,1\n", "'#N/A' could start a comment"),
        ("colour,x,y\nred,1,2\n#ff0000,3,1\n", "could start a comment"),
        (",0,1\n0.5,1,2\n", "missing in 1 of 2"),
        ("p,NA,NA\nq,1,2\n", "missing in 1 of 2"),
        ("name,x,y\na,1,2\nb,1,3\nTotal,2,5\n", "summary"),
        ("0,1\n" + POINTS, "line 1 .*header=True"),
        ("".join(f"{i},0.5\n" for i in range(9)), "counts the rows"),
        ("x,y\n1,2\n3,oops\n4,5\n", 'line 3: field 2 is "oops"'),
        ("x,y\n1,2\n3,inf\n", "must be finite"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.csv", content, message, kind="points")
