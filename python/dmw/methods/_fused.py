"""The fused method."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw.methods import _fields
from dmw.methods._profile import Profile
from dmw.methods._tuples import Sliced
from dmw.spaces import features
from dmw.spaces.space import Space

# The pairs drawn from a space, unless all are listed.
_PAIRS = 8192


@dataclass(frozen=True)
class Fused:
    """Structure and features together: the method for spaces with labels or attributes.

    ::

        distance = (1 - alpha) * structure + alpha * (colours + attributes + joint / 2)

    ``colours`` is the total variation between the laws of a point's Weisfeiler-Lehman colour,
    averaged over the rounds. ``attributes`` is the sliced distance between the laws of a point's
    smoothed attributes. ``joint`` is the sliced distance between the laws of a pair's distance and
    features together, which sees where each label sits. The three have no unit.
    ``docs/fused.md`` gives the details.

    Parameters
    ----------
    structure
        A :class:`Profile` or a :class:`Sliced`, whose ``p`` the sliced terms share. Unless it
        normalises, its term is in the spaces' units.
    alpha
        The weight of the features, from 0 to 1.
    depth
        The rounds of neighbourhood refinement on a graph, up to 32. A graph with no labels starts
        from its degrees.
    attribute_scale
        The unit of each column of attributes, as from :func:`attribute_scale`. ``None`` leaves
        attributes out, except that estimators then learn it; ``()`` always leaves them out.
    seed
        Fixes the directions and the pairs of the feature part.

    Examples
    --------
    >>> from dmw import Space, distance
    >>> path = [(0, 1), (1, 2), (2, 3)]
    >>> x, y = (Space.from_edges(path, labels=list(word)) for word in ("AABB", "ABAB"))
    >>> distance(x, y, Profile()), distance(x, y, Fused(depth=0)) > 0.01
    (0.0, True)
    """

    structure: Sliced | Profile = Profile(normalize="mean")
    alpha: float = 0.5
    depth: int = 3
    attribute_scale: Sequence[float] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.structure, Sliced | Profile):
            raise TypeError(f"structure is {self.structure!r}; it must be a Profile or a Sliced")
        _fields.core(self.structure, 1).segments()  # This refuses settings that give no sketch.
        scale = self.attribute_scale
        _fields.store(
            self,
            alpha=checks.fraction("alpha", self.alpha),
            depth=checks.whole("depth", self.depth, 0, 32),
            attribute_scale=None if scale is None else _attribute_scale(scale),
            seed=checks.whole("seed", self.seed, 0, 2**64 - 1),
        )

    @property
    def p(self) -> float:
        """The exponent of the structure."""
        return self.structure.p

    def _parts(self) -> list[int | str]:
        laws = ["joint", "attributes"] if self.attribute_scale else ["joint"]
        return [*self.structure._parts(), *laws, "colours"]

    def _directions(self) -> Floats:
        own = _fields.core(self, 1).directions()
        return np.concatenate([self.structure._directions(), own])

    def _blocks(self) -> list[int]:
        laws = 2 if self.attribute_scale else 1
        return [*self.structure._blocks(), *[_core.Fused.BLOCKS] * laws]

    def _compile(self, boost: int) -> _core.Fused:
        structure, scale = _fields.core(self.structure, boost), self.attribute_scale or ()
        return _core.Fused(structure, self.alpha, self.depth, scale, boost * _PAIRS, self.seed)

    def _features(self, space: Space) -> tuple[Any, Any]:
        labels = None if space.labels is None else features.codes(space.labels)
        return labels, space.attributes if self.attribute_scale else None

    def _ignores_listing(self, space: Space) -> bool:
        is_listed = len(space) <= _core.Fused.LISTED_POINTS and space._core.is_uniform()
        return (self.alpha == 1 or self.structure._ignores_listing(space)) and (
            self.alpha == 0 or is_listed or space._core.is_ordered()
        )


def _attribute_scale(given: Any) -> tuple[float, ...]:
    scales = checks.floats("attribute_scale", given, 0, 1).reshape(-1)
    is_bad = ~((scales > 0) & (scales < math.inf))
    if is_bad.any():
        entry = checks.first_entry("attribute_scale", scales, is_bad)
        raise ValueError(f"{entry}; scales must be positive and finite")
    return tuple(scales.tolist())
