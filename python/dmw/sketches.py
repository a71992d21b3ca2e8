"""Sketches: one vector of fixed length for each space."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmw import _checks, _graphs
from dmw._run import Run
from dmw.methods import Method, Sliced, compiled
from dmw.space import Space, as_space


@dataclass(frozen=True, eq=False, repr=False)
class Sketches:
    """The sketches of some spaces under one method, as :func:`sketch` returns them.

    Indexing by a position, a slice, an array of positions or a mask gives ``Sketches`` again.

    Attributes
    ----------
    vectors
        A read-only float32 row for each space. At p=1 the l1 distance between two rows is the
        distance between their spaces, so other libraries can index them.
    method
        The method that made them.
    names
        The keys of the dict that was sketched, or else ``None``.
    """

    vectors: NDArray[np.float32]
    method: Method
    names: tuple[Hashable, ...] | None = None

    def __post_init__(self) -> None:
        vectors = np.require(self.vectors, np.float32, ("C", "A"))
        width = sum(compiled(self.method).segments())
        if vectors.ndim != 2 or vectors.shape[1] != width:
            raise ValueError(
                f"vectors has shape {vectors.shape}, but this method's rows are {width} long"
            )
        if vectors.size and not np.isfinite([vectors.min(), vectors.max()]).all():
            raise ValueError("vectors must be finite")
        if self.names is not None and len(self.names) != len(vectors):
            raise ValueError(f"there are {len(self.names)} names for {len(vectors)} sketches")
        object.__setattr__(self, "vectors", _checks.frozen(vectors.view()))

    @classmethod
    def concatenate(cls, parts: Iterable[Sketches]) -> Sketches:
        """All the rows of ``parts``, which must share a method. Unnamed rows get the name None."""
        parts = list(parts)
        if not parts or not all(isinstance(part, Sketches) for part in parts):
            raise TypeError("parts must be a list of at least one Sketches")
        method = common_method(part.method for part in parts)
        names = None
        if any(part.names is not None for part in parts):
            names = tuple(name for part in parts for name in part.names or [None] * len(part))
        return cls(np.concatenate([part.vectors for part in parts]), method, names)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, index: Any) -> Sketches:
        if isinstance(index, slice):
            return Sketches(self.vectors[index], self.method, self.names and self.names[index])
        rows = np.arange(len(self))[index].reshape(-1)
        names = self.names and tuple(self.names[row] for row in rows)
        return Sketches(self.vectors[rows], self.method, names)

    def __iter__(self) -> Iterator[Sketches]:
        return (self[row : row + 1] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Sketches, (self.vectors, self.method, self.names)

    def __repr__(self) -> str:
        return f"<{len(self):,} sketches by {self.method}>"


def sketch(
    spaces: Iterable[Any] | Mapping[Any, Any],
    method: Method = Sliced(),
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> Sketches:
    """Sample each space once, so that it can be compared with any number of others.

    A sketch depends on its space and the method alone, so sketches made at different times can be
    compared and concatenated.

    Parameters
    ----------
    spaces
        Spaces or graphs. The keys of a dict become :attr:`Sketches.names`.
    workers
        The number of threads. ``None`` uses all available cores, up to ``OMP_NUM_THREADS``.
    progress
        Whether to show a bar. ``None`` shows one on a terminal or in a notebook after a second.

    Examples
    --------
    >>> import networkx as nx
    >>> sketches = sketch({"path": nx.path_graph(9), "star": nx.star_graph(8)})
    >>> sketches.names, sketches.vectors.shape
    (('path', 'star'), (2, 3328))
    """
    method = Sliced() if method is None else method
    with Run(workers, progress) as run:
        return Batch.of(spaces, "spaces").sketch(method, run)


class Batch(NamedTuple):
    """The spaces of one argument, and how errors refer to each."""

    argument: str
    spaces: Sequence[Space]
    names: tuple[Hashable, ...] | None

    @classmethod
    def of(cls, things: Any, argument: str) -> Batch:
        if isinstance(things, Space) or _graphs.is_graph(things):
            return cls(argument, [as_space(things, argument)], None)
        if isinstance(things, Sketches | str | bytes) or not isinstance(things, Iterable):
            raise TypeError(
                f"{argument} is a {type(things).__name__}; it must be a list or dict of spaces"
            )
        names = tuple(things) if isinstance(things, Mapping) else None
        items = things.values() if isinstance(things, Mapping) else things
        describe = cls(argument, [], names).describe
        return cls(argument, [as_space(item, describe(i)) for i, item in enumerate(items)], names)

    def describe(self, index: int) -> str:
        return f"{self.argument}[{self.names[index] if self.names else index!r}]"

    def sketch(self, method: Method, run: Run, streams: Iterable[int] | None = None) -> Sketches:
        """Each space is sampled on its entry of ``streams``; different ones are independent."""
        core, run.describe = compiled(method), self.describe
        streams = [0] * len(self.spaces) if streams is None else streams
        vectors = core.sketch(
            [(s._core, k) for s, k in zip(self.spaces, streams, strict=True)], run
        )
        return Sketches(vectors.reshape(-1, sum(core.segments())), method, self.names)


def common_method(methods: Iterable[Method]) -> Method:
    """The one method that all of these are, or ``Sliced()`` if there are none."""
    first, *others = list(methods) or [Sliced()]
    compiled(first)
    for other in others:
        if other != first:
            names = [field.name for field in fields(first)] if type(other) is type(first) else []
            differences = ", ".join(
                f"{name}={getattr(first, name)!r} against {getattr(other, name)!r}"
                for name in names
                if getattr(first, name) != getattr(other, name)
            )
            raise ValueError(
                "sketches of different methods cannot be compared "
                f"({differences or f'{first} against {other}'}); sketch all spaces with one method"
            )
    return first
