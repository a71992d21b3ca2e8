"""Spaces on their way into the core."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dmw import _core
from dmw._base.run import Run
from dmw._contents import Contents
from dmw._rows import Rows
from dmw.methods import Fused, Method, compiled, sketching
from dmw.sketches import Sketches, holding
from dmw.spaces import features
from dmw.spaces.space import Space, as_space


@dataclass(frozen=True)
class Batch:
    """Some spaces, how errors refer to each, and their names if they have any."""

    spaces: Sequence[Space]
    titles: Sequence[str]
    names: tuple[Hashable, ...] | None = None

    @classmethod
    def pair(cls, x: Any, y: Any) -> Batch:
        return cls([as_space(x, "x"), as_space(y, "y")], "xy")

    def __add__(self, other: Batch) -> Batch:
        return Batch([*self.spaces, *other.spaces], [*self.titles, *other.titles])

    def __len__(self) -> int:
        return len(self.spaces)

    def __getitem__(self, index: slice) -> Batch:
        return Batch(self.spaces[index], self.titles[index])

    def kinds(self) -> list[features.Kind]:
        return [
            features.Kind(
                s.labels is not None, 0 if s.attributes is None else s.attributes.shape[1]
            )
            for s in self.spaces
        ]

    def attribute_scale(self) -> tuple[float, ...] | None:
        """See :func:`dmw.attribute_scale`."""
        features.require_alike(self.kinds(), self.titles)
        tables = [space.attributes for space in self.spaces if space.attributes is not None]
        if not tables or not tables[0].size:
            return None
        values, masses = np.concatenate(tables), np.concatenate([s.measure for s in self.spaces])
        values, masses = values[masses > 0], masses[masses > 0] / len(self)
        sizes = np.abs(values).max(axis=0)
        sizes[sizes == 0] = 1
        # In these units no square overflows, and rounding leaves a constant column near 0.
        values = values / sizes - values[0] / sizes
        deviations = np.sqrt(masses @ (values - masses @ values) ** 2)
        return tuple((sizes * np.where(deviations > 1e-12, deviations, 1)).tolist())

    def on_streams(self, run: Run, streams: Iterable[int] | None) -> list[tuple[_core.Space, int]]:
        """The spaces as the core takes them. Samplings on different streams are independent."""
        run.describe = self.titles.__getitem__
        streams = [0] * len(self.spaces) if streams is None else streams
        return [(space._core, stream) for space, stream in zip(self.spaces, streams, strict=True)]

    def sketch(
        self, method: Method, run: Run, streams: Iterable[int] | None = None, boost: int = 1
    ) -> Sketches:
        """``boost`` multiplies the number of tuples."""
        method, spaces, kind = sketching(method), self.on_streams(run, streams), None
        core: Any = compiled(method, boost)
        if isinstance(method, Fused):
            kind = self._require_features(method)
            dense, *sparse = core.sketch(spaces, list(map(method._features, self.spaces)), run)
        else:
            dense, sparse = core.sketch(spaces, run), []
        rows = Rows(dense.reshape(-1, sum(core.segments())), *sparse)
        is_invariant = np.array([method._ignores_listing(space) for space in self.spaces], bool)
        return holding(Contents(rows, method, self.names, is_invariant, kind))

    def _require_features(self, method: Fused) -> features.Kind | None:
        """Check that the spaces suit the method and each other, and return their kind."""
        kinds, scale = self.kinds(), method.attribute_scale
        if not kinds:
            return None
        features.require_alike(kinds, self.titles)
        is_labelled, n_attributes = kinds[0]
        if scale is None and n_attributes and not is_labelled:
            raise ValueError(
                f"{self.titles[0]} has attributes but no labels, and attribute_scale is None, "
                "which would leave them out; pass attribute_scale=dmw.attribute_scale(spaces)"
            )
        if scale and len(scale) != n_attributes:
            raise ValueError(
                f"{self.titles[0]} has {kinds[0]}, but attribute_scale is for {len(scale)}"
            )
        return kinds[0]
