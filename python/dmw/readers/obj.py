"""Wavefront OBJ meshes."""

from __future__ import annotations

import numpy as np

from dmw._base.arrays import Floats
from dmw.readers.files import File
from dmw.readers.meshes import vertex_rows
from dmw.readers.text import Lists
from dmw.spaces.shapes import Polygons


def parse_obj(file: File) -> tuple[Floats, Polygons]:
    """trimesh drops indented and cut-off faces, and miscounts relative indices."""
    text = file.text()
    points, faces = (Lists.parse(text, 1, "#", keyword) for keyword in "vf")
    faces.require(faces.sizes >= 3, "a face needs at least three corners")
    # A negative index counts back from the last vertex so far.
    so_far = np.repeat(np.searchsorted(points.lines, faces.lines), faces.sizes)
    numbers = np.where(faces.numbers < 0, faces.numbers + so_far + 1, faces.numbers)
    corners = faces.positions(numbers, faces.sizes, range(1, len(points.sizes) + 1))
    return vertex_rows(points), Polygons(corners, faces.sizes)
