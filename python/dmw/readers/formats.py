"""The one list of formats."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from dmw.readers.dimacs import parse_dimacs
from dmw.readers.files import plain_name
from dmw.readers.gexf import parse_gexf
from dmw.readers.gml import parse_gml
from dmw.readers.graphml import parse_graphml
from dmw.readers.graphs import read_graph
from dmw.readers.markup import read_markup
from dmw.readers.matrix_market import parse_matrix_market
from dmw.readers.meshes import read_mesh
from dmw.readers.metis import parse_metis
from dmw.readers.npy import read_npy
from dmw.readers.npz import parse_npz
from dmw.readers.obj import parse_obj
from dmw.readers.off import parse_off
from dmw.readers.pajek import parse_pajek
from dmw.readers.ply import parse_ply
from dmw.readers.stl import parse_stl
from dmw.readers.swc import read_swc
from dmw.readers.tables import edges
from dmw.readers.tables.kinds import read_table
from dmw.readers.xyz import read_xyz
from dmw.spaces.space import Space


class Format(NamedTuple):
    """A reader, the suffixes that call for it, and whether it holds a table, a graph or a shape."""

    read: Callable[..., Space]
    suffixes: tuple[str, ...]
    holds: Literal["table", "graph", "shape"]


FORMATS = {
    "table": Format(read_table, (".txt", ".csv", ".tsv", ".pts", *edges.SUFFIXES), "table"),
    "npy": Format(read_npy, (".npy",), "table"),
    "xyz": Format(read_xyz, (".xyz", ".extxyz"), "table"),
    "npz": Format(partial(read_graph, parse_npz), (".npz",), "table"),
    "mtx": Format(partial(read_graph, parse_matrix_market), (".mtx",), "graph"),
    "dimacs": Format(
        partial(read_graph, parse_dimacs), (".gr", ".col", ".clq", ".dimacs"), "graph"
    ),
    "metis": Format(partial(read_graph, parse_metis), (".graph", ".metis"), "graph"),
    "pajek": Format(partial(read_graph, parse_pajek), (".net", ".pajek", ".paj"), "graph"),
    "gexf": Format(partial(read_markup, parse_gexf), (".gexf",), "graph"),
    "graphml": Format(partial(read_markup, parse_graphml), (".graphml",), "graph"),
    "gml": Format(partial(read_markup, parse_gml), (".gml",), "graph"),
    "off": Format(partial(read_mesh, parse_off), (".off",), "shape"),
    "obj": Format(partial(read_mesh, parse_obj), (".obj",), "shape"),
    "ply": Format(partial(read_mesh, parse_ply), (".ply",), "shape"),
    "stl": Format(partial(read_mesh, parse_stl), (".stl",), "shape"),
    "swc": Format(read_swc, (".swc",), "shape"),
}


# Formats that cannot be read, by the format that their files are best converted to.
_UNSUPPORTED = {
    "CSV": {
        "a spreadsheet": ".xls .xlsx .ods",
        "a columnar table": ".parquet .feather .arrow",
        "an R file": ".rds .rdata",
    },
    "NPY": {
        "a MATLAB file": ".mat",
        "an HDF5 file": ".h5 .hdf5 .h5ad",
        "a pickle": ".pkl .pickle .gpickle .pt",
    },
    "GraphML": {
        "a Graphviz file": ".dot .gv",
        "a JSON file": ".json .cyjs .cx",
        "an adjacency list": ".adjlist .lgl",
        "a graph6 or sparse6 file": ".g6 .s6",
        "a graph in another program's format": ".gt .gephi .gdf .dl .gw .tlp .sif .xgmml",
    },
    "PLY": {
        "a glTF scene": ".gltf .glb",
        "a VTK file": ".vtk .vtp .vtu",
        "a mesh in another program's format": ".fbx .dae .3ds .3mf .wrl .x3d .msh .gii",
        "a scan": ".las .laz .pcd .e57",
    },
    "XYZ": {"a chemical structure": ".pdb .cif .sdf .mol .mol2"},
}


def format_of(path: Path) -> str | None:
    """The format that a file's name shows."""
    name = plain_name(path)
    for key, format in FORMATS.items():
        if name.endswith(format.suffixes):
            return key
    # KONECT names its files out.NETWORK.
    return "table" if name.startswith("out.") and not why_unsupported(path) else None


def why_unsupported(path: Path) -> str | None:
    """What a file is and what to do with it, if its name shows a format that cannot be read."""
    suffix = Path(plain_name(path)).suffix
    if suffix in (".tar", ".tgz", ".7z", ".rar", ".zst"):
        return "it is an archive, which cannot be read; unpack it"
    for target, formats in _UNSUPPORTED.items():
        for description, suffixes in formats.items():
            if suffix in suffixes.split():
                return f"it is {description}, which is not supported; convert it to {target}"
    return None
