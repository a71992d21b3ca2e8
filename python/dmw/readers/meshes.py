"""From the vertices and faces in a file to a space."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dmw._base import checks
from dmw._base.arrays import Floats, Integers
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File
from dmw.readers.missing import Missing, complete_points, subset
from dmw.readers.text import Lists
from dmw.spaces import shapes
from dmw.spaces.metric import Disconnected
from dmw.spaces.shapes import Polygons
from dmw.spaces.space import Space, renamed


class Mesh(NamedTuple):
    """What a file holds. A file without faces is a cloud, unless there is a ``doubt`` of that."""

    vertices: Floats
    faces: Polygons
    doubt: str | None = None


def read_mesh(
    parse: Callable[[File], Mesh],
    file: File,
    *,
    metric: Literal["geodesic", "euclidean"] | None = None,
    measure: ArrayLike | Literal["area"] | None = "area",
    disconnected: Disconnected = "apart",
    weld: bool = True,
    missing: Missing = "raise",
) -> Space:
    """``weld`` merges vertices at one place. A dropped vertex takes its faces with it."""
    checks.choice("metric", metric, None, "geodesic", "euclidean")
    vertices, faces, doubt = parse(file)
    is_cloud = not len(faces.sizes)
    if is_cloud and len(vertices) and (metric == "geodesic" or (metric is None and doubt)):
        as_cloud = fix("to read it as a point cloud", metric="euclidean")
        raise OptionError(doubt or "it has no faces", as_cloud)
    kept = complete_points(vertices, missing, file.path)
    if kept is not None:
        measure = subset("measure", measure, kept, len(vertices))
        vertices, faces = vertices[kept], _faces_among(faces, kept, len(vertices))
    vertices = shapes.coordinates("vertices", vertices)
    if is_cloud:
        is_default = isinstance(measure, str) and measure == "area"
        cloud = Space.from_points(vertices, measure=None if is_default else measure)
        return cloud if kept is None else renamed(cloud, kept.tolist())
    if weld:
        vertices, faces = _welded(vertices, faces)
    return Space.from_mesh(
        vertices, faces, metric=metric or "geodesic", measure=measure, disconnected=disconnected
    )


def vertex_rows(rows: Lists) -> Floats:
    """Colours, normals and weights may follow the three coordinates."""
    rows.require(rows.sizes >= 3, "a vertex needs three coordinates")
    return rows.runs(0, np.full(len(rows.sizes), 3)).reshape(-1, 3)


def _faces_among(faces: Polygons, kept: Integers, n_vertices: int) -> Polygons:
    """The faces whose corners are all kept, with those renumbered."""
    positions = np.full(n_vertices, -1)
    positions[kept] = np.arange(len(kept))
    corners = positions[faces.corners]
    owners = np.repeat(np.arange(len(faces.sizes)), faces.sizes)
    is_whole = np.ones(len(faces.sizes), bool)
    is_whole[owners[corners < 0]] = False
    if len(is_whole) and not is_whole.any():
        raise ValueError("every face has a vertex whose coordinates are missing")
    return Polygons(corners[is_whole[owners]].astype(np.uint32), faces.sizes[is_whole])


def _welded(vertices: Floats, faces: Polygons) -> tuple[Floats, Polygons]:
    """Keep the first vertex at each place, in the file's order."""
    order = np.lexsort(vertices.T)
    is_first = np.r_[True, (vertices[order[1:]] != vertices[order[:-1]]).any(axis=1)]
    first = np.empty_like(order)
    first[order] = order[is_first][np.cumsum(is_first) - 1]
    is_kept = first == np.arange(len(first))
    return vertices[is_kept], faces._replace(corners=(np.cumsum(is_kept) - 1)[first][faces.corners])
