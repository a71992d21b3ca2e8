"""The one list of formats."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dmw.readers.dimacs import read_dimacs
from dmw.readers.files import plain_name
from dmw.readers.gml import parse_gml
from dmw.readers.graphml import parse_graphml
from dmw.readers.markup import read_markup
from dmw.readers.matrix_market import read_matrix_market
from dmw.readers.meshes import read_mesh
from dmw.readers.metis import read_metis
from dmw.readers.npy import read_npy
from dmw.readers.obj import parse_obj
from dmw.readers.off import parse_off
from dmw.readers.ply import parse_ply
from dmw.readers.stl import parse_stl
from dmw.readers.swc import read_swc
from dmw.readers.tables.kinds import EDGE_SUFFIXES, POINT_SUFFIXES, read_table
from dmw.spaces.space import Space


class Format(NamedTuple):
    """A reader, the suffixes that call for it, and whether it holds a table, a graph or a shape."""

    read: Callable[..., Space]
    suffixes: tuple[str, ...]
    holds: str


FORMATS = {
    "table": Format(read_table, (".txt", ".csv", ".tsv", *EDGE_SUFFIXES, *POINT_SUFFIXES), "table"),
    "npy": Format(read_npy, (".npy",), "table"),
    "mtx": Format(read_matrix_market, (".mtx",), "graph"),
    "dimacs": Format(read_dimacs, (".gr", ".col", ".clq", ".dimacs"), "graph"),
    "metis": Format(read_metis, (".graph", ".metis"), "graph"),
    "graphml": Format(partial(read_markup, parse_graphml), (".graphml",), "graph"),
    "gml": Format(partial(read_markup, parse_gml), (".gml",), "graph"),
    "off": Format(partial(read_mesh, parse_off, True), (".off",), "shape"),
    "obj": Format(partial(read_mesh, parse_obj, False), (".obj",), "shape"),
    "ply": Format(partial(read_mesh, parse_ply, True), (".ply",), "shape"),
    "stl": Format(partial(read_mesh, parse_stl, True), (".stl",), "shape"),
    "swc": Format(read_swc, (".swc",), "shape"),
}


def format_of(path: Path) -> str | None:
    """The format that a file's name shows."""
    name = plain_name(path)
    known = (key for key, format in FORMATS.items() if name.endswith(format.suffixes))
    return next(known, "table" if name.startswith("out.") else None)  # KONECT's names
