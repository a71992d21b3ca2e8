"""The distance between two spaces, and a bound on their Gromov-Wasserstein distance."""

from __future__ import annotations

import math

from dmw import _core
from dmw._base import checks
from dmw._base.run import Run
from dmw.methods import Method, Normalize, Sliced, as_method
from dmw.spaces import SpaceLike, as_space


def distance(
    x: SpaceLike,
    y: SpaceLike,
    method: Method = Sliced(),
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> float:
    """How far apart two spaces or graphs are.

    ``workers`` and ``progress`` are as in :func:`sketch`.

    Returns
    -------
    distance
        An estimate, in the units of the spaces' own distances unless the method normalises.
        :func:`compare` adds error bars, and :func:`gw_lower_bound` gives a bound.

    Examples
    --------
    >>> import networkx as nx
    >>> round(distance(nx.path_graph(20), nx.cycle_graph(20)), 1)
    1.7
    """
    method = as_method(method)
    with Run(workers, progress) as run:
        (terms,) = method._terms([as_space(x, "x"), as_space(y, "y")], "xy", [(0, 1)], run)
    return math.fsum(terms)


def gw_lower_bound(
    x: SpaceLike,
    y: SpaceLike,
    *,
    p: float = 2,
    normalize: Normalize = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> float:
    """A number that is never above the Gromov-Wasserstein distance GW_p(x, y).

    Nothing is sampled or estimated, so spaces are limited to 5,000 points. GW_p has no factor 1/2
    here, and its p-th root is taken.

    Returns
    -------
    bound
        The larger of the exact distance at order 2 and the exact :class:`Profile` distance, less a
        margin for rounding of 1e-10 times the diameters.

    Examples
    --------
    >>> from dmw import Space
    >>> round(gw_lower_bound(Space.from_distances([1.0]), Space.from_distances([4.0])) ** 2, 6)
    4.5
    """
    p = checks.exponent(p)
    checks.choice("normalize", normalize, None, "diameter", "mean")
    with Run(workers, progress) as run:
        run.titles = "xy"
        return _core.gw_lower_bound(
            as_space(x, "x")._core, as_space(y, "y")._core, p, normalize, run
        )
