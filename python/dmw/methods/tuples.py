"""What the methods that draw tuples have in common: their orders, and their samples."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw.methods.base import SAMPLING_FLAGS, Normalize, SampleSize, checked_sampling, sample_count
from dmw.spaces import SpaceLike, as_space

OrderWeights: TypeAlias = Literal["inverse", "sqrt_inverse", "uniform"] | Sequence[float]

MAX_ORDER = 128

TUPLE_FLAGS = SAMPLING_FLAGS | {"orders": "the tuple sizes, as in 2,3,4,6"}

_WEIGHT_POWERS = {"inverse": -1.0, "sqrt_inverse": -0.5, "uniform": 0.0}


class TupleSampling:
    """A mixin for a method that has these fields."""

    orders: Sequence[int]
    order_weights: OrderWeights
    p: float
    n_samples: SampleSize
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

    def sample(self, space: SpaceLike, order: int) -> Floats:
        """The distance vectors that the method uses for one order.

        Returns
        -------
        vectors
            A (K, N) array, with pairs as in ``np.triu_indices``. Where the exact law of order 2 is
            used, these are its K block means. With ``n_samples="all"`` they are those of every
            tuple of points that have mass, the last point changing fastest, and each weighs the
            product of its points' masses.
        """
        order = self.orders[self._position_of(order)]
        values = self._sampler().vectors(as_space(space, "space")._core, order)
        return values.reshape(-1, math.comb(order, 2))

    @property
    def _parts(self) -> Sequence[int]:
        return self.orders

    def _position_of(self, order: int) -> int:
        if checks.whole("order", order, 2, MAX_ORDER) not in self.orders:
            raise ValueError(f"order is {order}, but the method's orders are {list(self.orders)}")
        return self.orders.index(order)

    def _sampler(self, oversampling: int = 1) -> _core.Sampler:
        count, is_balanced = sample_count(self.n_samples, oversampling), self.sampling == "balanced"
        return _core.Sampler(self.orders, count, is_balanced, self.normalize, self.seed)

    def _checked_sampling(self) -> dict[str, Any]:
        checks.choice("sampling", self.sampling, "balanced", "iid")
        orders = _orders(self.orders)
        weights = _order_weights(self.order_weights, len(orders))
        shared = checked_sampling(self.p, self.n_samples, self.normalize, self.seed)
        return {"orders": orders, "order_weights": weights, **shared}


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
