"""Tables of text: work out how one is written from its first lines, then let the core parse it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw._base.errors import OptionError, fix
from dmw.readers.text import Columns, Dialect, Line, lines, parse

_SAMPLE_ROWS = 30
_GROUPED = re.compile(r"[-+]?\d{1,3}((\.\d{3})+,|(,\d{3})+\.)\d+")
_COMMA_IN_NUMBER = re.compile(r"(?<=\d),(?=\d)")
_MARKED_VALUE = re.compile(r"#([A-Z/0_]+[!?A]|[0-9a-fA-F]{6})")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def simplify(title: str) -> str:
    """A title without its letter case and its punctuation."""
    return re.sub(r"[\s_./-]", "", title.lower())


def is_index(titles: list[str], column: int) -> bool:
    """Whether a column numbers the rows, as pandas and R write one. Titles are simplified."""
    return column < len(titles) and titles[column] in ("", "id", "index", "edgeid", "unnamed:0")


def position(argument: str, column: int | str, titles: list[str], width: int) -> int:
    """The column that an option names, by its position or its title."""
    if not isinstance(column, str):
        return checks.whole(argument, column, 0, width - 1)
    if titles.count(simplify(column)) != 1:
        raise ValueError(f"{argument} is {column!r}, but the header has the titles {titles}")
    return titles.index(simplify(column))


def numbers_among(fields: list[str]) -> list[str]:
    return [field for field in fields if field < ":" and is_number(field)]  # Digits sort below it.


def is_number(field: str) -> bool:
    return _core.number(field) is not None or _GROUPED.fullmatch(field) is not None


class Table:
    """Rows of equal width, perhaps below a title.

    ``rows`` holds the fields of the first few, and the first may be a header. ``titles`` holds
    the lines above them, each with its fields. ``is_spatial`` is for formats whose rows start with
    three coordinates.
    """

    def __init__(
        self,
        text: str,
        separator: str | None = None,
        decimal: str | None = None,
        comments: str | None = None,
        is_spatial: bool = False,
    ) -> None:
        self.text, self.is_spatial, self._are_comments_given = (
            text,
            is_spatial,
            comments is not None,
        )
        comments = Dialect().comments if comments is None else comments
        sample = list(islice(lines(text, comments), _SAMPLE_ROWS))
        if not sample:
            raise ValueError("it has no rows of data")
        if separator is None:
            texts = [line.text for line in sample]
            separator = (
                "\t"
                if _has_empty_tabbed_cells(texts)
                else _find_separator(texts[len(texts) // 2 :])
            )
        elif not (isinstance(separator, str) and len(separator) == 1 and separator.isascii()):
            raise ValueError(f"separator is {separator!r}; it must be one ASCII character")
        dialect = Dialect(None if separator == " " else separator, comments=comments)
        rows = [_core.split_line(line.text, dialect) for line in sample]
        self.width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
        if not self.width:
            raise ValueError("it has no rows of data")
        titles = _count_titles(rows, self.width)
        if titles and _leaves_out_the_index(sample[titles - 1], rows[titles - 1], self.width):
            titles -= 1
            rows[titles].insert(0, "")
        self.titles = list(zip(sample[:titles], rows, strict=False))
        self._lines, self.rows = sample[titles:], rows[titles:]
        self._dialect = dialect._replace(decimal=_find_decimal(self.rows, decimal))

    def header_rows(self) -> int:
        """The leading rows without a number, in a table that has numbers; or pandas' ``,0,1``."""
        if self.rows[0] == ["", *map(str, range(self.width - 1))]:
            return 1
        return next((i for i, row in enumerate(self.rows) if any(map(is_number, row))), 0)

    def starts_with_column_numbers(self) -> bool:
        """Whether the first row is ``0,1,...``, as pandas heads columns that have no titles."""
        is_counting = self.rows[0] == list(map(str, range(self.width)))
        return is_counting and self.width > 1 and self._dialect.separator is not None

    def doubtful_header(self, otherwise: str) -> ValueError:
        return OptionError(
            f"line {self.line_number(0)} ({', '.join(self.rows[0]):.60}) could be a header or "
            f"{otherwise}",
            fix(header=True),
            fix(header=False),
        )

    def titles_above(self, skip: int) -> list[str]:
        """The simplified titles in the ``skip`` rows of a header, which may also hold units."""
        fullest = max(reversed(self.rows[:skip]), key=lambda row: sum(map(bool, row)), default=[])
        return list(map(simplify, fullest))

    def commented_rows(self) -> Iterator[list[str]]:
        """The comments that would make whole rows, if the mark is part of their first field."""
        pattern = r"\n *[#%].*" if self._dialect.separator else r"\n[ \t]*[#%][^\s#%].*"
        # A search for one character is far quicker than the pattern.
        last = max(map(self.text.rfind, "#%"))
        if self._are_comments_given or last < 0:
            return
        end = self.text.find("\n", last)
        for match in re.finditer(pattern, "\n" + (self.text if end < 0 else self.text[:end])):
            row = _core.split_line(match[0][1:], self._dialect._replace(comments=""))
            if len(row) == self.width:
                yield row

    def refuse_commented_data(self) -> None:
        """A row of numbers may start with a spreadsheet's error or with a colour."""
        for first, *others in self.commented_rows():
            if _MARKED_VALUE.fullmatch(first) and any(map(is_number, others)):
                raise OptionError(
                    f"{first!r} could start a comment or a row",
                    fix("if it is a comment", comments="#%"),
                    fix("if it is not", comments=""),
                )

    def count_rows(self) -> int:
        """How many rows there are, with any header. This is slow on a long table."""
        return sum(1 for _ in lines(self.text[self._lines[0].offset :], self._dialect.comments))

    def last_row(self) -> list[str]:
        return _core.split_line(self.text[-10_000:].rstrip().rpartition("\n")[2], self._dialect)

    def line_number(self, row: int) -> int:
        return self._lines[row].number

    def columns(self, kinds: str | Mapping[int, str], skip: int) -> Columns:
        """Parse all rows after the first ``skip``. See :func:`parse`."""
        if not isinstance(kinds, str):
            kinds = "".join(kinds.get(column, "-") for column in range(self.width))
        if skip >= len(self._lines):
            raise ValueError("it has a header, but no rows of data")
        first = self._lines[skip]
        return parse(self.text[first.offset :], first.number, self._dialect, kinds)

    def reals(self, columns: list[int], skip: int) -> Floats:
        """Some columns of numbers, in the order given."""
        distinct = sorted(set(columns))
        reals = self.columns(dict.fromkeys(distinct, "r"), skip).reals
        return reals if columns == distinct else reals[:, list(map(distinct.index, columns))]

    def names(self, column: int, skip: int) -> list[str]:
        found = self.columns({column: "n"}, skip)
        return list(map(found.names.__getitem__, found.integers[:, 0].tolist()))


def _has_empty_tabbed_cells(sample: list[str]) -> bool:
    """Whether tabs separate cells, of which some are empty, and are not just padding."""
    tabs, fields = {line.count("\t") for line in sample}, {len(line.split()) for line in sample}
    return len(tabs) == 1 and tabs != {0} and len(fields) > 1 and not any(" " in t for t in sample)


def _leaves_out_the_index(line: Line, row: list[str], width: int) -> bool:
    """Whether a line is a header as R writes one, with no title over the rows' names."""
    is_usual = " ".join(row[:2]).lower() in ("from to", "source target", "x y", "v1 v2")
    return len(row) == width - 1 > 1 and (is_usual or line.text.count('"') == 2 * len(row))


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
        raise OptionError(
            f"its fields could be separated by any of {fitting}",
            *(fix(separator=s) for s in fitting),
        )
    return fitting[0] if fitting else " "


def _count_titles(rows: list[list[str]], width: int) -> int:
    """The leading rows of words that do not fit the table. A bad row of data is not one."""

    def is_title(row: list[str]) -> bool:
        return len(row) != width and not all(map(is_number, row[:2]))

    return next(index for index, row in enumerate(rows) if not is_title(row))


def _find_decimal(rows: list[list[str]], given: str | None) -> str:
    if given is not None:
        return checks.choice("decimal", given, ".", ",")
    with_commas = [field for row in rows for field in row if "," in field and is_number(field)]
    for field in with_commas:
        if "." in field:
            raise ValueError(
                f"{field!r} groups its digits; save the file without thousands separators"
            )
    if with_commas and all(map(_COULD_BE_THOUSANDS.fullmatch, with_commas)):
        raise OptionError(
            f"the comma in {with_commas[0]!r} could mark decimals or thousands",
            fix(decimal=","),
            "save the file without thousands separators",
        )
    return "," if with_commas else "."
