"""Meshes in the Object File Format."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dmw.readers._table import Dialect, lines, parse
from dmw.space import Disconnected, Space

# Colours, normals and texture coordinates may follow a vertex or a face.
_DIALECT = Dialect(comments="#", ragged=True)
_KEYWORD = re.compile(r"\s*(ST)?C?N?OFF", re.IGNORECASE)


def read_off(
    text: str,
    *,
    metric: Literal["geodesic", "euclidean"] = "geodesic",
    measure: Any = "area",
    disconnected: Disconnected = "far",
) -> Space:
    """The counts may share the keyword's line, as in ModelNet, and the keyword may be missing."""
    head = list(islice(lines(text, "#"), 2))
    for line in head:
        counts = _KEYWORD.sub("", line.text).partition("#")[0].split()
        if counts:
            break
    else:
        raise ValueError("it has no counts of vertices and faces")
    if len(counts) not in (2, 3) or not "".join(counts).isdecimal():
        raise ValueError(
            f"line {line.number} is {line.text[:40]!r}, not the counts of vertices and faces"
        )
    n_vertices, n_faces = int(counts[0]), int(counts[1])

    rows = text[line.offset :].split("\n")[1:]
    content = [index for index, row in enumerate(rows) if row.lstrip()[:1] not in "#"]
    if len(content) != n_vertices + n_faces or not n_vertices:
        raise ValueError(
            f"line {line.number} announces {n_vertices} vertices and {n_faces} faces, "
            f"but {len(content)} rows follow"
        )
    split = content[n_vertices - 1] + 1
    vertices = parse("\n".join(rows[:split]), line.number + 1, _DIALECT, "rrr").reals
    faces = _faces(rows, content[n_vertices:], split, line.number + 1)
    return Space.from_mesh(
        vertices, faces, metric=metric, measure=measure, disconnected=disconnected
    )


def _faces(rows: list[str], content: list[int], start: int, first_line: int) -> NDArray[np.int64]:
    """Polygons, padded to one width by repeating their last corner."""
    body = "\n".join(rows[start:])
    sizes = parse(body, first_line + start, _DIALECT, "i").integers[:, 0]
    for bad in np.flatnonzero((sizes < 1) | (sizes > 1000))[:1]:
        raise ValueError(f"line {first_line + content[bad]}: a face has from 1 to 1000 corners")
    faces = np.empty((len(sizes), sizes.max(initial=3)), np.int64)
    for size in np.unique(sizes):
        chosen = sizes == size
        if not chosen.all():  # Blank the other faces, which keeps the line numbers right.
            kept = set(np.array(content)[chosen].tolist())
            body = "\n".join(rows[i] if i in kept else "" for i in range(start, len(rows)))
        corners = parse(body, first_line + start, _DIALECT, "-" + "i" * size).integers
        faces[chosen] = np.pad(corners, ((0, 0), (0, faces.shape[1] - size)), "edge")
    return faces
