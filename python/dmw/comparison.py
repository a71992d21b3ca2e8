"""A distance with its error bars."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np

from dmw import _core
from dmw._run import Run
from dmw.methods import MAX_SAMPLES, Method, Sliced, compiled
from dmw.space import as_space

# The independent samplings of each space, and how many times larger the reference sampling is.
_REPEATS = 20
_BOOST = 16

# The rounding error of a distance, as a share of the size of a float32 sketch.
_ROUNDING = 3e-7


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
        if not isinstance(level, Real) or not 0 < float(level) < 1:
            raise ValueError(f"level is {level!r}; it must be between 0 and 1, such as 0.95")
        # Twice the reference's standard error, because that error is itself a rough estimate.
        margin = (
            -NormalDist().inv_cdf((1 - level) / 2) * 2 * self.standard_error / math.sqrt(_BOOST)
        )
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

    This samples each space 20 times, and once more with 16 times the tuples.

    Examples
    --------
    >>> import networkx as nx
    >>> result = compare(nx.path_graph(20), nx.cycle_graph(20))
    >>> result.distance > 10 * result.noise_floor
    True
    >>> low, high = result.confidence_interval(0.95)
    """
    method = Sliced() if method is None else method
    core, pair = compiled(method), (as_space(x, "x")._core, as_space(y, "y")._core)
    parts: list[int | str] = list(method.orders) if isinstance(method, Sliced) else ["profile"]
    with Run(workers, progress) as run:
        terms = core.terms(*pair, 0, run.until(0.03))
        distance, by_order = math.fsum(terms), dict(zip(parts, terms, strict=True))
        exact = Comparison(distance, 0.0, 0.0, by_order, method, (distance, distance))
        if method.n_samples == "all":
            return exact
        repeats, noise_floor, size = _resample(method, pair, run)
        boosted = replace(method, n_samples=min(_BOOST * method.n_samples, MAX_SAMPLES))
        reference = math.fsum(compiled(boosted).terms(*pair, _REPEATS, run.until(1.0)))
    if noise_floor == 0 and reference == distance:
        return exact

    # The mean distance is a convex function of the size of the noise. So the bias left in the
    # reference is at most what its smaller noise has already removed, times 1 / (sqrt(16) - 1).
    bias, rounding = (np.mean(repeats) - reference) / (math.sqrt(_BOOST) - 1), _ROUNDING * size
    plausible = reference - max(bias, 0) - rounding, reference - min(bias, 0) + rounding
    spread = float(np.std(repeats, ddof=1))
    return Comparison(
        distance, spread, noise_floor, by_order, method, (float(plausible[0]), float(plausible[1]))
    )


def _resample(
    method: Method, pair: tuple[_core.Space, _core.Space], run: Run
) -> tuple[list[float], float, float]:
    """The distance on each stream, the noise floor, and the size of a sketch."""
    core = compiled(method)
    segments, run.describe = core.segments(), lambda index: "xy"[index % 2]
    jobs = [(space, stream) for stream in range(_REPEATS) for space in pair]
    vectors = core.sketch(jobs, run.until(0.55)).reshape(_REPEATS, 2, -1)

    def between(a: Any, b: Any) -> float:
        return math.fsum(_core.terms(a, b, segments, method.p))

    def floor(side: int) -> float:
        own = np.ascontiguousarray(vectors[:, side])
        return float(np.percentile(_core.pdist(own, segments, method.p, run.until(0.55)), 95))

    size = sum(between(vector, np.zeros_like(vector)) for vector in vectors[0])
    return [between(*sketches) for sketches in vectors], max(floor(0), floor(1)), size
