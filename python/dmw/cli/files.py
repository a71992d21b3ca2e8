"""The files that a name on the command line stands for, and the flags for reading them."""

from __future__ import annotations

import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dmw._base.errors import OptionError, fix
from dmw.cli import output
from dmw.readers import read_tu
from dmw.readers.formats import FORMATS, format_of
from dmw.spaces import Space

FLAGS = {
    "format": ", ".join(FORMATS),
    "kind": "what a table holds: edges, points, distances or similarities",
    "columns": "the columns of nodes or coordinates, by title or by position from 0, as in 1,2",
    "weight": "the column or attribute of edge lengths; 'true' for the only one; 'none' for hops",
    "transform": "for strengths: inverse, neglog or correlation",
    "metric": "euclidean, geodesic, cityblock, chebyshev, angular or haversine",
    "measure": "degree, area, length, a column, or 'none' for equal masses",
    "disconnected": "apart, far, largest, raise, or the distance of pairs that no path joins",
    "labels": "the column or attribute of labels",
    "attributes": "the node attributes, as in x,y",
    "header": "whether a table has a header: true or false",
    "separator": "the character between fields, or 'tab'",
    "decimal": "the decimal mark",
    "comments": "the characters that start a comment",
    "encoding": "of the text (default: UTF-8)",
}

# Flags whose values are always lists, and flags whose values are taken as they are typed.
LISTS = ("columns", "attributes")
VERBATIM = ("separator", "decimal", "comments", "encoding")

_TU_OPTIONS = {"measure", "disconnected", "encoding"}


def members(path: Path, reading: Mapping[str, Any]) -> dict[str, Space] | None:
    """The named spaces in a file or a folder that holds several; ``None`` if it holds one."""
    if not (path.is_dir() or path.suffix.lower() == ".zip"):
        return None
    dataset = read_tu(path, **{key: reading[key] for key in _TU_OPTIONS & reading.keys()})
    return {f"{path}:{number}": space for number, space in enumerate(dataset.spaces, 1)}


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
