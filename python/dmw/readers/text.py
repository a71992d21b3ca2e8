"""Rows, columns and lists of numbers, all by the core's one grammar. Lines count from 1."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmw import _core
from dmw._base import arrays
from dmw._base.arrays import Floats, Indices, Integers


class Dialect(NamedTuple):
    """How a table is written.

    A ``separator`` of None is any run of spaces and tabs. With ``has_remarks``, any ``#`` starts a
    comment; without, it may be part of a name.
    """

    separator: str | None = None
    decimal: str = "."
    comments: str = "#%"
    has_remarks: bool = False


class Row(NamedTuple):
    """The fields of a line, without the empty cells at its end; and how many cells it has."""

    line: int
    fields: list[str]
    n_cells: int

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(self.fields):.60})"


class Columns(NamedTuple):
    """Parsed fields by type. Among the integers, names are positions in the sorted ``names``."""

    integers: Integers
    reals: Floats
    names: list[str]


def is_number(field: str) -> bool:
    """Whether a field is a finite number, under either decimal mark."""
    value = _core.number(field)
    return value is not None and math.isfinite(value)


def is_word(field: str) -> bool:
    """Whether a field is neither a number nor a mark such as ``NA`` for a missing one."""
    return _core.number(field) is None


def is_count(field: str) -> bool:
    """Whether a field is plain digits, and few enough for a 64-bit integer."""
    return field.isascii() and field.isdigit() and len(field) < 19


def first_lines(text: str, count: int) -> list[str]:
    """Some lines as they are, without splitting the whole text."""
    return [match[0] for match in islice(re.finditer(r"(?m)^.*", text), count)]


def first_rows(text: str, dialect: Dialect, count: int, first_line: int = 1) -> list[Row]:
    """Some rows that are neither blank nor comments."""
    rows = []
    for line, fields in _core.split_rows(text, first_line, dialect, count):
        n_cells = len(fields)
        while not fields[-1]:
            fields.pop()
        rows.append(Row(line, fields, n_cells))
    return rows


def parse(
    text: str, first_line: int, dialect: Dialect, kinds: str, *, is_ragged: bool = False
) -> Columns:
    """All rows from one line on.

    ``kinds`` has a letter a field: i (integer), d (id), r (finite real), o (optional real, NaN
    where it is missing), n (name) or - (skipped). If ``is_ragged``, rows may have more fields, or
    lack some that are optional.
    """
    return next(parse_blocks([text], first_line, dialect, kinds, is_ragged=is_ragged))


def parse_blocks(
    blocks: Iterable[str], first_line: int, dialect: Dialect, kinds: str, *, is_ragged: bool = False
) -> Iterator[Columns]:
    """As :func:`parse`, for each block of whole lines in a file. The first has ``first_line``."""
    n_reals = kinds.count("r") + kinds.count("o")
    n_integers = len(kinds) - n_reals - kinds.count("-")
    lines_before = 0
    for block in blocks:
        n_rows, n_lines, integers, reals, names = _core.parse_table(
            block, first_line, dialect, kinds, is_ragged, lines_before
        )
        yield Columns(integers.reshape(n_rows, n_integers), reals.reshape(n_rows, n_reals), names)
        lines_before, first_line = lines_before + first_line - 1 + n_lines, 1


class Lists(NamedTuple):
    """Lines of numbers, where a missing one is NaN. The other arrays have an entry a line."""

    numbers: Floats
    sizes: Integers
    starts: Integers
    lines: Integers

    @classmethod
    def parse(cls, text: str, first_line: int, comments: str) -> Lists:
        """Every line from one on that is not a comment, blank ones too."""
        return cls._parse(text, first_line, comments, ())[0]

    @classmethod
    def by_keyword(cls, text: str, keywords: Sequence[str]) -> list[Lists]:
        """For each keyword, the lines that start with it. A field ends at its first slash."""
        lists, found = cls._parse(text, 1, "#", keywords)
        return [lists.select(found == index) for index in range(len(keywords))]

    @classmethod
    def _parse(
        cls, text: str, first_line: int, comments: str, keywords: Sequence[str]
    ) -> tuple[Lists, Integers]:
        dialect = Dialect(comments=comments, has_remarks=True)
        numbers, (sizes, lines, found) = _core.parse_lists(text, first_line, dialect, keywords)
        return cls(numbers, sizes, np.cumsum(sizes) - sizes, lines), found

    def select(self, index: slice | NDArray[np.bool_]) -> Lists:
        return Lists(self.numbers, self.sizes[index], self.starts[index], self.lines[index])

    def require(self, is_good: NDArray[np.bool_], rule: str) -> None:
        """Name the first line that breaks a rule."""
        if not is_good.all():
            raise ValueError(f"line {self.lines[is_good.argmin()]}: {rule}")

    def runs(self, skip: int, counts: Integers) -> Floats:
        """``counts`` numbers from each line, after its first ``skip``."""
        return self.numbers[arrays.ragged_positions(self.starts + skip, counts)]

    def positions(self, values: Floats, counts: Integers, numbering: range) -> Indices:
        """Node numbers, of which each line gave ``counts``, as positions from 0."""
        is_good = (values >= numbering.start) & (values < numbering.stop) & is_whole(values)
        if not is_good.all():
            bad = is_good.argmin()
            line = self.lines[np.searchsorted(np.cumsum(counts), bad, "right")]
            raise ValueError(
                f"line {line} refers to {values[bad]:.15g}, but the numbers run from "
                f"{numbering.start} to {numbering.stop - 1}"
            )
        return (values - numbering.start).astype(np.uint32)


def is_whole(values: Floats) -> NDArray[np.bool_]:
    """Which values have no fraction. NaN has one, and infinity has none."""
    found: NDArray[np.bool_] = values == np.floor(values)
    return found
