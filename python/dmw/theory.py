"""The paper's bounds, as formulas. Numbers refer to Xu and Wu, arXiv:2605.14981.

They are worst-case guarantees, and usually far from tight; :func:`dmw.compare` measures the actual
error. ``diameter`` is R, the larger of the two spaces' diameters, after any normalisation.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dmw._base import checks
from dmw._base.arrays import Floats

__all__ = [
    "concentration_radius",
    "direction_error",
    "directions_needed",
    "finite_space_gap",
    "oracle_order_weights",
    "powered_concentration_radius",
]


def oracle_order_weights(bounds: ArrayLike, temperature: float | None = None) -> Floats:
    """The order weights that minimise a weighted error bound (Proposition 5.24).

    Assumes that ``bounds`` holds an upper bound B on the total error of each order. With no
    ``temperature`` the best orders share all the weight; otherwise the weights are proportional
    to ``exp(-B / temperature)``. Returns a weight for each order; they sum to 1.

    >>> oracle_order_weights([0.3, 0.1, 0.2])
    array([0., 1., 0.])
    """
    found = checks.finite("bounds", checks.floats("bounds", bounds, 1))
    if not len(found):
        raise ValueError("bounds is empty; it needs a bound for each order")
    excess = found - found.min()
    if temperature is None:
        weights = (excess == 0).astype(np.float64)
    else:
        weights = np.exp(-excess / checks.positive("temperature", temperature))
    shares: Floats = weights / weights.sum()
    return shares


def finite_space_gap(
    order: int, sizes: Sequence[int], diameters: Sequence[float], p: float = 1
) -> float:
    """How far the population value of ``Full`` at one order can lie below GW_p (Corollary 4.5).

    Assumes two finite spaces, with the given numbers of points m and diameters R. Returns the
    sum over both of ``2 R (sqrt(m / n) / 2) ** (1 / p)``.

    >>> finite_space_gap(100, sizes=(4, 9), diameters=(1, 1))
    0.5
    """
    if len(sizes) != 2 or len(diameters) != 2:
        raise ValueError("sizes and diameters must each have two entries, one for each space")
    order, p = checks.whole("order", order, 2, 2**63), checks.exponent(p)
    return math.fsum(
        2
        * _length("diameters", diameter)
        * (math.sqrt(_count("sizes", size) / order) / 2) ** (1 / p)
        for size, diameter in zip(sizes, diameters, strict=True)
    )


def concentration_radius(
    n_samples: int, diameter: float, p: float = 1, delta: float = 0.05
) -> float:
    """How far sampled ``Full`` strays, beyond its bias, with probability 1 - delta (Theorem 5.2).

    Assumes K independent tuples of one order from each space (``sampling="iid"``). Returns
    ``R K ** (1/2 - 1/p) sqrt(log(2 / delta))``, which shrinks with K only for p < 2. It leaves
    out the bias: the expected distances from the two samples to their laws.

    >>> round(concentration_radius(1024, diameter=1), 3)
    0.06
    """
    rate = math.pow(_count("n_samples", n_samples), 1 / 2 - 1 / checks.exponent(p))
    return _length("diameter", diameter) * rate * math.sqrt(math.log(2 / _chance("delta", delta)))


def powered_concentration_radius(
    n_samples: int, diameter: float, p: float = 1, delta: float = 0.05
) -> float:
    """How far the p-th power of sampled ``Full`` strays from its own mean (Theorem 5.4).

    Assumes independent tuples of one order. Returns ``R ** p sqrt(log(2 / delta) / K)``, within
    which it lies with probability 1 - delta.

    >>> round(powered_concentration_radius(1024, diameter=2, p=2), 2)
    0.24
    """
    return concentration_radius(n_samples, 1, 1, delta) * _power(diameter, p)


def direction_error(n_projections: int, diameter: float, p: float = 1) -> float:
    """The mean error in the p-th power of ``Sliced`` that is due to L directions (Theorem 5.18).

    Assumes independent directions in the dual ball (``directions="dual"``) and one order.
    Returns a bound on that error, ``R ** p / (2 sqrt(L))``.

    >>> direction_error(25, diameter=1)
    0.1
    """
    return _power(diameter, p) / (2 * math.sqrt(_count("n_projections", n_projections)))


def directions_needed(
    signal: float, diameter: float, p: float = 1, gamma: float = 0.5, delta: float = 0.05
) -> int:
    """The directions that keep a share 1 - gamma of a signal's p-th power (Corollary 5.19).

    Assumes ``directions="dual"``, one order, and a population value of at least ``signal``.
    Returns the least ``L >= (R / signal) ** (2 p) log(1 / delta) / (2 gamma ** 2)``; that many do
    so with probability 1 - delta.

    >>> directions_needed(0.1, diameter=1)
    600
    """
    ratio = _power(_length("diameter", diameter) / checks.positive("signal", signal), p)
    risk = -math.log(_chance("delta", delta))
    return max(1, math.ceil((ratio / _chance("gamma", gamma)) ** 2 * risk / 2))


def _count(name: str, value: int) -> int:
    return checks.whole(name, value, 1, 2**63)


def _chance(name: str, value: float) -> float:
    return checks.positive(name, value, below=1)


def _length(name: str, value: float) -> float:
    return 0.0 if value == 0 else checks.positive(name, value)


def _power(diameter: float, p: float) -> float:
    return math.pow(_length("diameter", diameter), checks.exponent(p))
