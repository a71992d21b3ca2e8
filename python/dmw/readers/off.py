"""OFF meshes."""

from __future__ import annotations

import re

import numpy as np

from dmw.readers.files import File
from dmw.readers.meshes import Mesh, vertex_rows
from dmw.readers.text import Dialect, Lists, first_rows, is_count, is_whole
from dmw.spaces.shapes import Polygons

_KEYWORD = re.compile(r"^(ST)?C?N?OFF", re.IGNORECASE)


def parse_off(file: File) -> Mesh:
    """The counts may share the keyword's line, as in ModelNet, and the keyword may be missing."""
    text = file.text()
    for line, fields, _ in first_rows(text, Dialect(comments="#", has_remarks=True), 2):
        if counts := _KEYWORD.sub("", " ".join(fields)).split():
            return _parse_rows(text, line, counts)
    raise ValueError("it has no counts of vertices and faces")


def _parse_rows(text: str, line: int, counts: list[str]) -> Mesh:
    if len(counts) not in (2, 3) or not all(map(is_count, counts)):
        raise ValueError(
            f"line {line} has {' '.join(counts)[:40]!r}, not the counts of vertices and faces; "
            "only OFF as text in three dimensions can be read"
        )
    n_vertices, n_faces = int(counts[0]), int(counts[1])
    rows = Lists.parse(text, line + 1, "#")
    rows = rows.select(rows.sizes > 0)
    if len(rows.sizes) != n_vertices + n_faces:
        raise ValueError(
            f"line {line} announces {n_vertices} vertices and {n_faces} faces, "
            f"but {len(rows.sizes)} rows follow"
        )
    faces = rows.select(slice(n_vertices, None))
    claims = faces.numbers[faces.starts]
    is_complete = (claims >= 1) & (claims < faces.sizes) & is_whole(claims)
    faces.require(is_complete, "a face gives its number of corners, and then that many")
    sizes = claims.astype(np.int64)
    corners = faces.positions(faces.runs(1, sizes), sizes, range(n_vertices))
    return Mesh(vertex_rows(rows.select(slice(n_vertices))), Polygons(corners, sizes))
