"""Lines of text, and the core's two parsers for them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmw import _core
from dmw._base import arrays
from dmw._base.arrays import Floats, Indices


class Dialect(NamedTuple):
    """How a table is written. A ``separator`` of None is any run of spaces and tabs."""

    separator: str | None = None
    decimal: str = "."
    comments: str = "#%"


class Line(NamedTuple):
    """A line that is neither blank nor a comment, and where it starts."""

    number: int
    offset: int
    text: str


class Columns(NamedTuple):
    """Parsed fields by type. Among the integers, names are positions in the sorted ``names``."""

    integers: NDArray[np.int64]
    reals: Floats
    names: list[str]


def lines(text: str, comments: str) -> Iterator[Line]:
    """The lines with content, read lazily."""
    for number, match in enumerate(re.finditer(r"^.*", text, re.MULTILINE), 1):
        if match[0].strip(' \t,;|"') and _core.split_line(match[0], Dialect(comments=comments)):
            yield Line(number, match.start(), match[0])


def parse(text: str, first_line: int, dialect: Dialect, kinds: str) -> Columns:
    """``kinds`` has a letter a field: i (integer), d (id), r (real), n (name) or - (skipped)."""
    integers, reals, names = _core.parse_table(text, first_line, dialect, kinds)
    n_reals = kinds.count("r")
    n_integers = len(kinds) - n_reals - kinds.count("-")
    rows = len(reals) // n_reals if n_reals else len(integers) // n_integers
    return Columns(integers.reshape(rows, n_integers), reals.reshape(rows, n_reals), names)


class Lists(NamedTuple):
    """Lines of numbers. The other arrays have an entry for each line that was read."""

    numbers: Floats
    sizes: NDArray[np.int64]
    starts: NDArray[np.int64]
    lines: NDArray[np.int64]

    @classmethod
    def parse(cls, text: str, first_line: int, comments: str, keyword: str | None = None) -> Lists:
        """Blank lines are read, unless there is a ``keyword`` that lines must start with."""
        numbers, counts = _core.parse_lists(text, first_line, Dialect(comments=comments), keyword)
        lines = np.flatnonzero(counts >= 0)
        sizes = counts[lines]
        return cls(numbers, sizes, np.cumsum(sizes) - sizes, lines + first_line)

    def select(self, index: slice | NDArray[np.bool_]) -> Lists:
        return Lists(self.numbers, self.sizes[index], self.starts[index], self.lines[index])

    def require(self, is_good: NDArray[np.bool_], rule: str) -> None:
        """Name the first line that breaks a rule."""
        if not is_good.all():
            raise ValueError(f"line {self.lines[is_good.argmin()]}: {rule}")

    def runs(self, skip: int, counts: NDArray[np.int64]) -> Floats:
        """``counts`` numbers from each line, after its first ``skip``."""
        return self.numbers[arrays.ragged_positions(self.starts + skip, counts)]

    def positions(self, values: Floats, counts: NDArray[np.int64], numbering: range) -> Indices:
        """Node numbers, of which each line gave ``counts``, as positions from 0."""
        is_bad = (values < numbering.start) | (values >= numbering.stop) | (values % 1 != 0)
        if is_bad.any():
            bad = is_bad.argmax()
            line = self.lines[np.searchsorted(np.cumsum(counts), bad, "right")]
            raise ValueError(
                f"line {line} refers to {values[bad]:.15g}, but the numbers run from "
                f"{numbering.start} to {numbering.stop - 1}"
            )
        return (values - numbering.start).astype(np.uint32)
