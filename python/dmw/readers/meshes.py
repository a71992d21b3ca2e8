"""Meshes: OFF and OBJ, which the core parses, and PLY and STL, which trimesh does."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw._base.arrays import Floats
from dmw.readers.files import File, parsing_as
from dmw.readers.text import Lists, lines
from dmw.spaces import shapes
from dmw.spaces.shapes import Polygons
from dmw.spaces.space import Disconnected, Space

_OFF_KEYWORD = re.compile(r"\s*(ST)?C?N?OFF", re.IGNORECASE)


def read_mesh(
    format: str,
    file: File,
    *,
    metric: Literal["geodesic", "euclidean"] | None = None,
    measure: Any = "area",
    disconnected: Disconnected = "far",
    weld: bool = True,
) -> Space:
    """``weld`` merges vertices at one place. A file that declares no faces is a point cloud."""
    checks.choice("metric", metric, None, "geodesic", "euclidean")
    vertices, faces = _PARSERS[format](file)
    vertices = shapes.coordinates("vertices", vertices)
    if not len(faces.sizes):
        # An OBJ file has no counts, so one without faces may have been cut short.
        if metric == "geodesic" or (format == "obj" and metric is None):
            raise ValueError("it has no faces; pass metric='euclidean' to read it as a point cloud")
        is_default = isinstance(measure, str) and measure == "area"
        return Space.from_points(vertices, measure=None if is_default else measure)
    if weld:
        vertices, faces = _welded(vertices, Polygons.of(faces, len(vertices)))
    return Space.from_mesh(
        vertices, faces, metric=metric or "geodesic", measure=measure, disconnected=disconnected
    )


def _welded(vertices: Floats, faces: Polygons) -> tuple[Floats, Polygons]:
    """Keep the first vertex at each place, in the file's order."""
    order = np.lexsort(vertices.T)
    is_first = np.r_[True, (vertices[order[1:]] != vertices[order[:-1]]).any(axis=1)]
    first = np.empty_like(order)
    first[order] = order[is_first][np.cumsum(is_first) - 1]
    is_kept = first == np.arange(len(first))
    return vertices[is_kept], faces._replace(corners=(np.cumsum(is_kept) - 1)[first][faces.corners])


def _points(rows: Lists) -> Floats:
    """Colours, normals and weights may follow the three coordinates."""
    rows.require(rows.sizes >= 3, "a vertex needs three coordinates")
    return rows.runs(0, np.full(len(rows.sizes), 3)).reshape(-1, 3)


def _parse_off(file: File) -> tuple[Floats, Polygons]:
    """The counts may share the keyword's line, as in ModelNet, and the keyword may be missing."""
    text = file.text()
    for line in islice(lines(text, "#"), 2):
        if counts := _OFF_KEYWORD.sub("", line.text).partition("#")[0].split():
            break
    else:
        raise ValueError("it has no counts of vertices and faces")
    if len(counts) not in (2, 3) or not "".join(counts).isdecimal():
        raise ValueError(
            f"line {line.number} is {line.text[:40]!r}, not the counts of vertices and faces"
        )
    n_vertices, n_faces = int(counts[0]), int(counts[1])
    rows = Lists.parse(text[line.offset + len(line.text) :], line.number, "#")
    rows = rows.select(rows.sizes > 0)
    if len(rows.sizes) != n_vertices + n_faces:
        raise ValueError(
            f"line {line.number} announces {n_vertices} vertices and {n_faces} faces, "
            f"but {len(rows.sizes)} rows follow"
        )
    faces = rows.select(slice(n_vertices, None))
    claims = faces.numbers[faces.starts]
    is_whole = (claims >= 1) & (claims < faces.sizes) & (claims % 1 == 0)
    faces.require(is_whole, "a face gives its number of corners, and then that many")
    sizes = claims.astype(np.int64)
    corners = faces.positions(faces.runs(1, sizes), sizes, range(n_vertices))
    return _points(rows.select(slice(n_vertices))), Polygons(corners, sizes)


def _parse_obj(file: File) -> tuple[Floats, Polygons]:
    """trimesh drops indented and cut-off faces, and miscounts relative indices."""
    text = file.text()
    points, faces = (Lists.parse(text, 1, "#", keyword) for keyword in "vf")
    faces.require(faces.sizes >= 3, "a face needs at least three corners")
    # A negative index counts back from the last vertex so far.
    so_far = np.repeat(np.searchsorted(points.lines, faces.lines), faces.sizes)
    numbers = np.where(faces.numbers < 0, faces.numbers + so_far + 1, faces.numbers)
    corners = faces.positions(numbers, faces.sizes, range(1, len(points.sizes) + 1))
    return _points(points), Polygons(corners, faces.sizes)


def _parse_ply(file: File) -> tuple[Floats, Polygons]:
    ply, data = checks.extra("trimesh.exchange.ply", "mesh", "PLY needs trimesh"), file.data()
    # trimesh takes every binary face to be as long as the first.
    with parsing_as("PLY, or has faces of mixed sizes" if b"binary" in data[:40] else "PLY"):
        mesh = ply.load_ply(io.BytesIO(data), fix_texture=False, skip_materials=True)
        # The raw elements still have their polygons, and the counts that the header announced.
        elements, faces = mesh["metadata"]["_ply_raw"], []
        if n_faces := elements.get("face", {"length": 0})["length"]:
            table = elements["face"]["data"]
            names = table if isinstance(table, dict) else table.dtype.names
            faces = table["vertex_index" if "vertex_index" in names else "vertex_indices"]
            if faces.dtype.names:
                if (faces["f0"] != faces["f0"][0]).any():
                    raise ValueError("its faces differ in size")
                faces = faces["f1"]
            faces = faces.tolist() if faces.dtype == object else faces.reshape(n_faces, -1)
        vertices = np.asarray(mesh["vertices"], np.float64)
        if (len(vertices), len(faces)) != (elements["vertex"]["length"], n_faces):
            raise ValueError("it has fewer vertices or faces than its header announces")
        polygons = Polygons.of(faces if n_faces else np.zeros((0, 3)), len(vertices))
        if polygons.sizes.min(initial=3) < 3:
            raise ValueError(f"face {polygons.sizes.argmin()} has fewer than three corners")
    return vertices, polygons


def _parse_stl(file: File) -> tuple[Floats, Polygons]:
    stl, data = checks.extra("trimesh.exchange.stl", "mesh", "STL needs trimesh"), file.data()
    size = 84 + 50 * int.from_bytes(data[80:84], "little")
    if 0 <= len(data) - size < 50:  # It is binary, and some writers pad it.
        data = data[:size]
    elif not re.search(rb"(?i)endsolid[^\r\n]*\s*\Z", data[-1000:]):
        raise ValueError("it is truncated, or not STL: it has neither the size nor the last line")
    with parsing_as("STL"):
        loaded = stl.load_stl(io.BytesIO(data))
        solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
        vertices: NDArray[Any] = np.concatenate([solid["vertices"] for solid in solids])
    return vertices, Polygons.of(np.arange(len(vertices)).reshape(-1, 3), len(vertices))


_PARSERS: dict[str, Callable[[File], tuple[Floats, Polygons]]] = {
    "off": _parse_off,
    "obj": _parse_obj,
    "ply": _parse_ply,
    "stl": _parse_stl,
}
