import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import dmw
from tests.readers.checks import between
from tests.readers.samples import PLY

VERTICES = [(0, 0, 0), (3, 0, 0), (3, 4, 0), (0, 4, 0), (6, 0, 0)]
CODES = {"uchar": "B", "short": "h", "int": "i", "uint32": "I", "float": "f", "double": "d"}
FORMATS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}


def ply(format, *elements):
    """Each element is a name, its properties as the header has them, and its rows."""
    header, body = f"ply\nformat {format} 1.0\n", b""
    for name, properties, rows in elements:
        header += f"element {name} {len(rows)}\n" + "".join(f"property {p}\n" for p in properties)
        for row in rows:
            typed = []
            for entry, value in zip(properties, row, strict=True):
                *types, _ = entry.split()
                if types[0] == "list":
                    typed += [(types[1], len(value)), *((types[2], item) for item in value)]
                else:
                    typed.append((types[0], value))
            if FORMATS[format]:
                body += b"".join(struct.pack(FORMATS[format] + CODES[t], v) for t, v in typed)
            else:
                body += " ".join(str(value) for _, value in typed).encode() + b"\n"
    return f"{header}end_header\n".encode() + body


def vertices(rows=VERTICES):
    return "vertex", ["float x", "float y", "float z"], rows


@given(
    format=st.sampled_from(list(FORMATS)),
    faces=st.lists(st.sampled_from([[0, 1, 2, 3], [1, 4, 2], [0, 4, 2]]), min_size=1, max_size=5),
    index_type=st.sampled_from(["uchar", "short", "uint32"]),
    n_extras=st.integers(0, 2),
)
def test_any_layout_gives_the_same_mesh(tmp_path_factory, format, faces, index_type, n_extras):
    properties = ["uchar flags", "list int float uv", f"list uchar {index_type} vertex_indices"]
    content = ply(
        format,
        ("camera", ["list uchar short path"], [([1],), ([2, 3],)]),
        (
            "vertex",
            ["double z", "uchar red", "short y", "float x"],
            [(z, 9, y, x) for x, y, z in VERTICES],
        ),
        ("face", properties, [(7, [0.5] * n_extras * i, face) for i, face in enumerate(faces)]),
    )
    (path := tmp_path_factory.getbasetemp() / "layout.ply").write_bytes(content)
    space, expected = dmw.read(path), dmw.Space.from_mesh(VERTICES, faces)
    assert_array_equal(space.distance_matrix(), expected.distance_matrix())
    assert_array_equal(space.measure, expected.measure)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "strips", [[[1, 0, 2, 3, -1]], [[1, 0, 2, -1, 0, 2, 3]], [[1, 0, 2], [0, 2, 3, 3, 1, 1]]]
)
def test_triangle_strips(read, format, strips):
    element = "tristrips", ["list int int vertex_indices"], [(strip,) for strip in strips]
    space = read("a.ply", ply(format, vertices(VERTICES[:4]), element))
    assert between(space, 1, 3) == 7
    assert_allclose(space.measure * 6, [2, 1, 2, 1])


def test_text_keeps_the_digits_that_were_written(read):
    content = ply("ascii", vertices([(500000.5, 5600000.01, 0), (500000.5, 5600000.07, 0)]))
    assert read("a.ply", content).diameter == pytest.approx(0.06, abs=1e-8)


@pytest.mark.parametrize("format", FORMATS)
def test_a_point_that_the_scanner_missed(refused, format):
    content = ply(format, vertices([(0, 0, 0), (float("nan"),) * 3, (3, 4, 0)]))
    (space,) = refused("a.ply", content, "missing in 1 of 3").values()
    assert (space.nodes, space.diameter) == ((0, 2), 5)


def test_edges_and_grids_are_not_passed_over(read, refused):
    edge = "edge", ["int vertex1", "int vertex2"], [(2, 3), (3, 4)]
    face = "face", ["list uchar int vertex_indices"], [([0, 1, 2],)]
    assert between(read("a.ply", ply("ascii", vertices(), face, edge)), 0, 3) == 8
    for joints in edge, ("range_grid", face[1], [([0],), ([],)]):
        (cloud,) = refused("a.ply", ply("ascii", vertices(), joints), joints[0]).values()
        assert cloud.diameter == 52**0.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLY[:-8], "truncated"),
        (PLY[:-3], "line 16: it is truncated"),
        (PLY.replace("vertex 5", "vertex 4"), "line 16"),
        (PLY.replace("face 2", "face 1"), "line 16: .*more rows"),
        (PLY.replace("vertex 5", "vertex 5000000000"), "truncated"),
        (
            PLY.replace("ascii", "binary_big_endian").replace("face 2", "face 5000000000"),
            "truncated",
        ),
        (PLY.replace("float x", "real x"), "'property real x'"),
        (PLY.replace("float x", "float u"), "no vertex with the property 'x'"),
        (PLY.replace("3 1 4 2", "3 1 5 2"), "numbered from 0 to 4"),
        (PLY.replace("3 1 4 2", "2 1 4"), "face 1 has fewer"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.ply", content, message)
