"""Exact nearest neighbours."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats, Integers
from dmw._base.run import Run
from dmw.distances.matrix import between, in_blocks
from dmw.methods import Method
from dmw.sketches.arguments import Arguments, Comparable, Prepared
from dmw.sketches.sketches import Sketches

if TYPE_CHECKING:
    from concurrent.futures import Executor


def nearest(
    queries: Comparable,
    collection: Comparable,
    k: int,
    method: Method | None = None,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> tuple[Floats, Integers]:
    """Each query's ``k`` nearest spaces in the collection.

    The search is exact, and never holds the whole matrix. A query that is in the collection finds
    itself, at 0. The other arguments are as in :func:`pdist`.

    Returns
    -------
    distances, positions
        Two arrays with a row for each query, nearest first. Ties go to the earlier position.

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
    arguments = Arguments(method, queries=queries, collection=collection)
    search = partial(_search, arguments.method, k)
    with Run(workers, progress) as run:
        xs, ys = arguments.prepared(run, executor)
        if k > len(ys):
            raise ValueError(f"k is {k}, but the collection holds {len(ys)} spaces")
        if executor is None and isinstance(xs, Sketches):
            return search((xs, ys), run)
        distances, positions = np.full((len(xs), k), np.inf), np.zeros((len(xs), k), np.int64)
        for rows, columns, (found, among) in in_blocks(search, xs, ys, run, executor):
            # Blocks come in the order of their columns, so a stable sort keeps the rule for ties.
            found = np.hstack([distances[rows], found])
            among = np.hstack([positions[rows], among + columns.start])
            distances[rows], order = _least(found, k)
            positions[rows] = np.take_along_axis(among, order, axis=1)
        return distances, positions


def _search(
    method: Method, k: int, sides: tuple[Prepared, Prepared], run: Run
) -> tuple[Floats, Integers]:
    xs, ys = sides
    k = min(k, len(ys))
    if not (isinstance(xs, Sketches) and isinstance(ys, Sketches)):
        return _least(between(method, sides, run), k)
    segments = xs.method._compiled.segments()
    distances, positions = _core.nearest(xs._rows, ys._rows, k, segments, method.p, run)
    return distances.reshape(-1, k), positions.reshape(-1, k)


def _least(distances: Floats, k: int) -> tuple[Floats, Integers]:
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, axis=1), order
