"""STL meshes, which trimesh parses."""

from __future__ import annotations

import io
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw.readers.files import File, parsing_as
from dmw.readers.meshes import Mesh
from dmw.spaces.shapes import Polygons


def parse_stl(file: File) -> Mesh:
    stl, data = checks.extra("trimesh.exchange.stl", "mesh", "STL needs trimesh"), file.data()
    size = 84 + 50 * int.from_bytes(data[80:84], "little")
    if 0 <= len(data) - size < 50:  # It is binary, and some writers pad it.
        data = data[:size]
    elif not re.search(rb"(?i)endsolid[^\r\n]*\s*\Z", data[-1000:]):
        raise ValueError("it is truncated, or not STL: it has neither the size nor the last line")
    else:  # trimesh would need another package to guess the encoding of a solid's name.
        data = data.decode("ascii", errors="ignore").encode().replace(b"\r", b"\n")
    with parsing_as("STL"):
        loaded = stl.load_stl(io.BytesIO(data))
        solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
        vertices: NDArray[Any] = np.concatenate([solid["vertices"] for solid in solids])
    faces = Polygons.of(np.arange(len(vertices)).reshape(-1, 3), len(vertices))
    return Mesh(vertices.astype(np.float64), faces)
