"""From files to spaces."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from dmw._base import checks
from dmw.readers.files import File, blaming, call, plain_name
from dmw.readers.kinds import EDGE_SUFFIXES, POINT_SUFFIXES, read_table
from dmw.readers.markup import read_markup
from dmw.readers.meshes import read_mesh
from dmw.readers.npy import read_npy
from dmw.readers.numbered import read_dimacs, read_matrix_market, read_metis
from dmw.readers.swc import read_swc
from dmw.readers.tu import Dataset, fetch_tu, read_tu
from dmw.spaces.space import Space

__all__ = ["Dataset", "fetch_tu", "read", "read_tu"]

# Each format's reader and suffixes.
FORMATS: dict[str, tuple[Callable[..., Space], tuple[str, ...]]] = {
    "table": (read_table, (".txt", ".csv", ".tsv", *EDGE_SUFFIXES, *POINT_SUFFIXES)),
    "npy": (read_npy, (".npy",)),
    "mtx": (read_matrix_market, (".mtx",)),
    "dimacs": (read_dimacs, (".gr", ".col", ".clq", ".dimacs")),
    "metis": (read_metis, (".graph", ".metis")),
    "swc": (read_swc, (".swc",)),
    **{name: (partial(read_markup, name), (f".{name}",)) for name in ("graphml", "gml")},
    **{name: (partial(read_mesh, name), (f".{name}",)) for name in ("off", "obj", "ply", "stl")},
}


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    encoding: str = "utf-8-sig",
    **options: Any,
) -> Space:
    """Read a graph, a mesh, a neuron or a table from a file, which may be gzip or xz compressed.

    Parameters
    ----------
    format
        ``"table"`` (of text), ``"npy"``, ``"mtx"``, ``"dimacs"`` (also PACE), ``"metis"``,
        ``"graphml"``, ``"gml"``, ``"off"``, ``"obj"``, ``"ply"``, ``"stl"`` or ``"swc"``. By
        default the file's name decides.
    encoding
        How the text is encoded.
    options
        ``measure`` and ``disconnected`` as in :class:`Space`, and those of the format, which
        ``docs/formats.md`` lists. For a table, ``kind`` is ``"edges"``, ``"points"``,
        ``"distances"`` or ``"similarities"``. Where a file leaves a doubt, the error names the
        option that settles it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "roads.csv")
    ...     _ = path.write_text("from,to,km\\nAyr,Bath,3\\nBath,Cork,4\\n")
    ...     read(path, weight="km").diameter
    7.0
    """
    path = Path(path)
    with blaming(path):
        format = format or format_of(path) or ("table" if "kind" in options else None)
        if format is None:
            with path.open("rb"):  # A missing file is the likelier cause, and the better message.
                raise ValueError(
                    f"its name shows no known format; pass format= one of {', '.join(FORMATS)}"
                )
        reader, _ = FORMATS[checks.choice("format", format, *FORMATS)]
        return call(reader, File(path, checks.encoding(encoding)), options)


def format_of(path: Path) -> str | None:
    """The format that a file's name shows."""
    name = plain_name(path)
    known = (format for format, (_, suffixes) in FORMATS.items() if name.endswith(suffixes))
    return next(known, "table" if name.startswith("out.") else None)  # KONECT's names
