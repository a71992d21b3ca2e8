"""The geometry of coordinates: unit vectors, and the edges and areas of meshes."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from dmw import _checks
from dmw._checks import Floats, Indices


def coordinates(name: str, points: ArrayLike) -> Floats:
    """A row of finite coordinates for each point. A 1-D array is points on a line."""
    found = _checks.floats(name, points, 1, 2)
    if found.size == 0:
        raise ValueError(f"{name} is empty; a space needs at least one point")
    return _checks.finite(name, found).reshape(len(found), -1)


def directions(points: Floats) -> Floats:
    """Each row, scaled to unit length."""
    largest = np.maximum(points.max(axis=1), -points.min(axis=1))
    if not largest.all():
        raise ValueError(f"points[{largest.argmin()}] is zero, so it has no angle to other points")
    scaled: Floats = points / largest[:, None]
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None]
    return scaled


def on_sphere(points: Floats) -> Floats:
    """The unit vectors at (latitude, longitude) pairs in degrees."""
    if points.shape[1] != 2:
        raise ValueError(f"points has shape {points.shape}; haversine takes (latitude, longitude)")
    is_bad = np.abs(points[:, :1]) > 90
    if is_bad.any():
        entry = _checks.first_entry("points", points[:, :1], is_bad)
        raise ValueError(f"{entry}; latitude comes first, and must be from -90 to 90 degrees")
    latitude, longitude = np.radians(points.T)
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def edge_lengths(vertices: Floats, edges: Indices) -> Floats:
    """The straight-line length of each edge."""
    gaps = vertices.take(edges[:, 0], axis=0) - vertices.take(edges[:, 1], axis=0)
    unit = np.abs(gaps).max(initial=0.0)
    if not 1e-100 < unit < 1e100:  # Squaring would hide the size that the core's error reports.
        return np.hypot.reduce(gaps, axis=1, initial=0.0)  # type: ignore[no-any-return]
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return lengths


def face_edges(faces: Indices) -> Indices:
    """The sides of each polygon."""
    return np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2)


def vertex_areas(vertices: Floats, faces: Indices) -> Floats:
    """Each polygon's area, shared equally among its corners. Areas are relative."""
    if vertices.shape[1] not in (2, 3):
        raise ValueError(f"vertices has shape {vertices.shape}; areas need 2 or 3 coordinates")
    spokes = np.zeros((3, faces.shape[1], len(faces)))
    spokes[: vertices.shape[1]] = vertices.T.take(faces.T, axis=1)
    spokes = spokes[:, 1:] - spokes[:, :1]
    spokes /= np.abs(spokes).max(initial=0.0) or 1.0
    normals = np.cross(spokes[:, :-1], spokes[:, 1:], axis=0).sum(axis=1)
    # A polygon with fewer corners than the others repeats its last one.
    is_corner = faces != np.roll(faces, -1, axis=1)
    shares = np.linalg.norm(normals, axis=0) / np.maximum(is_corner.sum(axis=1), 1)
    areas = np.bincount(faces.ravel(), (shares[:, None] * is_corner).ravel(), len(vertices))
    if not areas.any():
        raise ValueError("the faces have no area; pass measure=None to weigh the vertices equally")
    return areas.astype(np.float64, copy=False)
