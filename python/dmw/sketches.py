"""Sketches: one vector of fixed length for each space."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw import _checks, _core, _graphs
from dmw._run import Run
from dmw.methods import Method, Sliced, checked, compiled, sketching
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
    is_invariant
        For each row, whether it would be the same however its space's points were listed.
    """

    vectors: NDArray[np.float32]
    method: Method
    names: tuple[Hashable, ...] | None = None
    is_invariant: NDArray[np.bool_] = field(default_factory=lambda: np.array(False))

    def __post_init__(self) -> None:
        vectors = np.require(self.vectors, np.float32, ("C", "A"))
        width = sum(compiled(sketching(self.method)).segments())
        if vectors.ndim != 2 or vectors.shape[1] != width:
            raise ValueError(
                f"vectors has shape {vectors.shape}, but this method's rows are {width} long"
            )
        if vectors.size and not np.isfinite([vectors.min(), vectors.max()]).all():
            raise ValueError("vectors must be finite")
        if self.names is not None and len(self.names) != len(vectors):
            raise ValueError(f"there are {len(self.names)} names for {len(vectors)} sketches")
        object.__setattr__(self, "vectors", _checks.frozen(vectors.view()))
        object.__setattr__(self, "is_invariant", np.broadcast_to(self.is_invariant, len(vectors)))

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
        is_invariant = np.concatenate([part.is_invariant for part in parts])
        return cls(np.concatenate([part.vectors for part in parts]), method, names, is_invariant)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, index: Any) -> Sketches:
        if isinstance(index, str):
            raise TypeError(f"sketches are indexed by position; use .names.index({index!r})")
        rows = range(len(self))
        if isinstance(index, int | np.integer):
            index = slice(rows[index], rows[index] + 1)
        if isinstance(index, slice):
            names = self.names and self.names[index]
        else:
            index = np.arange(len(self))[index].reshape(-1)
            names = self.names and tuple(self.names[row] for row in index)
        return Sketches(self.vectors[index], self.method, names, self.is_invariant[index])

    def __iter__(self) -> Iterator[Sketches]:
        return (self[row : row + 1] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Sketches, (self.vectors, self.method, self.names, self.is_invariant)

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
    with Run(workers, progress) as run:
        return Batch.of(spaces, "spaces").sketch(sketching(method), run)


@dataclass(frozen=True)
class Batch:
    """The spaces of one argument, and how errors refer to each."""

    spaces: Sequence[Space]
    describe: Callable[[int], str]
    names: tuple[Hashable, ...] | None = None

    @classmethod
    def of(cls, things: Any, argument: str) -> Batch:
        if isinstance(things, Space) or _graphs.is_graph(things):
            return cls([as_space(things, argument)], lambda _: argument)
        if isinstance(things, Sketches | str | bytes) or not isinstance(things, Iterable):
            raise TypeError(
                f"{argument} is a {type(things).__name__}; it must be a list or dict of spaces"
            )
        names = tuple(things) if isinstance(things, Mapping) else None
        items = things.values() if isinstance(things, Mapping) else things

        def describe(index: int) -> str:
            return f"{argument}[{names[index] if names else index!r}]"

        return cls([as_space(item, describe(i)) for i, item in enumerate(items)], describe, names)

    @classmethod
    def pair(cls, x: Any, y: Any) -> Batch:
        return cls([as_space(x, "x"), as_space(y, "y")], "xy".__getitem__)

    def __add__(self, other: Batch) -> Batch:
        def describe(index: int) -> str:
            return self.describe(index) if index < len(self) else other.describe(index - len(self))

        return Batch([*self.spaces, *other.spaces], describe)

    def __len__(self) -> int:
        return len(self.spaces)

    def on_streams(self, run: Run, streams: Iterable[int] | None) -> list[tuple[_core.Space, int]]:
        """The spaces as the core takes them. Samplings on different streams are independent."""
        run.describe = self.describe
        streams = [0] * len(self.spaces) if streams is None else streams
        return [(space._core, stream) for space, stream in zip(self.spaces, streams, strict=True)]

    def sketch(self, method: Method, run: Run, streams: Iterable[int] | None = None) -> Sketches:
        method, core = sketching(method), compiled(method)
        vectors = core.sketch(self.on_streams(run, streams), run).reshape(-1, sum(core.segments()))
        is_invariant = np.array([method._ignores_listing(space) for space in self.spaces], bool)
        return Sketches(vectors, method, self.names, is_invariant)


def gather(method: Method | None, **arguments: Any) -> tuple[Method, list[Sketches | Batch]]:
    """Each argument as sketches or as a batch of spaces, and the method that all agree on."""

    def classify(things: Any, name: str) -> Sketches | Batch:
        # scikit-learn hands on a subset of sketches as a list of single rows.
        if isinstance(things, list | tuple) and things and isinstance(things[0], Sketches):
            return Sketches.concatenate(things)
        return things if isinstance(things, Sketches | Batch) else Batch.of(things, name)

    items = [classify(things, name) for name, things in arguments.items()]
    methods = [item.method for item in items if isinstance(item, Sketches)]
    return common_method(methods if method is None else [checked(method), *methods]), items


def sketched(items: Sketches | Batch, method: Method, run: Run, until: float) -> Sketches:
    """The sketches of ``items``. Making them fills the bar up to ``until``."""
    return items if isinstance(items, Sketches) else items.sketch(method, run.until(until))


def common_method(methods: Iterable[Method]) -> Method:
    """The one method that all of these are, or ``Sliced()`` if there are none."""
    first, *others = list(methods) or [Sliced()]
    for other in others:
        if other != first:
            names = [entry.name for entry in fields(first)] if type(other) is type(first) else []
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
