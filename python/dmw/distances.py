"""Distances between spaces."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from dmw import _checks, _core, _transport
from dmw._checks import Floats
from dmw._run import Run
from dmw.methods import Full, Method, Normalize, Sliced, checked, compiled
from dmw.sketches import Batch, Sketches, gather, sketched
from dmw.space import as_space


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
        return math.fsum(terms(Batch.pair(x, y), [(0, 1)], checked(method), run)[0])


def pdist(
    spaces: Any,
    method: Method | None = None,
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """The distances between all pairs, condensed as by ``scipy.spatial.distance.pdist``.

    ``spaces`` is a list or dict of spaces or graphs, or :class:`Sketches`. ``method=None`` means
    the sketches' own method, or else ``Sliced()``.

    Examples
    --------
    >>> import networkx as nx
    >>> from scipy.spatial.distance import squareform
    >>> squareform(pdist([nx.path_graph(n) for n in (5, 6, 9)])).shape
    (3, 3)
    """
    method, (items,) = gather(method, spaces=spaces)
    with Run(workers, progress) as run:
        if isinstance(items, Batch) and not has_sketch(method):
            return pair_by_pair(items, combinations(range(len(items)), 2), method, run)
        return between_sketches(sketched(items, method, run, 0.5), run.until(1.0))


def cdist(
    xs: Any,
    ys: Any,
    method: Method | None = None,
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """The distance from each of ``xs`` (rows) to each of ``ys`` (columns). See :func:`pdist`.

    Examples
    --------
    >>> import networkx as nx
    >>> from dmw import sketch
    >>> library = sketch([nx.path_graph(9), nx.star_graph(8)])
    >>> int(cdist([nx.star_graph(7)], library).argmin())
    1
    """
    method, (rows, columns) = gather(method, xs=xs, ys=ys)
    with Run(workers, progress) as run:
        if isinstance(rows, Batch) and isinstance(columns, Batch) and not has_sketch(method):
            pairs = product(range(len(rows)), range(len(rows), len(rows) + len(columns)))
            return pair_by_pair(rows + columns, pairs, method, run).reshape(len(rows), len(columns))
        x, y = sketched(rows, method, run, 0.3).vectors, sketched(columns, method, run, 0.6).vectors
        found = _core.cdist(x, y, compiled(method).segments(), method.p, run.until(1.0))
        return found.reshape(len(x), len(y))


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
        _checks.exponent(p),
        _checks.choice("normalize", normalize, None, "diameter", "mean"),
    )
    with Run(workers, progress) as run:
        return _core.gw_lower_bound(
            as_space(x, "x")._core, as_space(y, "y")._core, p, normalize, run
        )


def has_sketch(method: Method) -> bool:
    return not isinstance(method, Full) and (method.n_quantiles, method.n_samples) != (None, "all")


def between_sketches(sketches: Sketches, run: Run) -> Floats:
    """The condensed distances."""
    method = sketches.method
    return _core.pdist(sketches.vectors, compiled(method).segments(), method.p, run)


def rounding_error(sketches: Sketches) -> Floats:
    """For each sketch, a bound on what rounding to float32 adds to its distances."""
    segments, p = compiled(sketches.method).segments(), sketches.method.p
    origin = np.zeros((1, sum(segments)), np.float32)
    with Run(progress=False) as run:
        return 3e-7 * _core.cdist(origin, sketches.vectors, segments, p, run)


def pair_by_pair(
    batch: Batch,
    pairs: Iterable[tuple[int, int]],
    method: Method,
    run: Run,
    streams: Iterable[int] | None = None,
) -> Floats:
    """The distance of each pair of positions in ``batch``. See :func:`terms`."""
    return np.array(list(map(math.fsum, terms(batch, list(pairs), method, run, streams))))


def terms(
    batch: Batch,
    pairs: Sequence[tuple[int, int]],
    method: Method,
    run: Run,
    streams: Iterable[int] | None = None,
) -> list[list[float]]:
    """Each order's part of the distance of each pair, without keeping sketches.

    ``Full`` samples each space on its entry of ``streams``; the others use the first of a pair's.
    """
    spaces = batch.on_streams(run, streams)
    if isinstance(method, Full):
        return _transport.terms(spaces, pairs, method, run)
    found = []
    for (i, j), _ in zip(pairs, run.steps(len(pairs)), strict=True):
        run.describe = (batch.describe(i), batch.describe(j)).__getitem__
        found.append(compiled(method).terms(spaces[i][0], spaces[j][0], spaces[i][1], run))
    return found
