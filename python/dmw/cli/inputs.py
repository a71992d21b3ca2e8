"""From the names on a command line to spaces and sketches."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from dmw._base.run import Run
from dmw.cli import files, flags, output
from dmw.methods import Method
from dmw.readers import read
from dmw.sketches import storage
from dmw.sketches.sketches import Sketches, common_method, load
from dmw.sketches.sketching import Sketcher
from dmw.spaces import Space

# A name with its path or its space, or the name of a file with the sketches that it holds.
Entry = tuple[str, Path | Space | Sketches]


def expand(names: Sequence[str], options: Namespace) -> list[Entry]:
    """All that some names stand for. Saved sketches are opened, and other files are not."""
    entries: list[Entry] = []
    reading = flags.read_options(options)
    for path in (path for name in names for path in files.paths(name, reading)):
        for target in filter(None, (options.output, options.plot)):
            if Path(target).exists() and path.samefile(target) and not storage.is_saved(path):
                raise ValueError(f"{target} is also an input; write to another file")
        if path.suffix.lower() == ".dmw" or _is_saved(path):
            entries.append((str(path), load(path)))
        elif (members := files.members(path, reading)) is not None:
            entries += members.items()
        else:
            entries.append((str(path), path))
    return entries


def method_for(options: Namespace, entries: Sequence[Entry]) -> Method:
    """The method of the flags and of any saved sketches, whose read options become the default."""
    saved = [thing for _, thing in entries if isinstance(thing, Sketches)]
    methods = [sketches.method for sketches in saved]
    options.reading = {**(saved[0].read_options if saved else {}), **flags.read_options(options)}
    return common_method([flags.method_of(options, common_method(methods)), *methods])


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
        sketcher = Sketcher(method._sketching(), options.reading, options.skip_failing)
        with Run(options.workers, options.progress) as run:
            parts.append(sketcher.all(dict(group), "inputs", run))
        for reason in parts[-1]._skipped.values():
            output.note(f"skipped {flags.as_flags(reason)}")
    found = Sketches.concatenate(parts)
    if not len(found):
        raise ValueError("no input is left to compare")
    return found


def ready(entries: Sequence[Entry], method: Method, options: Namespace) -> tuple[Any, list[str]]:
    """Sketches if the method has any, or else spaces; and their names."""
    if method._has_sketch:
        found = sketches(entries, method, options)
        return found, list(map(str, found.names or ()))
    if options.skip_failing:
        raise ValueError("--skip-failing needs a method that has sketches")
    distinct = dict(entries)
    return spaces(list(distinct.items()), options), list(distinct)


def _named(file: str, saved: Sketches) -> Sketches:
    names = saved.names or [f"{file}:{number}" for number in range(1, len(saved) + 1)]
    return saved._with(keys=tuple(names), is_named=True)


def _is_saved(path: Path) -> bool:
    # Looking into a pipe would use up its first bytes, and a bad file is for its reader to report.
    return os.access(path, os.R_OK) and path.is_file() and storage.is_saved(path)
