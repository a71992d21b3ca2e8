"""The files that a name on the command line stands for, and the flags for reading them."""

from __future__ import annotations

import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dmw._base.errors import OptionError, fix
from dmw.cli import output
from dmw.readers import read_collection
from dmw.readers.collection import is_cajal
from dmw.readers.formats import FORMATS, format_of
from dmw.readers.tables.advice import TEXT_OPTIONS
from dmw.readers.tables.kinds import KINDS
from dmw.readers.tu import is_tu
from dmw.spaces import Space

FLAGS = {
    "format": ", ".join(FORMATS),
    "kind": f"what a table holds: {', '.join(KINDS)}",
    "columns": "the columns of nodes or coordinates, by title or by position from 0, as in 1,2",
    "weight": "the column or attribute of edge lengths; 'true' for the only one; 'none' for hops",
    "transform": "for strengths, inverse or neglog; for correlations, correlation or fisher_z",
    "metric": "euclidean, geodesic, cityblock, chebyshev, angular or haversine",
    "measure": "degree, area, length, a column, or 'none' for equal masses",
    "disconnected": "apart, far, largest, raise, or the distance of pairs that no path joins",
    "labels": "the column or attribute of labels; 'false' leaves out those of a TU set",
    "attributes": "the node attributes, as in x,y; 'false' leaves out those of a TU set",
    "missing": "'drop' leaves out the points or regions that have missing values",
    "header": "whether a table has a header: true or false",
    "index": "whether the first column of a matrix holds names: true or false",
    "separator": "the character between fields, or 'tab'",
    "decimal": "the decimal mark",
    "comments": "the characters that start a comment",
    "encoding": "of the text (default: UTF-8)",
}

# Flags whose values are always lists, and flags whose values are taken as they are typed.
LISTS = ("columns", "attributes")
VERBATIM = ("separator", "decimal", "comments", "encoding")

# A command may mix collections with other files, so each takes only the flags that it has.
_TU_OPTIONS = {"measure", "disconnected", "encoding"}
_CAJAL_OPTIONS = {"measure", "encoding", *TEXT_OPTIONS}


def members(path: Path, reading: Mapping[str, Any]) -> dict[str, Space] | None:
    """The named spaces in a file or a folder that holds several; ``None`` if it holds one."""
    is_table = (reading.get("format") or format_of(path)) == "table"
    if is_tu(path):
        options = {key: reading[key] for key in _TU_OPTIONS & reading.keys()}
        for feature in "labels", "attributes":
            options[feature] = reading.get(feature, True) not in (False, None, (False,), (None,))
    elif is_table and is_cajal(path, reading.get("encoding", "utf-8-sig")):
        options = {key: reading[key] for key in _CAJAL_OPTIONS & reading.keys()}
    else:
        return None
    return {f"{path}:{name}": space for name, space in read_collection(path, **options).items()}


def paths(name: str, reading: Mapping[str, Any]) -> list[Path]:
    """Files, and folders that are TU data sets."""
    path = Path(name)
    if not path.exists() and glob.escape(name) != name:
        found = sorted(map(Path, glob.glob(name, recursive=True)))  # noqa: PTH207
        if not found:
            raise ValueError(f"no file matches {name}")
        return [file for match in found for file in paths(str(match), reading)]
    if not path.is_dir() or any(path.glob("*_graph_indicator.txt")):
        return [path]
    files = []
    for folder, folders, names in os.walk(path, followlinks=True):
        # A link to a folder that holds it would be followed round and round.
        here = Path(folder).resolve()
        folders[:] = [
            f for f in folders if f[0] != "." and not here.is_relative_to((here / f).resolve())
        ]
        files += [Path(folder, name) for name in names if name[0] != "."]
    files.sort()
    formats = [reading.get("format") or format_of(file) for file in files]
    wanted = {format for format in formats if format in FORMATS}
    # Beside meshes or neurons, a table holds notes on them.
    if any(FORMATS[format].holds == "shape" for format in wanted):
        wanted = {format for format in wanted if FORMATS[format].holds != "table"}
    found = [file for file, format in zip(files, formats, strict=True) if format in wanted]
    if not found:
        raise OptionError(f"{name} holds no file of a known format", fix(format=...))
    if others := sorted(set(files) - set(found)):
        count = f" and {len(others) - 1} more" if len(others) > 1 else ""
        output.note(f"not reading {others[0]}{count}, of another kind than the rest of {name}")
    return found
