"""Tables of text: work out how one is written from its first lines, then let the core parse it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmw import _checks, _core
from dmw._checks import Floats

_SAMPLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)*\.?|\.\d+)([eE][-+]?\d+)?")
_COMMA_IN_NUMBER = re.compile(r"(?<=\d),(?=\d)")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Dialect(NamedTuple):
    """How a table is written. A ``separator`` of None is any run of spaces and tabs."""

    separator: str | None = None
    decimal: str = "."
    comments: str = "#%"
    ragged: bool = False


class Line(NamedTuple):
    """A line that is neither blank nor a comment, and where it starts."""

    number: int
    offset: int
    text: str


class Columns(NamedTuple):
    """Parsed fields by type. Names appear among the integers as positions in ``names``."""

    integers: NDArray[np.int64]
    reals: Floats
    names: list[str]


def lines(text: str, comments: str) -> Iterator[Line]:
    """The lines with content, read lazily."""
    for number, match in enumerate(re.finditer(r"^.*", text, re.MULTILINE), 1):
        if match[0].strip(' \t,;|"') and match[0].lstrip(" \t")[0] not in comments:
            yield Line(number, match.start(), match[0])


def parse(text: str, first_line: int, dialect: Dialect, kinds: str) -> Columns:
    """``kinds`` has a letter a field: i (integer), d (id), r (real), n (name) or - (skipped)."""
    integers, reals, names = _core.parse_table(text, first_line, dialect, kinds)
    n_reals = kinds.count("r")
    n_integers = len(kinds) - n_reals - kinds.count("-")
    rows = len(reals) // n_reals if n_reals else len(integers) // n_integers
    return Columns(integers.reshape(rows, n_integers), reals.reshape(rows, n_reals), names)


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


class Table:
    """Rows of equal width, perhaps below a title.

    ``rows`` holds the fields of the first few, and the first may be a header. ``titles`` holds
    the lines above them, each with its fields.
    """

    def __init__(
        self,
        text: str,
        separator: str | None = None,
        decimal: str | None = None,
        comments: str = "#%",
    ) -> None:
        sample = list(islice(lines(text, comments), _SAMPLE_ROWS))
        if not sample:
            raise ValueError("it has no rows of data")
        if separator is None:
            separator = _find_separator([line.text for line in sample[len(sample) // 2 :]])
        elif not (isinstance(separator, str) and len(separator) == 1 and separator.isascii()):
            raise ValueError(f"separator is {separator!r}; it must be one ASCII character")
        dialect = Dialect(None if separator == " " else separator, comments=comments)
        rows = [_core.split_line(line.text, dialect) for line in sample]
        self.width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
        titles = _count_titles(rows, self.width)
        self.titles = list(zip(sample[:titles], rows, strict=False))
        self._text, self._lines, self.rows = text, sample[titles:], rows[titles:]
        self._dialect = dialect._replace(decimal=_find_decimal(self.rows, decimal))

    def header_rows(self) -> int:
        """The leading rows without a number, in a table that should hold only numbers."""
        numeric = (i for i, row in enumerate(self.rows) if any(map(is_number, row)))
        return next(numeric, 0)

    def commented_rows(self) -> Iterator[list[str]]:
        """The comments that would make whole rows, if the mark is part of their first field."""
        pattern = r"^ *[#%].*" if self._dialect.separator else r"^[ \t]*[#%][^\s#%].*"
        for match in re.finditer(pattern, self._text, re.MULTILINE):
            row = _core.split_line(match[0], self._dialect._replace(comments=""))
            if len(row) == self.width:
                yield row

    def line_number(self, row: int) -> int:
        return self._lines[row].number

    def columns(self, kinds: str, skip: int) -> Columns:
        """Parse all rows after the first ``skip``. See :func:`parse`."""
        if skip >= len(self._lines):
            raise ValueError("it has a header, but no rows of data")
        first = self._lines[skip]
        return parse(self._text[first.offset :], first.number, self._dialect, kinds)


def _find_separator(sample: list[str]) -> str:
    def splits(separator: str | None, rows: list[str]) -> list[list[str]]:
        return [_core.split_line(row, Dialect(separator, comments="")) for row in rows]

    def fits(separator: str | None, rows: list[str]) -> bool:
        return 2 * sum(len(fields) > 1 for fields in splits(separator, rows)) > len(rows)

    # Plain numbers may be padded with any mix of spaces and tabs.
    if fits(None, sample) and all(
        is_number(field) for row in splits(None, sample) for field in row
    ):
        return " "
    if fits("\t", sample):
        return "\t"
    fitting = [separator for separator in ";|" if fits(separator, sample)]
    has_only_decimal_commas = not fits(",", [_COMMA_IN_NUMBER.sub("", row) for row in sample])
    if fits(",", sample) and not (has_only_decimal_commas and (fitting or fits(None, sample))):
        fitting.append(",")
    if len(fitting) > 1:
        raise ValueError(f"its fields could be separated by any of {fitting}; pass separator=")
    return fitting[0] if fitting else " "


def _count_titles(rows: list[list[str]], width: int) -> int:
    """The leading rows of words that do not fit the table. A bad row of data is not one."""

    def is_title(row: list[str]) -> bool:
        return len(row) != width and not all(map(is_number, row[:2]))

    return next(index for index, row in enumerate(rows) if not is_title(row))


def _find_decimal(rows: list[list[str]], given: str | None) -> str:
    if given is not None:
        return _checks.choice("decimal", given, ".", ",")
    with_commas = [field for row in rows for field in row if "," in field and is_number(field)]
    for field in with_commas:
        if "." in field:
            raise ValueError(
                f"{field!r} groups its digits; save the file without thousands separators"
            )
    if with_commas and all(map(_COULD_BE_THOUSANDS.fullmatch, with_commas)):
        raise ValueError(
            f"the comma in {with_commas[0]!r} could mark decimals or thousands; "
            "pass decimal=',', or save the file without thousands separators"
        )
    return "," if with_commas else "."
