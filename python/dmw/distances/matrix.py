"""The distances between all pairs of one collection, or of two."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dmw._base import arrays, parallel
from dmw._base.arrays import Floats
from dmw._base.run import Run
from dmw.methods import Method
from dmw.sketches.arguments import Arguments, Comparable, Prepared
from dmw.sketches.collection import Collection
from dmw.sketches.sketches import Sketches

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")

# The side of a block of the matrix. Comparing two sides should take longer than sending them, and
# the block of results should stay small: so 16 MB of sketches, but at most 2,048 of them. Without
# sketches each pair is slow, and a few spaces are enough.
_BLOCK_BYTES, _BLOCK_SKETCHES, _BLOCK_SPACES = 1 << 24, 2048, 8

# The blocks that an executor holds at a time, which is about a gigabyte.
_WINDOW = 32


def pdist(
    spaces: Comparable,
    method: Method | None = None,
    *,
    out: NDArray[np.floating[Any]] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """The distances between all pairs.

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

    Returns
    -------
    distances
        The condensed matrix, as from ``scipy.spatial.distance.pdist``.

    Examples
    --------
    >>> import networkx as nx
    >>> from scipy.spatial.distance import squareform
    >>> squareform(pdist([nx.path_graph(n) for n in (5, 6, 9)])).shape
    (3, 3)
    """
    arguments = Arguments(method, spaces=spaces)
    with Run(workers, progress) as run:
        (xs,) = arguments.prepared(run, executor)
        condensed = _destination(out, (math.comb(len(xs), 2),), [xs])
        if executor is None:
            return fill(arguments.method, xs, None, condensed, run)
        for rows, columns, block in in_blocks(
            partial(between, arguments.method), xs, None, run, executor
        ):
            for row, values in enumerate(block, rows.start):
                first = max(columns.start, row + 1)
                later = arrays.condensed_row(condensed, row, len(xs))
                later[first - row - 1 : columns.stop - row - 1] = values[first - columns.start :]
        return condensed


def cdist(
    xs: Comparable,
    ys: Comparable,
    method: Method | None = None,
    *,
    out: NDArray[np.floating[Any]] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """The distance from each of ``xs`` to each of ``ys``. The arguments are as in :func:`pdist`.

    Returns
    -------
    distances
        A row for each of ``xs``, and a column for each of ``ys``.

    Examples
    --------
    >>> import networkx as nx
    >>> cdist([nx.star_graph(7)], [nx.path_graph(9), nx.star_graph(7)]).round(1)
    array([[1.5, 0. ]])
    """
    arguments = Arguments(method, xs=xs, ys=ys)
    with Run(workers, progress) as run:
        first, second = arguments.prepared(run, executor)
        matrix = _destination(out, (len(first), len(second)), [first, second])
        if executor is None:
            return fill(arguments.method, first, second, matrix, run)
        for rows, columns, block in in_blocks(
            partial(between, arguments.method), first, second, run, executor
        ):
            matrix[rows, columns] = block
        return matrix


def between(method: Method, sides: tuple[Prepared, Prepared], run: Run) -> Floats:
    """A new matrix of the distances from one side to the other."""
    xs, ys = sides
    return fill(method, xs, ys, arrays.zeros(len(xs), len(ys)), run)


def within(method: Method, xs: Prepared, run: Run, streams: Sequence[int] | None = None) -> Floats:
    """A new condensed matrix. Spaces without sketches may each have a stream."""
    return fill(method, xs, None, arrays.zeros(math.comb(len(xs), 2)), run, streams)


def fill(
    method: Method,
    xs: Prepared,
    ys: Prepared | None,
    out: Floats,
    run: Run,
    streams: Sequence[int] | None = None,
) -> Floats:
    """Write the matrix from ``xs`` to ``ys``, or without ``ys`` the condensed one of ``xs``."""
    if isinstance(xs, Sketches):
        others = ys._rows if isinstance(ys, Sketches) else None
        xs.method._fill_distances(xs._rows, others, out, run)
        return out
    pairs: list[tuple[int, int]]
    if isinstance(ys, Collection):
        xs, pairs = xs + ys, list(product(range(len(xs)), range(len(xs), len(xs) + len(ys))))
    else:
        pairs = list(combinations(range(len(xs)), 2))
    out.flat[:] = list(map(math.fsum, method._terms(xs.items, xs.titles, pairs, run, streams)))
    return out


def in_blocks(
    function: Callable[[tuple[Prepared, Prepared], Run], T],
    xs: Prepared,
    ys: Prepared | None,
    run: Run,
    executor: Executor | None,
) -> Iterator[tuple[slice, slice, T]]:
    """The rows, the columns and the result of each block; without ``ys``, of the upper triangle."""
    others, side = xs if ys is None else ys, _BLOCK_SPACES
    if isinstance(xs, Sketches):
        side = min(max(_BLOCK_BYTES // (4 * xs._rows.dense.shape[1]), 1), _BLOCK_SKETCHES)
    blocks = [
        (slice(top, top + side), slice(left, min(left + side, len(others))))
        for top in range(0, len(xs), side)
        for left in range(top if ys is None else 0, len(others), side)
    ]
    tasks = ((xs[rows], others[columns]) for rows, columns in blocks)
    with closing(parallel.map_tasks(function, tasks, run, executor, _WINDOW)) as results:
        for done, (block, result) in enumerate(zip(blocks, results, strict=True), 1):
            run.advance(done, len(blocks))
            yield *block, result


def median_scale(distances: Floats) -> float:
    """The median distance; or that of the positive ones if most are 0; or else 1."""
    if not distances.any():
        return 1.0
    return float(np.median(distances)) or float(np.median(distances[distances > 0]))


def _destination(out: object, shape: tuple[int, ...], inputs: Sequence[Prepared]) -> Floats:
    """A new array for the result; or ``out``, checked."""
    if out is None:
        return arrays.zeros(*shape)
    if not isinstance(out, np.ndarray) or out.dtype not in (np.float64, np.float32):
        found = (
            f"holds {out.dtype}" if isinstance(out, np.ndarray) else f"is a {type(out).__name__}"
        )
        raise TypeError(f"out {found}; it must be an array of native float64 or float32")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if not out.flags.carray:
        raise ValueError("out must be writable, aligned and contiguous in C order")
    if any(isinstance(x, Sketches) and np.may_share_memory(out, x._rows.dense) for x in inputs):
        raise ValueError("out shares its memory with the sketches")
    return out
