"""Unsliced DMW."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from dmw._base import checks, parallel
from dmw._base.run import Run
from dmw.methods.base import BlindSpot, Method, Normalize, SampleSize, on_streams
from dmw.methods.full.transport import Law, wasserstein
from dmw.methods.tuples import TUPLE_FLAGS, OrderWeights, TupleSampling
from dmw.spaces import Space

# Up to this many vectors a solve is too quick to need a thread of its own.
_QUICK = 1024


@dataclass(frozen=True)
class Full(TupleSampling, Method):
    """Unsliced DMW: optimal transport between the laws of the distance vectors themselves.

    With the cost ``mean(|x - y| ** p)`` over the entries of two vectors::

        distance = sum over n of  weight[n] * (least transport cost) ** (1 / p)

    The population value never falls with the order, and is at most GW_p. A sampled value is biased
    upward, the more so the higher the order. There is no sketch: every pair needs its own solve.

    Parameters
    ----------
    epsilon
        ``None`` solves exactly. A number selects Sinkhorn's algorithm, regularised by that share
        of the mean cost. The result is then the cost of the entropic plan, which is above the
        exact one, even between a space and itself.
    orders, order_weights, p, n_samples, sampling, normalize, seed
        As in :class:`Sliced`. POT (the extra ``ot``) makes exact solves several times faster, and
        ``n_samples="all"`` needs it.

    Examples
    --------
    >>> from dmw import Space, distance
    >>> x, y = Space.from_distances([2, 1, 1, 1, 1, 2]), Space.from_distances([2, 2, 1, 1, 1, 1])
    >>> round(distance(x, y, Full(orders=(3,), n_samples="all")), 12)
    0.0625
    """

    orders: Sequence[int] = (4,)
    order_weights: OrderWeights = "inverse"
    p: float = 1
    n_samples: SampleSize = 1024
    epsilon: float | None = None
    sampling: Literal["balanced", "iid"] = "balanced"
    normalize: Normalize = None
    seed: int = 0

    _flags = TUPLE_FLAGS

    def __post_init__(self) -> None:
        epsilon = None if self.epsilon is None else checks.positive("epsilon", self.epsilon)
        if epsilon is not None and not 1e-9 <= epsilon <= 1e9:
            raise ValueError(f"epsilon is {epsilon!r}; it must be from 1e-9 to 1e9, or None")
        self._set_checked(**self._checked_sampling(), epsilon=epsilon)
        if self.p > 16:
            raise ValueError(f"p is {self.p}; above 16, transport costs span more than a float can")

    def _blind_spot(self, space: Space, stream: int, oversampling: int, run: Run) -> BlindSpot:
        return BlindSpot(*self._sampler(oversampling).blind_spot(space._core, stream, self.p, run))

    def _terms(
        self,
        spaces: Sequence[Space],
        titles: Sequence[str],
        pairs: Sequence[tuple[int, int]],
        run: Run,
        streams: Sequence[int] | None = None,
    ) -> list[list[float]]:
        # Every space is sampled once, however many pairs it is in. That is one step of the bar.
        steps, run.titles = run.over(range(len(pairs) + 1)), titles
        next(steps)
        laws = [
            [Law(vectors.reshape(len(masses), -1), masses) for vectors, masses in of_space]
            for of_space in self._sampler().laws(on_streams(spaces, streams), run)
        ]

        def solve(pair: tuple[int, int], inner: Run) -> list[float]:
            orders = zip(self.weights, laws[pair[0]], laws[pair[1]], strict=True)
            is_sampled = self.n_samples != "all"
            return [
                weight * wasserstein(x, y, self.p, self.epsilon, is_sampled, inner)
                for weight, x, y in orders
            ]

        if len(pairs) == 1 and all(len(law.masses) <= _QUICK for side in laws for law in side):
            return [solve(pairs[0], run)]
        # SciPy's and POT's solvers release the GIL but ignore signals, so this thread only waits.
        with closing(parallel.in_threads(solve, pairs, run)) as results:
            return [next(results) for _ in steps]
