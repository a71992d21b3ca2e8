"""Distances between spaces."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dmw import _core, _pairs
from dmw._base import checks, parallel
from dmw._base.arrays import Floats
from dmw._base.run import Run
from dmw._batch import Batch
from dmw._items import gather, in_memory
from dmw._streaming import sketched
from dmw.methods import Method, Normalize, Sliced, checked, compiled, has_sketch
from dmw.sketches import Sketches, require_comparable
from dmw.spaces.space import as_space

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Ready: TypeAlias = Sketches | Batch
_Neighbours: TypeAlias = tuple[Floats, NDArray[np.int64]]

# The side of a block of the matrix: in bytes of sketches, or in spaces if there are no sketches.
_BLOCK_BYTES = 1 << 24
_BLOCK_SPACES = 8

# The blocks that an executor holds at a time.
_WINDOW = 32


def distance(
    x: Any,
    y: Any,
    method: Method = Sliced(),
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> float:
    """How far apart two spaces or graphs are, in the units of their own distances.

    This is an estimate. :func:`compare` adds error bars, and :func:`gw_lower_bound` gives a bound.
    ``workers`` and ``progress`` are as in :func:`sketch`.

    Examples
    --------
    >>> import networkx as nx
    >>> round(distance(nx.path_graph(20), nx.cycle_graph(20)), 1)
    1.7
    """
    with Run(workers, progress) as run:
        return math.fsum(_pairs.terms(Batch.pair(x, y), [(0, 1)], checked(method), run)[0])


def pdist(
    spaces: Any,
    method: Method | None = None,
    *,
    out: NDArray[Any] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """The distances between all pairs, condensed as by ``scipy.spatial.distance.pdist``.

    Parameters
    ----------
    spaces
        :class:`Sketches`, or anything that :func:`sketch` takes.
    method
        ``None`` means the sketches' own method, or else ``Sliced()``.
    out
        The array to fill and return: float64 or float32, in C order. It may be a memory map.
    executor, workers, progress
        As in :func:`sketch`.

    Examples
    --------
    >>> import networkx as nx
    >>> from scipy.spatial.distance import squareform
    >>> squareform(pdist([nx.path_graph(n) for n in (5, 6, 9)])).shape
    (3, 3)
    """
    with Run(workers, progress) as run:
        method, (items,) = _prepare(method, run, executor, spaces=spaces)
        return _matrix(method, items, None, out, run, executor)


def cdist(
    xs: Any,
    ys: Any,
    method: Method | None = None,
    *,
    out: NDArray[Any] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """The distance from each of ``xs`` (rows) to each of ``ys`` (columns). See :func:`pdist`.

    Examples
    --------
    >>> import networkx as nx
    >>> cdist([nx.star_graph(7)], [nx.path_graph(9), nx.star_graph(7)]).round(1)
    array([[1.5, 0. ]])
    """
    with Run(workers, progress) as run:
        method, (rows, columns) = _prepare(method, run, executor, xs=xs, ys=ys)
        return _matrix(method, rows, columns, out, run, executor)


def nearest(
    queries: Any,
    collection: Any,
    k: int,
    method: Method | None = None,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> _Neighbours:
    """The distances and the positions of each query's ``k`` nearest spaces in the collection.

    Both arrays have a row for each query, nearest first, and ties go to the earlier position. The
    search is exact, and never holds the whole matrix. A query that is in the collection finds
    itself, at 0. The other arguments are as in :func:`pdist`.

    Examples
    --------
    >>> import networkx as nx
    >>> from dmw import sketch
    >>> library = sketch({"path": nx.path_graph(9), "star": nx.star_graph(8)})
    >>> distances, positions = nearest([nx.star_graph(7)], library, k=1)
    >>> library.names[positions[0, 0]]
    'star'
    """
    k = checks.whole("k", k, 1, 2**31)
    with Run(workers, progress) as run:
        method, (xs, ys) = _prepare(method, run, executor, queries=queries, collection=collection)
        if k > len(ys):
            raise ValueError(f"k is {k}, but the collection holds {len(ys)} spaces")
        if executor is None and isinstance(xs, Sketches):
            return _search(method, k, (xs, ys), run)
        distances, positions = np.full((len(xs), k), np.inf), np.zeros((len(xs), k), np.int64)
        blocks = _in_blocks(partial(_search, method, k), xs, ys, run, executor)
        for rows, columns, (found, among) in blocks:
            # Blocks come in the order of their columns, so a stable sort keeps the rule for ties.
            found = np.hstack([distances[rows], found])
            among = np.hstack([positions[rows], among + columns.start])
            distances[rows], order = _least(found, k)
            positions[rows] = np.take_along_axis(among, order, axis=1)
        return distances, positions


def gw_lower_bound(
    x: Any,
    y: Any,
    *,
    p: float = 2,
    normalize: Normalize = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> float:
    """A number that is never above the Gromov-Wasserstein distance GW_p(x, y).

    It is the larger of the exact distance at order 2 and the exact :class:`Profile` distance, less
    a margin for rounding of 1e-10 times the diameters. Nothing is sampled or estimated, so spaces
    are limited to 5,000 points. GW_p has no factor 1/2 here, and its p-th root is taken.

    Examples
    --------
    >>> from dmw import Space
    >>> round(gw_lower_bound(Space.from_distances([1.0]), Space.from_distances([4.0])) ** 2, 6)
    4.5
    """
    p, normalize = (
        checks.exponent(p),
        checks.choice("normalize", normalize, None, "diameter", "mean"),
    )
    with Run(workers, progress) as run:
        run.describe = "xy".__getitem__
        return _core.gw_lower_bound(
            as_space(x, "x")._core, as_space(y, "y")._core, p, normalize, run
        )


def _prepare(
    method: Method | None, run: Run, executor: Executor | None, **arguments: Any
) -> tuple[Method, list[_Ready]]:
    """The arguments as sketches, if the method has any. The rest of the bar is left to fill."""
    method, items = gather(method, **arguments)
    done: dict[int, _Ready] = {}  # A generator that is given twice can be read only once.
    for count, (given, item) in enumerate(zip(arguments.values(), items, strict=True), 1):
        if id(given) in done:
            continue
        if isinstance(item, Sketches) or not has_sketch(method):
            done[id(given)] = in_memory(item)
        else:
            done[id(given)] = sketched(item, method, run.until(0.6 * count / len(items)), executor)
    ready = {name: done[id(given)] for name, given in arguments.items()}
    require_comparable({name: x for name, x in ready.items() if isinstance(x, Sketches)})
    run.until(1.0)
    return method, list(ready.values())


def _matrix(
    method: Method, xs: _Ready, ys: _Ready | None, out: Any, run: Run, executor: Executor | None
) -> Floats:
    matrix = _pairs.room_for(xs, ys, out)
    if executor is None:
        _pairs.between(method, xs, ys, run, matrix)
    else:
        for rows, columns, block in _in_blocks(partial(_block, method), xs, ys, run, executor):
            if ys is not None:
                matrix[rows, columns] = block
                continue
            for row, values in enumerate(block, rows.start):
                later, skip = (
                    _pairs.later_than(matrix, row, len(xs)),
                    max(row + 1 - columns.start, 0),
                )
                later[columns.start + skip - row - 1 : columns.stop - row - 1] = values[skip:]
    return matrix if out is None else out


def _in_blocks(
    function: Any, xs: _Ready, ys: _Ready | None, run: Run, executor: Executor | None
) -> Iterator[tuple[slice, slice, Any]]:
    """The rows, the columns and the result of each block; without ``ys``, of the upper triangle."""
    others, side = xs if ys is None else ys, _BLOCK_SPACES
    if isinstance(xs, Sketches):
        side = min(max(_BLOCK_BYTES // (4 * xs._rows.dense.shape[1]), 1), 2048)
    blocks = [
        (slice(top, top + side), slice(left, min(left + side, len(others))))
        for top in range(0, len(xs), side)
        for left in range(top if ys is None else 0, len(others), side)
    ]
    tasks = ((xs[rows], others[columns]) for rows, columns in blocks)
    results = (
        (function(task, run.within()) for task in tasks)
        if executor is None
        else parallel.on_executor(function, tasks, run, executor, _WINDOW)
    )
    with closing(results):
        for done, (block, result) in enumerate(zip(blocks, results, strict=True), 1):
            run.advance(done, len(blocks))
            yield *block, result


def _block(method: Method, pair: tuple[_Ready, _Ready], run: Run) -> Floats:
    return _pairs.between(method, *pair, run)


def _search(method: Method, k: int, pair: tuple[_Ready, _Ready], run: Run) -> _Neighbours:
    (xs, ys), k = pair, min(k, len(pair[1]))
    if not (isinstance(xs, Sketches) and isinstance(ys, Sketches)):
        return _least(_block(method, pair, run), k)
    segments = compiled(method).segments()
    distances, positions = _core.nearest(xs._rows, ys._rows, k, segments, method.p, run)
    return distances.reshape(-1, k), positions.reshape(-1, k)


def _least(distances: Floats, k: int) -> _Neighbours:
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, axis=1), order
