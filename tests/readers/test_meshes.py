"""What the formats of meshes share."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

import dmw
from tests.readers.checks import first_row
from tests.readers.samples import OBJ, OFF, PLY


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
def test_a_file_that_was_cut_short_is_refused(read, refused, name, options):
    data = trimesh.creation.icosphere(1).export(**options)
    data = data if isinstance(data, bytes) else data.encode()
    assert len(read(name, data, disconnected="raise")) == 42
    for share in 0, 0.1, 0.5, 0.9:
        with pytest.raises(ValueError, match=name):
            read(name, data[: int(len(data) * share)].rpartition(b" ")[0])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.off", OFF),
        ("a.off", OFF.replace("OFF\n", "OFF")),
        ("a.off", OFF[4:]),
        ("a.off", "# a\n" + OFF.replace("\n", " #b\n\n")),
        ("a.off", "C" + OFF.replace("4 0\n", "4 0 9 nan 9\n")),
        ("a.obj", OBJ),
        ("a.obj", "\ufeff" + OBJ.replace(" ", "\t").replace("\n", "\r\n  ")),
        ("a.obj", OBJ.replace("f 2 5 3", "vt 0 1\nusemtl red\nf 2/1 5/1/1 3//1 #tip")),
        ("a.obj", OBJ.replace("v 6 0 0\nf 1 2 3 4", "f -4 -3 -2 -1\nv 6 0 0 nan 0.5 0")),
        ("a.obj", OBJ.replace("f 2 5 3", "v 3 0 0\nv 3 4 -0\nf 6 5 7")),
        ("a.obj", OBJ.replace("f 1 2", "# in C:\\\nf 1 \\\n 2 \\\n")),
        ("a.ply", PLY),
        ("a.ply", PLY.replace("\n", "\r\n").replace("indices", "index")),
        ("a.ply", PLY.replace("element face", "comment by Zoë\nelement face").encode("latin-1")),
    ],
)
def test_polygons_read_alike_in_every_format(read, name, content):
    space = read(name, content)
    assert_allclose(first_row(space), [0, 3, 7, 4, 6])
    assert_allclose(space.measure * 18, [3, 5, 5, 3, 2])


def test_the_name_of_a_solid_may_be_in_any_encoding(read):
    corners = "".join(f"vertex {corner}\n" for corner in ("0 0 0", "3 0 0", "3 4 0"))
    facet = f"facet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\n"
    assert read("a.stl", f"solid pièce\n{facet}endsolid pièce\n".encode("latin-1")).diameter == 5


def test_a_mesh_without_faces_is_a_cloud(read, refused):
    assert read("a.ply", PLY.replace("face 2", "face 0").partition("4 0 1")[0]).diameter == 52**0.5
    (cloud,) = refused("a.obj", OBJ.partition("f ")[0], "no faces").values()
    assert cloud.diameter == 52**0.5


def test_a_line_in_an_obj_file_carries_paths(read):
    space = read("a.obj", OBJ + "l 1 3 5\n")
    assert_allclose(first_row(space), [0, 3, 5, 4, 6])
    assert_allclose(space.measure * 18, [3, 5, 5, 3, 2])


def test_a_vertex_that_is_missing_takes_its_faces_with_it(read, refused):
    content = OFF.replace("6 0 0", "6 nan 0")
    assert list(refused("a.off", content, "missing in 1 of 5 points.*: 4")) == ["missing='drop'"]
    with pytest.warns(UserWarning, match="a.off: left out 1 of 5 points.*: 4"):
        space = read("a.off", content, missing="drop", measure=np.arange(1, 6))
    assert (first_row(space), space.measure.tolist()) == ([0, 3, 7, 4], [0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("normalize", [None, "mean", "diameter"])
def test_an_unused_vertex_changes_nothing(read, normalize):
    plain, stray = read("a.obj", OBJ), read("b.obj", OBJ + "v 90 90 90\n")
    for method in dmw.Profile(normalize=normalize), dmw.Sliced(normalize=normalize):
        assert dmw.distance(plain, stray, method) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.off", OFF[:-8], "5 vertices and 2 faces, but 6 rows"),
        ("a.off", OFF.replace("3 1 4 2", "3 1 4"), "line 9: a face"),
        ("a.off", OFF.replace("6 0 0", "6 inf 0"), "must be finite"),
        ("a.off", "4" + OFF, "three dimensions"),
        ("a.obj", OBJ[:-3], "line 8: a face needs"),
        ("a.obj", OBJ.replace("2 5 3", "0 5 3"), "line 8 refers to 0"),
        ("a.obj", OBJ.replace("v 3 4 0", "v 3,5 4 0"), 'line 4: "3,5"'),
        ("a.obj", OBJ + "surf 0 1 0 1 1 2 3 4\n", "line 9: export free-form"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no area"),
        ("a.obj", "hello", "empty"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, name, content, message):
    refused(name, content, message)
