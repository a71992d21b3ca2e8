"""OFF meshes."""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from dmw._base.arrays import Floats
from dmw.readers.files import File
from dmw.readers.meshes import vertex_rows
from dmw.readers.text import Lists, lines
from dmw.spaces.shapes import Polygons

_OFF_KEYWORD = re.compile(r"\s*(ST)?C?N?OFF", re.IGNORECASE)


def parse_off(file: File) -> tuple[Floats, Polygons]:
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
    return vertex_rows(rows.select(slice(n_vertices))), Polygons(corners, sizes)
