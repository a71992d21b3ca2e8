"""PLY meshes and clouds, which trimesh parses."""

from __future__ import annotations

import io

import numpy as np

from dmw._base import checks
from dmw._base.arrays import Floats
from dmw.readers.files import File, parsing_as
from dmw.spaces.shapes import Polygons


def parse_ply(file: File) -> tuple[Floats, Polygons]:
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
