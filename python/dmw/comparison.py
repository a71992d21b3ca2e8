"""A distance with its error bars."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from dmw import _checks, _core
from dmw._checks import Floats
from dmw._run import Run
from dmw.distances import between_sketches, pair_by_pair, rounding_error, terms
from dmw.methods import MAX_SAMPLES, Full, Method, Profile, Sliced, checked, compiled
from dmw.sketches import Batch

# The independent samplings of each space, and how many times larger the reference sampling is.
_REPEATS = 20
_BOOST = 16

_STREAMS = [position // 2 for position in range(2 * _REPEATS)]


@dataclass(frozen=True)
class Comparison:
    """What :func:`compare` returns.

    Attributes
    ----------
    distance
        The same number as :func:`dmw.distance`.
    standard_error
        Its standard deviation over independent samplings, with the directions held fixed.
    noise_floor
        The 95th percentile of the distance between two independent samplings of one space, for
        whichever of the two spaces it is larger. A distance below it may be only noise.
    by_order
        Each order's part of the distance; the parts add up to it. ``Profile`` has the one part
        ``"profile"``.
    method
        The method used.
    """

    distance: float
    standard_error: float
    noise_floor: float
    by_order: Mapping[int | str, float]
    method: Method = field(repr=False)
    _plausible: tuple[float, float] = field(repr=False)

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """An interval for what unlimited tuples would give, with the same directions and blocks.

        It allows for the upward bias of a sampled distance, always contains :attr:`distance`, and
        errs on the wide side.
        """
        quantile = -statistics.NormalDist().inv_cdf(
            (1 - _checks.positive("level", level, below=1)) / 2
        )
        # Twice the standard error of the range's ends, since that is itself a rough estimate.
        margin = quantile * 2 * self.standard_error / math.sqrt(_BOOST)
        low, high = self._plausible[0] - margin, self._plausible[1] + margin
        return max(0.0, min(low, self.distance)), max(high, self.distance)


def compare(
    x: Any,
    y: Any,
    method: Method = Sliced(),
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """The distance between two spaces or graphs, and how far to trust it.

    This samples each space 20 times, and once more with 16 times the tuples. With ``Full`` it
    solves 60 more transport problems instead, and the interval is about two noise floors wide.

    Examples
    --------
    >>> import networkx as nx
    >>> result = compare(nx.path_graph(20), nx.cycle_graph(20))
    >>> result.distance > 10 * result.noise_floor
    True
    >>> low, high = result.confidence_interval(0.95)
    """
    method, pair = checked(method), Batch.pair(x, y)
    parts: list[int | str] = ["profile"] if isinstance(method, Profile) else list(method.orders)
    with Run(workers, progress) as run:
        (own,) = terms(pair, [(0, 1)], method, run.until(0.03))
        distance, by_order = math.fsum(own), dict(zip(parts, own, strict=True))
        exact = Comparison(distance, 0.0, 0.0, by_order, method, (distance, distance))
        if method.n_samples == "all":
            return exact
        # Position 2r holds x on stream r, and position 2r + 1 holds y.
        copies = Batch([*pair.spaces] * _REPEATS, lambda index: pair.describe(index % 2))
        resample = _resample_full if isinstance(method, Full) else _resample_sketches
        repeats, noise, plausible = resample(copies, method, run)
    floor = float(np.percentile(noise, 95, axis=1).max())
    if floor == 0 and math.isclose(sum(plausible) / 2, distance, rel_tol=1e-12):
        return exact
    return Comparison(distance, statistics.stdev(repeats), floor, by_order, method, plausible)


class _Resampling(NamedTuple):
    repeats: list[float]  # The distance on each stream.
    noise: Floats  # For x and for y, a row of distances between its own samplings.
    plausible: tuple[float, float]  # Where the population value lies, apart from sampling error.


def _resample_sketches(copies: Batch, method: Method, run: Run) -> _Resampling:
    sketches = copies.sketch(method, run.until(0.55), _STREAMS)
    xs, ys, segments = sketches[0::2], sketches[1::2], compiled(method).segments()
    pairs = zip(xs.vectors, ys.vectors, strict=True)
    repeats = [math.fsum(_core.terms(x, y, segments, method.p)) for x, y in pairs]
    noise = np.array([between_sketches(side, run.until(0.55)) for side in (xs, ys)])

    boosted = replace(method, n_samples=min(_BOOST * int(method.n_samples), MAX_SAMPLES))
    fresh = [_REPEATS] * len(copies)
    reference = float(pair_by_pair(copies, [(0, 1)], boosted, run.until(1.0), fresh)[0])
    # The mean distance is a convex function of the size of the noise. So the bias left in the
    # reference is at most what its smaller noise has already removed, times 1 / (sqrt(16) - 1).
    bias = (statistics.fmean(repeats) - reference) / (math.sqrt(_BOOST) - 1)
    rounding = float(rounding_error(sketches[:2]).sum())
    return _Resampling(
        repeats, noise, (reference - max(bias, 0) - rounding, reference - min(bias, 0) + rounding)
    )


def _resample_full(copies: Batch, method: Method, run: Run) -> _Resampling:
    xs, ys = range(0, len(copies), 2), range(1, len(copies), 2)
    pairs = [*zip(xs, ys, strict=True), *pairwise([*xs, 0]), *pairwise([*ys, 1])]
    found = pair_by_pair(copies, pairs, method, run.until(1.0), _STREAMS).reshape(3, _REPEATS)
    # This bias shrinks too slowly to extrapolate. It is upward, and by the triangle inequality
    # at most the two samplings' distances to their laws, which the noise bounds.
    mean, bias = float(found[0].mean()), float(found[1:].mean(axis=1).sum())
    return _Resampling(found[0].tolist(), found[1:], (mean - bias, mean))
