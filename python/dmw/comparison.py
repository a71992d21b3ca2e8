"""A distance with its error bars."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dmw import _plots
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw._base.run import Run
from dmw._batch import Batch
from dmw._pairs import by_part, rounding_error, terms
from dmw.methods import Full, Fused, Method, Profile, Sliced, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The independent samplings of each space.
_REPEATS = 20

# How many times larger the reference sampling is: the first of these that is within the limits.
_BOOSTS = (16, 4, 2)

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
        ``"profile"``, and ``Fused`` adds ``"joint"``, ``"attributes"`` and ``"colours"``.
    noise_by_order
        The noise floor of each part.
    method
        The method used.
    """

    distance: float
    standard_error: float
    noise_floor: float
    by_order: Mapping[int | str, float]
    noise_by_order: Mapping[int | str, float] = field(repr=False)
    method: Method = field(repr=False)
    _plausible: _Range = field(repr=False)
    _laws: Floats = field(repr=False, compare=False)

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """An interval for what unlimited tuples would give, with the same directions and blocks.

        It allows for the upward bias of a sampled distance, always contains :attr:`distance`, and
        errs on the wide side.
        """
        tail = (1 - checks.positive("level", level, below=1)) / 2
        low, high, boost = self._plausible
        # Twice the standard error of the range's ends, since that is itself a rough estimate.
        margin = -statistics.NormalDist().inv_cdf(tail) * 2 * self.standard_error / math.sqrt(boost)
        return max(0.0, min(low - margin, self.distance)), max(high + margin, self.distance)

    def plot(self, names: tuple[str, str] = ("x", "y")) -> Figure:
        """Draw the two laws of distances, and each part against its noise floor.

        This needs the extra ``plot``.
        """
        unit = _geometric(self.method).normalize
        return _plots.comparison(self._laws, names, unit, self.by_order, self.noise_by_order)


class _Range(NamedTuple):
    """Where the population value lies, apart from the error of ``boost`` times the tuples."""

    low: float
    high: float
    boost: int = _BOOSTS[0]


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
    # Position 2r holds x on stream r, and position 2r + 1 holds y.
    copies, parts, found = Batch([*pair.spaces] * _REPEATS, "xy" * _REPEATS), method._parts(), None
    with Run(workers, progress) as run:
        # This needs the most memory, so it comes first, and a refusal is immediate.
        if isinstance(method, Fused) or method.n_samples != "all":
            found = (_resample_full if isinstance(method, Full) else _resample)(copies, method, run)
        (own,) = terms(pair, [(0, 1)], method, run.until(1.0))
        distance, laws = math.fsum(own), _laws(pair, method, run.within())
    if found is None or found.is_exactly(distance):
        found = _Resampling([0.0, 0.0], np.zeros((len(parts), 2, 1)), _Range(distance, distance))
    repeats, noise, plausible = found

    def floor(distances: Floats) -> float:
        return float(np.percentile(distances, 95, axis=1).max())

    by_order, floors = (dict(zip(parts, row, strict=True)) for row in (own, map(floor, noise)))
    error, total = statistics.stdev(repeats), floor(noise.sum(axis=0))
    return Comparison(distance, error, total, by_order, floors, method, plausible, laws)


class _Resampling(NamedTuple):
    repeats: list[float]  # The distance on each stream.
    noise: Floats  # For each part, and for x and y, the distances between its own samplings.
    plausible: _Range

    def is_exactly(self, distance: float) -> bool:
        middle = (self.plausible.low + self.plausible.high) / 2
        return not self.noise.any() and math.isclose(middle, distance, rel_tol=1e-12)


def _geometric(method: Method) -> Sliced | Full | Profile:
    return method.structure if isinstance(method, Fused) else method


def _laws(pair: Batch, method: Method, run: Run) -> Floats:
    """For each space, block means of the quantile function of a random distance."""
    vectors = pair.sketch(Sliced((2,), normalize=_geometric(method).normalize), run).vectors
    return np.asarray(vectors, np.float64) * int(vectors.shape[1])


def _resample(copies: Batch, method: Method, run: Run) -> _Resampling:
    sketches = copies.sketch(method, run.until(0.55), _STREAMS)
    reference, boost = _reference(copies[:2], method, run.until(0.97))
    found = by_part(sketches, run.within())
    first, second = np.triu_indices(len(copies), 1)
    repeats = found[:, (first % 2 == 0) & (second == first + 1)].sum(axis=0).tolist()
    noise = np.stack([found[:, (first % 2 == s) & (second % 2 == s)] for s in (0, 1)], axis=1)
    # The mean distance is a convex function of the size of the noise. So the bias left in the
    # reference is at most what its smaller noise has already removed, over sqrt(boost) - 1.
    bias = (statistics.fmean(repeats) - reference) / (math.sqrt(boost) - 1)
    rounding = float(rounding_error(sketches[:2]).sum())
    low, high = reference - max(bias, 0) - rounding, reference - min(bias, 0) + rounding
    return _Resampling(repeats, noise, _Range(low, high, boost))


def _reference(pair: Batch, method: Method, run: Run) -> tuple[float, int]:
    """The distance from a fresh, larger sampling, and how many times larger that is."""

    def attempt(boost: int) -> tuple[float, int]:
        return math.fsum(terms(pair, [(0, 1)], method, run, [_REPEATS] * 2, boost)[0]), boost

    for boost in _BOOSTS[:-1]:
        with suppress(ValueError, MemoryError):
            return attempt(boost)
    return attempt(_BOOSTS[-1])


def _resample_full(copies: Batch, method: Method, run: Run) -> _Resampling:
    xs, ys = range(0, len(copies), 2), range(1, len(copies), 2)
    pairs = [*zip(xs, ys, strict=True), *pairwise([*xs, 0]), *pairwise([*ys, 1])]
    found = np.transpose(terms(copies, pairs, method, run.until(0.97), _STREAMS))
    found = found.reshape(-1, 3, _REPEATS)
    totals = found.sum(axis=0)
    # This bias shrinks too slowly to extrapolate. It is upward, and by the triangle inequality
    # at most the two samplings' distances to their laws, which the noise bounds.
    mean, bias = float(totals[0].mean()), float(totals[1:].mean(axis=1).sum())
    return _Resampling(totals[0].tolist(), found[:, 1:], _Range(mean - bias, mean))
