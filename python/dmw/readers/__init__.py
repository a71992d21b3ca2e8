"""From files to spaces."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dmw import _checks
from dmw.readers._dimacs import read_dimacs
from dmw.readers._edges import read_edges
from dmw.readers._files import blaming, plain_name, read_text
from dmw.readers._off import read_off
from dmw.readers._swc import read_swc
from dmw.readers._tu import Dataset, read_tu
from dmw.space import Space

__all__ = ["Dataset", "read", "read_tu"]

_READERS: dict[str, Callable[..., Space]] = {
    "edges": read_edges,
    "dimacs": read_dimacs,
    "off": read_off,
    "swc": read_swc,
}
_SUFFIXES = {
    "edges": (".txt", ".csv", ".tsv", ".edges", ".edgelist", ".el", ".cedge"),
    "dimacs": (".gr", ".col", ".clq", ".dimacs"),
    "off": (".off",),
    "swc": (".swc",),
}


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    encoding: str = "utf-8-sig",
    **options: Any,
) -> Space:
    """Read a graph, a mesh or a neuron from a file, which may be gzip or xz compressed.

    Parameters
    ----------
    format
        ``"edges"``, ``"dimacs"`` (also PACE), ``"off"`` or ``"swc"``. By default the file's name
        decides.
    encoding
        How the text is encoded.
    options
        ``measure`` and ``disconnected`` as in :class:`Space`, and those of the format, which
        ``docs/formats.md`` lists.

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
        reader = _READERS[
            _format_of(path) if format is None else _checks.choice("format", format, *_READERS)
        ]
        known = inspect.getfullargspec(reader).kwonlyargs if options else []
        for option in options:
            if option not in known:
                raise TypeError(
                    f"{path}: its format has no option {option!r}, only {', '.join(known)}"
                )
        return reader(read_text(path, encoding), **options)


def _format_of(path: Path) -> str:
    name = plain_name(path)
    for format, suffixes in _SUFFIXES.items():
        if name.endswith(suffixes):
            return format
    if name.startswith("out."):  # KONECT
        return "edges"
    path.stat()  # A missing file is the likelier cause, and the better message.
    raise ValueError(f"its name shows no known format; pass format= one of {', '.join(_READERS)}")
