"""The profile method."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw.methods import _fields
from dmw.methods._fields import Normalize
from dmw.spaces.space import Space


@dataclass(frozen=True)
class Profile:
    """The law of the points' own distance laws. It follows GW more closely than ``Sliced``.

    Each point gets Q block means of the quantile function of its distance to a random point.
    Each of those Q columns then gets Q block means of its own quantile function. Over the Q * Q
    entries::

        distance = (mean of |difference| ** p) ** (1 / p)

    When it is exact this uses no randomness, and is at most GW_p up to rounding.

    Parameters
    ----------
    p
        The exponent, at least 1.
    n_quantiles
        Q, up to 1,024.
    n_samples
        Spaces of up to this many points are done exactly, as are all with ``"all"``. From a
        larger space this many points are drawn by the measure, each with all its distances.
    normalize
        Divide each space's distances by its ``"diameter"`` or its ``"mean"`` distance.
    seed
        Fixes the points drawn.

    Examples
    --------
    >>> from dmw import Space, distance
    >>> distance(Space.from_distances([1.0]), Space.from_distances([4.0]), Profile())
    1.5
    """

    p: float = 1
    n_quantiles: int = 32
    n_samples: int | Literal["all"] = 1024
    normalize: Normalize = None
    seed: int = 0

    def __post_init__(self) -> None:
        _fields.settle(self, n_quantiles=checks.whole("n_quantiles", self.n_quantiles, 1, 1024))

    def _parts(self) -> list[int | str]:
        return ["profile"]

    def _directions(self) -> Floats:
        return np.zeros(0)

    def _blocks(self) -> list[int]:
        return [self.n_quantiles]

    def _compile(self, boost: int) -> _core.Method:
        count = _fields.count(self.n_samples, boost)
        return _core.Method.profile(self.p, self.n_quantiles, count, self.normalize, self.seed)

    def _ignores_listing(self, space: Space) -> bool:
        return self.n_samples == "all" or len(space) <= self.n_samples or space._core.is_ordered()
