"""The methods that compare laws of distance vectors."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw.methods import _fields
from dmw.methods._fields import Normalize
from dmw.spaces.space import Space, as_space

OrderWeights: TypeAlias = Literal["inverse", "sqrt_inverse", "uniform"] | Sequence[float]

MAX_ORDER = 128

_WEIGHT_POWERS = {"inverse": -1.0, "sqrt_inverse": -0.5, "uniform": 0.0}


class _Tuples:
    """What the methods that draw tuples have in common."""

    orders: Sequence[int]
    order_weights: OrderWeights
    n_samples: int | Literal["all"]
    sampling: Literal["balanced", "iid"]
    normalize: Normalize
    seed: int

    @property
    def weights(self) -> tuple[float, ...]:
        """The weight of each order. They sum to 1."""
        given = self.order_weights
        raw = [n ** _WEIGHT_POWERS[given] for n in self.orders] if isinstance(given, str) else given
        scaled = [weight / max(raw) for weight in raw]
        return tuple(weight / math.fsum(scaled) for weight in scaled)

    def sample(self, space: Any, order: int) -> Floats:
        """The (K, N) distance vectors used for one order, with pairs as in ``np.triu_indices``.

        Where the exact law of order 2 is used, these are its K block means. With
        ``n_samples="all"`` they are those of every tuple of points that have mass, the last point
        changing fastest, and each weighs the product of its points' masses.
        """
        order = checks.whole("order", order, 2, MAX_ORDER)
        values = self._sampler().vectors(as_space(space, "space")._core, order)
        return values.reshape(-1, math.comb(order, 2))

    def _parts(self) -> list[int | str]:
        return list(self.orders)

    def _sampler(self, boost: int = 1) -> _core.Sampler:
        count, is_balanced = _fields.count(self.n_samples, boost), self.sampling == "balanced"
        return _core.Sampler(self.orders, count, is_balanced, self.normalize, self.seed)

    def _checked_orders(self) -> dict[str, Any]:
        checks.choice("sampling", self.sampling, "balanced", "iid")
        orders = _orders(self.orders)
        return {"orders": orders, "order_weights": _order_weights(self.order_weights, len(orders))}


@dataclass(frozen=True)
class Sliced(_Tuples):
    """Sliced multi-scale DMW, the default method.

    For each order n it draws K tuples of n points from each space, projects their distance
    vectors on L directions θ, and compares the projected laws::

        distance = sum over n of  weight[n] * (mean over θ of  W_p(θ·X, θ·Y) ** p) ** (1 / p)

    The result is an estimate: it can fall on either side of its population value, and above GW.

    Parameters
    ----------
    orders
        The tuple sizes n, from 2 to 128. Points are drawn with replacement, and lower orders use
        the first points of the highest order's tuples.
    order_weights
        ``"inverse"`` (1/n), ``"sqrt_inverse"``, ``"uniform"``, or a number for each order. They
        are scaled to sum to 1.
    p
        The exponent, at least 1.
    n_samples
        K. ``"all"`` lists every tuple, which gives the population value on small spaces.
    n_projections
        L. Order 2 has a single direction.
    n_quantiles
        How many block means of each direction's quantile function to keep; order 2 keeps eight
        times as many. This never raises the distance. ``None`` keeps all K values.
    directions
        ``"orthogonal"``: stacked orthonormal frames. ``"sphere"``: independent unit vectors.
        ``"dual"``: scaled so that the population value is at most GW_p (Proposition 5.14).
    sampling
        ``"balanced"``: low-discrepancy tuples along an order derived from the geometry, and the
        exact law at order 2 where that is cheap. ``"iid"``: independent tuples (Algorithm 1).
    normalize
        Divide each space's distances by its ``"diameter"`` or its ``"mean"`` distance.
    seed
        Fixes the directions and the tuples.

    Examples
    --------
    >>> from dmw import Space, distance
    >>> x, y = Space.from_distances([1.0]), Space.from_distances([4.0])
    >>> distance(x, y, Sliced(orders=(2,)))
    1.5
    """

    orders: Sequence[int] = (2, 3, 4, 6)
    order_weights: OrderWeights = "inverse"
    p: float = 1
    n_samples: int | Literal["all"] = 2048
    n_projections: int = 32
    n_quantiles: int | None = 32
    directions: Literal["orthogonal", "sphere", "dual"] = "orthogonal"
    sampling: Literal["balanced", "iid"] = "balanced"
    normalize: Normalize = None
    seed: int = 0

    def __post_init__(self) -> None:
        checks.choice("directions", self.directions, "orthogonal", "sphere", "dual")
        _fields.settle(
            self,
            **self._checked_orders(),
            n_projections=checks.whole("n_projections", self.n_projections, 1, 10**6),
            n_quantiles=None
            if self.n_quantiles is None
            else checks.whole("n_quantiles", self.n_quantiles, 1, 10**6, ", or None"),
        )

    def projections(self, order: int) -> Floats:
        """The (L, N) directions used for one order. They depend on the method alone."""
        order = checks.whole("order", order, 2, MAX_ORDER)
        core: _core.Method = _fields.core(self, 1)
        return core.projections(order).reshape(-1, math.comb(order, 2))

    def _directions(self) -> Floats:
        return np.concatenate([self.projections(order).ravel() for order in self.orders])

    def _blocks(self) -> list[int]:
        sizes = zip(_fields.core(self, 1).segments(), self.orders, strict=True)
        return [length // len(self.projections(order)) for length, order in sizes]

    def _compile(self, boost: int) -> _core.Method:
        return _core.Method.sliced(
            self._sampler(boost),
            self.weights,
            self.p,
            self.n_projections,
            self.n_quantiles,
            self.directions,
        )

    def _ignores_listing(self, space: Space) -> bool:
        return self.n_samples == "all" or (self.sampling == "balanced" and space._core.is_ordered())


@dataclass(frozen=True)
class Full(_Tuples):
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
    n_samples: int | Literal["all"] = 1024
    epsilon: float | None = None
    sampling: Literal["balanced", "iid"] = "balanced"
    normalize: Normalize = None
    seed: int = 0

    def __post_init__(self) -> None:
        epsilon = None if self.epsilon is None else checks.positive("epsilon", self.epsilon)
        if epsilon is not None and not 1e-9 <= epsilon <= 1e9:
            raise ValueError(f"epsilon is {epsilon!r}; it must be from 1e-9 to 1e9, or None")
        _fields.settle(self, **self._checked_orders(), epsilon=epsilon)
        if self.p > 16:
            raise ValueError(f"p is {self.p}; above 16, transport costs span more than a float can")


def _orders(given: Any) -> tuple[int, ...]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    orders = tuple(checks.whole(f"orders[{i}]", n, 2, MAX_ORDER) for i, n in enumerate(listed))
    if not orders or len(set(orders)) < len(orders):
        raise ValueError(f"orders is {orders}; it must list at least one order, and each only once")
    return orders


def _order_weights(given: Any, count: int) -> Any:
    if isinstance(given, str):
        return checks.choice("order_weights", given, *_WEIGHT_POWERS)
    weights = checks.floats("order_weights", given, 1)
    if (
        len(weights) != count
        or not np.isfinite(weights).all()
        or weights.min() < 0
        or not weights.any()
    ):
        raise ValueError(
            f"order_weights is {given!r}; it needs a finite, non-negative number for each of the "
            f"{count} orders, and not all of them zero"
        )
    return tuple(weights.tolist())
