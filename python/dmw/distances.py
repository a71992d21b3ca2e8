"""Distances between spaces."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import numpy as np

from dmw import _checks, _core
from dmw._checks import Floats
from dmw._run import Run
from dmw.methods import Method, Normalize, Sliced, compiled
from dmw.sketches import Batch, Sketches, common_method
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
    core = compiled(Sliced() if method is None else method)
    with Run(workers, progress) as run:
        return math.fsum(core.terms(as_space(x, "x")._core, as_space(y, "y")._core, 0, run))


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
    method, (items,) = _gather(method, spaces=spaces)
    with Run(workers, progress) as run:
        if isinstance(items, Batch) and not _has_sketch(method):
            return _pair_by_pair(
                method, items, items, combinations(range(len(items.spaces)), 2), run
            )
        vectors = _sketched(items, method, run, 0.5).vectors
        return _core.pdist(vectors, compiled(method).segments(), method.p, run.until(1.0))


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
    method, (rows, columns) = _gather(method, xs=xs, ys=ys)
    with Run(workers, progress) as run:
        if isinstance(rows, Batch) and isinstance(columns, Batch) and not _has_sketch(method):
            shape = len(rows.spaces), len(columns.spaces)
            return _pair_by_pair(method, rows, columns, product(*map(range, shape)), run).reshape(
                shape
            )
        x, y = (
            _sketched(rows, method, run, 0.3).vectors,
            _sketched(columns, method, run, 0.6).vectors,
        )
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


def _gather(method: Method | None, **arguments: Any) -> tuple[Method, list[Sketches | Batch]]:
    """Each argument as sketches or as a batch of spaces, and the method that all agree on."""
    items = [
        things if isinstance(things, Sketches) else Batch.of(things, name)
        for name, things in arguments.items()
    ]
    methods = [item.method for item in items if isinstance(item, Sketches)]
    return common_method(methods if method is None else [method, *methods]), items


def _has_sketch(method: Method) -> bool:
    return method.n_quantiles is not None or method.n_samples != "all"


def _sketched(items: Sketches | Batch, method: Method, run: Run, until: float) -> Sketches:
    return items if isinstance(items, Sketches) else items.sketch(method, run.until(until))


def _pair_by_pair(
    method: Method, xs: Batch, ys: Batch, pairs: Iterable[tuple[int, ...]], run: Run
) -> Floats:
    pairs = list(pairs)
    found = np.empty(len(pairs))
    for index, (i, j) in enumerate(pairs):
        run.until((index + 1) / len(pairs)).describe = (xs.describe(i), ys.describe(j)).__getitem__
        found[index] = math.fsum(
            compiled(method).terms(xs.spaces[i]._core, ys.spaces[j]._core, 0, run)
        )
    return found
