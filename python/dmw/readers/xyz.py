"""XYZ files: a molecule as chemists write it, or else a table of points."""

from __future__ import annotations

import re
from typing import Any, Literal

from numpy.typing import ArrayLike

from dmw._base import checks
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File, call, require_decoded
from dmw.readers.tables.kinds import read_text
from dmw.readers.text import Dialect, first_lines, is_count, is_number, parse
from dmw.spaces.space import Space

# The second line of an extended XYZ file may say which columns follow, and that the cell repeats.
_PROPERTIES = re.compile(r'(?i)\bproperties\s*=\s*"?([\w:]+)')
_LATTICE = re.compile(r"(?i)\blattice\s*=")
_NOT_PERIODIC = re.compile(r'(?i)\bpbc\s*=\s*["\[](\s*f(alse)?,?){3}')


def read_xyz(file: File, **options: Any) -> Space:
    """A molecule has a count, a comment, and then an element and three coordinates a line."""
    text = file.text()
    count, comment, first, *_ = (line.split() for line in [*first_lines(text, 3), "", ""])
    is_point = len(comment) == len(first) and all(map(is_number, comment))
    starts_with_element = len(first) >= 4 and (is_count(first[0]) or not is_number(first[0]))
    has_atoms = (starts_with_element and not is_point) or _PROPERTIES.search(" ".join(comment))
    if len(count) == 1 and is_count(count[0]) and has_atoms:
        return call(_read_molecule, text, options)
    return read_text(file.path, text, **options)


def _read_molecule(
    text: str,
    *,
    kind: Literal["points"] | None = None,
    metric: Literal["euclidean"] | None = None,
    measure: ArrayLike | None = None,
) -> Space:
    """The labels are the elements, as symbols or as atomic numbers."""
    checks.choice("kind", kind, None, "points")
    checks.choice("metric", metric, None, "euclidean")
    lines = text.rstrip().split("\n")
    n_atoms, comment = int(lines[0]), lines[1]
    _require_one_frame(lines)
    if metric is None and _LATTICE.search(comment) and not _NOT_PERIODIC.search(comment):
        cause = "its cell repeats, but distances across its faces cannot be read"
        raise OptionError(cause, fix("to measure inside the one cell", metric="euclidean"))
    frame = "\n".join(lines[: 2 + n_atoms])
    atoms = parse(frame, 3, Dialect(comments=""), _kinds(comment), is_ragged=True)
    if len(atoms.reals) != n_atoms:
        raise ValueError(f"line 1 announces {n_atoms} atoms, but {len(atoms.reals)} follow")
    require_decoded(atoms.names)
    elements = [int(name) if is_count(name) else name.capitalize() for name in atoms.names]
    labels: list[Any] = [elements[position] for position in atoms.integers[:, 0]]
    return Space.from_points(atoms.reals, measure=measure, labels=labels)


def _require_one_frame(lines: list[str]) -> None:
    """Notes may follow the atoms, as in QM9, but neither more atoms nor another frame may."""
    n_frames, at = 0, 0
    while at < len(lines) and is_count(lines[at].strip()):
        n_frames, at = n_frames + 1, at + 2 + int(lines[at])
        while at < len(lines) and not lines[at].strip():
            at += 1
    if n_frames > 1:
        raise ValueError(f"it holds {n_frames} frames; save each in a file of its own")
    note = lines[at].split() if at < len(lines) else []
    if len(note) >= 4 and note[0].isalnum() and all(map(is_number, note[1:4])):
        raise ValueError(f"line 1 announces {lines[0].strip()} atoms, but more follow")


def _kinds(comment: str) -> str:
    """A letter for each column: the element's, the three of the position, and those to skip."""
    declared = _PROPERTIES.search(comment)
    if declared is None:
        return "nrrr"
    letters = {"species": "n", "pos": "r"}
    columns = re.findall(r"(\w+):[A-Za-z]:([0-9]{1,3})", declared[1])
    kinds = "".join(letters.get(name.lower(), "-") * int(width) for name, width in columns)
    if kinds.count("n") != 1 or kinds.count("r") != 3:
        raise ValueError(f"its properties, {declared[1]}, lack species:S:1 or pos:R:3")
    return kinds
