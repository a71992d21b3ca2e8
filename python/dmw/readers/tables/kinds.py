"""What a table holds. It is of a kind on evidence, or because the caller says so."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from dmw import _core
from dmw._base import checks
from dmw._base.errors import Fix, OptionError, fix
from dmw.readers.files import File, call
from dmw.readers.tables import doubts, edges, matrices, points, titles
from dmw.readers.tables.advice import TEXT_OPTIONS, vetted
from dmw.readers.tables.array import ArrayTable
from dmw.readers.tables.delimited import TextTable
from dmw.readers.tables.table import Table
from dmw.readers.text import Dialect, first_rows, is_count, is_number, is_whole, is_word
from dmw.readers.weights import Measure
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space

KINDS: dict[str, Callable[..., Space]] = {
    "edges": edges.read_edges,
    "points": points.read_points,
    "distances": matrices.read_distances,
    "similarities": matrices.read_similarities,
    "adjacency": matrices.read_adjacency,
}


def read_table(file: File, **options: Any) -> Space:
    """The options are ``kind``, those of that kind, and ``TEXT_OPTIONS``."""
    return read_text(file.path, file.text(), **options)


def read_text(path: Path, text: str, /, **options: Any) -> Space:
    # An accent may be saved as part of its letter or after it, and the name is the same.
    text = unicodedata.normalize("NFC", text)
    if options.get("kind") is None:
        _refuse_matrix_market(text)
    named = tuple(_titles_named(options))

    def open_table(**settings: Any) -> Table:
        table = TextTable(path, text, named=named, **settings)
        table.refuse_lost_numbers()
        return table

    return _read_or_advise(open_table, options)


def read_array(path: Path, array: NDArray[Any], options: Mapping[str, Any]) -> Space:
    """An array is a table with no titles, so ``kind`` must say what it holds."""
    if given := [name for name in TEXT_OPTIONS if name in options]:
        raise TypeError(f"it takes no option {given[0]!r}, which is for tables of text")
    return _read_or_advise(partial(ArrayTable, path, array), options)


def _read_or_advise(open_table: Callable[..., Table], options: Mapping[str, Any]) -> Space:
    tables = cache(open_table)  # Each keeps its matrix, which many of the attempts need.

    def read(changes: Mapping[str, Any], is_quiet: bool = True) -> Space:
        rest = {**options, **changes}
        spelling = {name: rest.pop(name) for name in TEXT_OPTIONS if name in rest}
        return _read_as_kind(tables(is_quiet=is_quiet, **spelling), rest)

    try:
        return read({}, is_quiet=False)
    except OptionError as error:
        raise vetted(error, read) from None


def _refuse_matrix_market(text: str) -> None:
    """Without the line of its shape, the banner is only a comment above a list of edges."""
    if text.startswith("%%MatrixMarket"):
        shape = [field for row in first_rows(text, Dialect(), 1) for field in row.fields]
        is_sparse = len(shape) == 3 and shape[0] == shape[1] and all(map(is_count, shape))
        if is_sparse or " array " in text[:40]:
            raise OptionError("it is a MatrixMarket file", fix(format="mtx"))


def _read_as_kind(table: Table, options: dict[str, Any]) -> Space:
    """The space in a table, of the kind that the options give or that the evidence shows."""
    kind = checks.choice("kind", options.pop("kind", None), None, *KINDS)
    if kind is not None:
        return call(KINDS[kind], table, options)
    if not isinstance(table, TextTable):
        shape = table.height, table.width
        raise _ambiguity(table, options, f"it holds an array of shape {shape}, with no titles")
    if titles.are_of_cajal(table.titles):
        raise ValueError("it holds a space in each row; read it with dmw.read_collection")
    evidence = _evidence(table, options)
    if len(evidence) > 1:
        raise _ambiguity(table, options, ", but ".join(evidence.values()))
    if evidence.keys() - {"edges"}:
        return call(KINDS[next(iter(evidence))], table, options)
    if finding := _unlike_edges(table, options, is_shown=bool(evidence)):
        raise _ambiguity(table, options, finding)
    return call(edges.read_edges if evidence else _read_plain_list, table, options)


def _titles_named(options: Mapping[str, Any]) -> Iterator[str]:
    for option in "columns", "weight", "labels", "attributes", "measure":
        value = options.get(option)
        is_list_of_columns = option in ("columns", "attributes") and isinstance(value, list | tuple)
        for entry in value if is_list_of_columns and value else [value]:
            if isinstance(entry, str) and entry not in ("auto", "degree"):
                yield entry


def _evidence(table: TextTable, options: Mapping[str, Any]) -> dict[str, str]:
    """The kinds that something points to, each with the reason. Options choose among the file's."""
    shown, asked = _shown_by_the_file(table), {}
    transform, index = options.get("transform"), options.get("index")
    if transform in ("correlation", "fisher_z"):
        return {"similarities": f"transform is {transform!r}"}
    if options.keys() & {"metric", "labels", "attributes"}:
        asked["points"] = "the options are for points"
    if "weight" in options or transform is not None:
        matrix = None if shown else matrices.square_or_none(table, index)
        is_large_square = matrix is not None and table.width > 4
        is_matrix = is_large_square or (not shown and matrices.looks_like_a_matrix(table, index))
        picks_columns = "columns" in options or options.get("weight") not in (None, True, "auto")
        if is_matrix:
            asked["adjacency"] = "it is a square matrix"
        if not is_matrix or picks_columns or (matrix and table.width <= 3 and not matrix.down):
            asked["edges"] = "the options also fit a list of edges"
    both = {kind: reason for kind, reason in shown.items() if kind in asked}
    return both or shown | asked


def _shown_by_the_file(table: TextTable) -> dict[str, str]:
    shown = {}
    if titles.ends(table.titles):
        shown["edges"] = "its titles are those of edges"
    elif table.banner() or edges.has_attribute_column(table):
        shown["edges"] = "it is written as KONECT or networkx write edges"
    elif table.suffix in edges.SUFFIXES:
        shown["edges"] = "its name is that of an edge list"
    axes = titles.axes(table.titles)
    if axes and all(any(map(is_number, table.cells(axis))) for axis in axes):
        shown["points"] = "its titles are those of coordinates"
    elif table.suffix in points.SUFFIXES:
        shown["points"] = "its name is that of a point cloud"
    return shown


def _unlike_edges(table: TextTable, options: Mapping[str, Any], is_shown: bool) -> str | None:
    """What in the first rows speaks against edges. More does if nothing speaks for them."""
    if "columns" in options or table.banner() or edges.has_attribute_column(table):
        return None
    free, titled = table.unindexed_columns(), titles.ends(table.titles)
    cells = [cell for column in titled or free[:2] for cell in table.cells(column)]
    values = [_core.number(cell) or 0.0 for cell in cells if not cell.isdigit() and is_number(cell)]
    has_fractions = any(value % 1 or (value < 0 and not is_shown) for value in values)
    if not titled and len(free) > 3 and matrices.is_nearly_square(table):
        if matrices.square_or_none(table):
            return "it holds a square of numbers"
        return f"its {table.height} rows and {table.width} columns are not square, or not numbers"
    if not is_shown and matrices.looks_like_a_matrix(table):
        return "it looks like a square matrix"
    # Among words, a number is just another name.
    worded = (any(map(is_word, table.cells(column))) for column in titled or free[:2])
    if has_fractions and not (any(worded) if is_shown else all(worded)):
        return "its first columns hold negative numbers or fractions"
    if (
        not is_shown
        and (len(free) > 3 or table.width == 1)
        and not titles.are_of_nodes(table.titles)
    ):
        return "it has one column" if table.width == 1 else f"it has {table.width} columns"
    return None


def _read_plain_list(
    table: TextTable,
    *,
    columns: Any = None,
    measure: Measure = None,
    disconnected: Disconnected = "apart",
) -> Space:
    """Pairs of names or of natural numbers, as in SNAP, are edges if they look like a graph."""
    try:
        graph = edges.find_edges(table, columns, "auto", None)
    except OptionError as error:
        if table.width == 2:
            raise
        as_points = fix("if each row is a point", kind="points")
        raise OptionError(error.cause, *error.fixes, as_points) from None
    if finding := doubts.unlike_a_graph(table, graph):
        raise _ambiguity(table, {}, finding)
    return graph.space(None if graph.weights is None else True, None, measure, disconnected)


def _ambiguity(table: Table, options: Mapping[str, Any], finding: str) -> OptionError:
    return OptionError(finding, *_ways(table, options))


def _ways(table: Table, options: Mapping[str, Any]) -> Iterator[Fix]:
    """The readings that make sense for a table of this shape."""
    is_wide = len(table.unindexed_columns()) > 3
    is_nearly_square, matrix = matrices.is_nearly_square(table), matrices.square_or_none(table)
    if is_nearly_square or table.width == 1 or table.height == 1:
        yield fix("if it holds distances", kind="distances")
    if is_nearly_square:
        has_transform = options.get("transform") is not None
        yield fix("if 0 means no edge", kind="similarities" if has_transform else "adjacency")
        if not has_transform and not (matrix and is_whole(matrix.values).all()):
            yield fix("if it holds correlations", kind="similarities", transform="correlation")
    if is_wide and matrix and matrices.has_pattern(matrix.values):
        return
    yield fix("if each row is a point", kind="points")
    if is_wide and "columns" not in options and not table.titles:
        yield fix("if only those are coordinates", kind="points", columns=(0, 1, 2))
    # Two columns of a matrix that has lost a row would pass for edges, as would whole coordinates.
    has_decimals = any("." in cell for cell in table.cells(0) if is_number(cell))
    if not (is_wide and (is_nearly_square or has_decimals)) or titles.ends(table.titles):
        yield fix("if each row is an edge", kind="edges")
