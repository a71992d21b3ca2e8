"""From the vertices and faces in a file to a space."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from dmw._base import checks
from dmw._base.arrays import Floats
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File
from dmw.readers.text import Lists
from dmw.spaces import shapes
from dmw.spaces.metric import Disconnected
from dmw.spaces.shapes import Polygons
from dmw.spaces.space import Space


def read_mesh(
    parse: Callable[[File], tuple[Floats, Polygons]],
    has_counts: bool,
    file: File,
    *,
    metric: Literal["geodesic", "euclidean"] | None = None,
    measure: ArrayLike | Literal["area"] | None = "area",
    disconnected: Disconnected = "apart",
    weld: bool = True,
) -> Space:
    """``weld`` merges vertices at one place. A file that declares no faces is a point cloud."""
    checks.choice("metric", metric, None, "geodesic", "euclidean")
    vertices, faces = parse(file)
    vertices = shapes.coordinates("vertices", vertices)
    if not len(faces.sizes):
        # A file without counts may have been cut short before its faces.
        if metric == "geodesic" or (metric is None and not has_counts):
            raise OptionError(
                "it has no faces", fix("to read it as a point cloud", metric="euclidean")
            )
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


def vertex_rows(rows: Lists) -> Floats:
    """Colours, normals and weights may follow the three coordinates."""
    rows.require(rows.sizes >= 3, "a vertex needs three coordinates")
    return rows.runs(0, np.full(len(rows.sizes), 3)).reshape(-1, 3)
