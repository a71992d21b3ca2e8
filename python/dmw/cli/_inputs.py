"""From the names on a command line to spaces and sketches."""

from __future__ import annotations

import glob
import os
from argparse import Namespace
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from dmw import _storage
from dmw._items import Collection
from dmw._run import Run
from dmw._streaming import sketched
from dmw.cli import _options, _output
from dmw.methods import Method, has_sketch
from dmw.readers import format_of, read, read_tu
from dmw.sketches import Sketches, common_method, load
from dmw.space import Space

# A name with its path or its space, or the name of a file with the sketches that it holds.
Entry = tuple[str, Path | Space | Sketches]

_TU_OPTIONS = {"measure", "disconnected", "encoding"}
_SHAPES = {"swc", "off", "obj", "ply", "stl"}


def expand(names: Sequence[str], options: Namespace) -> list[Entry]:
    """All that some names stand for. Saved sketches are opened, and other files are not."""
    entries: list[Entry] = []
    reading = _options.read_options(options)
    for path in (path for name in names for path in _paths(name, options)):
        for output in filter(None, (options.output, options.plot)):
            if Path(output).exists() and path.samefile(output) and not _storage.is_saved(path):
                raise ValueError(f"{output} is also an input; write to another file")
        if path.is_dir() or path.suffix.lower() == ".zip":
            spaces = read_tu(
                path, **{key: reading[key] for key in _TU_OPTIONS & reading.keys()}
            ).spaces
            entries += [(f"{path}:{number}", space) for number, space in enumerate(spaces, 1)]
        elif path.suffix.lower() == ".dmw" or _is_saved(path):
            entries.append((str(path), load(path)))
        else:
            entries.append((str(path), path))
    return entries


def method_for(options: Namespace, entries: Sequence[Entry]) -> Method:
    """The method of the flags and of any saved sketches, whose read options become the default."""
    saved = [thing for _, thing in entries if isinstance(thing, Sketches)]
    methods = [sketches.method for sketches in saved]
    options.reading = {**(saved[0].read_options if saved else {}), **_options.read_options(options)}
    return common_method([_options.method_of(options, common_method(methods)), *methods])


def spaces(entries: Sequence[Entry], options: Namespace) -> list[Space]:
    found = []
    with Run(options.workers, progress=False):
        for name, thing in entries:
            if isinstance(thing, Sketches):
                raise ValueError(
                    f"{name} holds saved sketches, but this needs the files themselves"
                )
            found.append(read(thing, **options.reading) if isinstance(thing, Path) else thing)
    return found


def sketches(entries: Sequence[Entry], method: Method, options: Namespace) -> Sketches:
    """Every row is named, and an input that is repeated counts once."""
    parts = []
    for is_saved, group in groupby(entries, lambda entry: isinstance(entry[1], Sketches)):
        if is_saved:
            parts += [_named(name, thing) for name, thing in group if isinstance(thing, Sketches)]
            continue
        files = Collection(dict(group), "inputs", options.reading)
        with Run(options.workers, options.progress) as run:
            parts.append(sketched(files, method, run, skips=options.skip_failing))
        for reason in parts[-1].skipped.values():
            _output.note(f"skipped {_options.as_flags(ValueError(reason))}")
    found = Sketches.concatenate(parts)
    if not len(found):
        raise ValueError("no input is left to compare")
    return found


def ready(entries: Sequence[Entry], method: Method, options: Namespace) -> tuple[Any, list[str]]:
    """Sketches if the method has any, or else spaces; and their names."""
    if has_sketch(method):
        found = sketches(entries, method, options)
        return found, list(map(str, found.names or ()))
    if options.skip_failing:
        raise ValueError("--skip-failing needs a method that has sketches")
    distinct = dict(entries)
    return spaces(list(distinct.items()), options), list(distinct)


def _named(file: str, saved: Sketches) -> Sketches:
    names = saved.names or [f"{file}:{number}" for number in range(1, len(saved) + 1)]
    return saved._with(names=tuple(names))


def _is_saved(path: Path) -> bool:
    # Looking into a pipe would use up its first bytes, and a bad file is for its reader to report.
    return os.access(path, os.R_OK) and path.is_file() and _storage.is_saved(path)


def _paths(name: str, options: Namespace) -> list[Path]:
    """Files, and folders that are TU data sets."""
    path = Path(name)
    if not path.exists() and glob.escape(name) != name:
        found = sorted(map(Path, glob.glob(name, recursive=True)))  # noqa: PTH207
        if not found:
            raise ValueError(f"no file matches {name}")
        return [file for match in found for file in _paths(str(match), options)]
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
    formats = [options.format or format_of(file) for file in files]
    # Beside meshes or neurons, a table holds notes on them.
    wanted = set(formats) - ({None, "table", "npy"} if _SHAPES.intersection(formats) else {None})
    found = [file for file, format in zip(files, formats, strict=True) if format in wanted]
    if not found:
        raise ValueError(f"{name} holds no file of a known format; pass format=")
    if others := sorted(set(files) - set(found)):
        count = f" and {len(others) - 1} more" * (len(others) > 1)
        _output.note(f"not reading {others[0]}{count}, of another kind than the rest of {name}")
    return found
