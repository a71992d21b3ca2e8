"""Wavefront OBJ. trimesh drops indented and cut-off faces, and miscounts relative indices."""

from __future__ import annotations

import re

import numpy as np

from dmw._base.arrays import Indices
from dmw.readers.files import File
from dmw.readers.meshes import Mesh, vertex_rows
from dmw.readers.text import Lists
from dmw.spaces.shapes import Polygons

# A statement that backslashes continue. A comment or a path may end in one, and does not go on.
_CONTINUED = re.compile(r"(?m)^[ \t]*[vfl][ \t](?:[^#\n]*\\\n)+.*")


def parse_obj(file: File) -> Mesh:
    """Beside faces, each segment of a line (``l``) is a polygon with two corners and no area."""
    text = file.text()
    if "\\" in text:
        text = _CONTINUED.sub(_on_one_line, text)
    points, faces, paths, *free_forms = Lists.by_keyword(text, ("v", "f", "l", "curv", "surf"))
    vertices = vertex_rows(points)
    faces.require(faces.sizes >= 3, "a face needs at least three corners")
    polygons = Polygons(_corners(faces, points), faces.sizes)
    if not len(faces.sizes):
        # The format has no counts, so such a file may have been cut short.
        return Mesh(vertices, polygons, "it has no faces")
    for rows in free_forms:
        rows.require(np.zeros(len(rows.sizes), bool), "export free-form shapes as polygons")
    if len(paths.sizes):
        paths.require(paths.sizes >= 2, "a line needs at least two vertices")
        sides = Polygons(_corners(paths, points), paths.sizes).sides()
        segments = np.delete(sides, np.cumsum(paths.sizes) - 1, axis=0)  # A line is not closed.
        sizes = np.r_[polygons.sizes, np.full(len(segments), 2)]
        polygons = Polygons(np.r_[polygons.corners, segments.ravel()], sizes)
    return Mesh(vertices, polygons)


def _on_one_line(statement: re.Match[str]) -> str:
    """Blank lines follow it, so that errors still name the right line."""
    return statement[0].replace("\\\n", " ") + "\n" * statement[0].count("\n")


def _corners(rows: Lists, points: Lists) -> Indices:
    """A negative index counts back from the last vertex so far."""
    numbers = rows.runs(0, rows.sizes)
    if (numbers < 0).any():
        so_far = np.repeat(np.searchsorted(points.lines, rows.lines), rows.sizes)
        numbers = np.where(numbers < 0, numbers + so_far + 1, numbers)
    return rows.positions(numbers, rows.sizes, range(1, len(points.sizes) + 1))
