"""Sketches: one vector of fixed length for each space."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw import _storage
from dmw._rows import Rows
from dmw.methods import Fused, Method, Sketching, Sliced, compiled, sketching


class Sketches:
    """The sketches of some spaces under one method, as :func:`sketch` returns them.

    They never change. Indexing by a position, a slice, an array of positions or a mask gives
    ``Sketches`` again.

    Examples
    --------
    >>> import networkx as nx
    >>> from dmw import sketch
    >>> sketches = sketch({"path": nx.path_graph(9), "star": nx.star_graph(8)})
    >>> Sketches.concatenate([sketches[1], sketches[0]]).names
    ('star', 'path')
    """

    def __init__(
        self,
        vectors: Any,
        method: Method,
        names: Sequence[Hashable] | None = None,
        is_invariant: ArrayLike = False,
        is_labelled: bool | None = None,
        skipped: Mapping[Hashable, str] | None = None,
    ) -> None:
        self._method = sketching(method)
        if not isinstance(vectors, Rows):
            width = sum(compiled(method).segments())
            vectors = Rows.of(vectors, width, isinstance(method, Fused)).checked()
        if names is not None and len(names) != len(vectors):
            raise ValueError(f"there are {len(names)} names for {len(vectors)} sketches")
        self._rows: Rows = vectors
        self._names = None if names is None else tuple(names)
        self._is_invariant = np.broadcast_to(np.asarray(is_invariant, bool), len(vectors))
        self._is_labelled = is_labelled
        self._skipped = dict(skipped or {})

    @property
    def vectors(self) -> Any:
        """A read-only float32 row for each space; for ``Fused``, in a SciPy sparse array.

        At p=1 the l1 distance between two rows is the distance between their spaces, so other
        libraries can index them.
        """
        return self._array

    @property
    def method(self) -> Sketching:
        """The method that made them."""
        return self._method

    @property
    def names(self) -> tuple[Hashable, ...] | None:
        """The keys of the dict or the paths that were sketched, or else ``None``."""
        return self._names

    @property
    def is_invariant(self) -> NDArray[np.bool_]:
        """For each row, whether it would be the same however its space's points were listed."""
        return self._is_invariant

    @property
    def is_labelled(self) -> bool | None:
        """For ``Fused``, whether the spaces had labels. Otherwise ``None``."""
        return self._is_labelled

    @property
    def skipped(self) -> Mapping[Hashable, str]:
        """The name of each item that ``on_error="skip"`` left out, with the reason."""
        return MappingProxyType(self._skipped)

    @cached_property
    def _array(self) -> Any:
        return self._rows.as_array()

    @classmethod
    def concatenate(cls, parts: Iterable[Sketches]) -> Sketches:
        """All the rows of ``parts``, which must share a method. Unnamed rows get the name None."""
        parts = list(parts)
        if not parts or not all(isinstance(part, Sketches) for part in parts):
            raise TypeError("parts must be a list of at least one Sketches")
        method = common_method(part.method for part in parts)
        is_labelled = common_labelling({f"parts[{i}]": part for i, part in enumerate(parts)})
        names = None
        if any(part.names is not None for part in parts):
            names = [name for part in parts for name in part.names or [None] * len(part)]
        rows = Rows.concatenate(part._rows for part in parts)
        is_invariant = np.concatenate([part.is_invariant for part in parts])
        skipped = {name: reason for part in parts for name, reason in part.skipped.items()}
        return cls(rows, method, names, is_invariant, is_labelled, skipped)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that :func:`load` reads, in this version of dmw and in every later one.

        An existing file is replaced only once the new one is whole. Names may be strings, numbers,
        paths, ``None`` or tuples of those.
        """
        _storage.write(path, self._contents())

    @staticmethod
    def load(path: str | os.PathLike[str], *, mmap: bool = False) -> Sketches:
        """Read a file that :meth:`Sketches.save` wrote, and check that it is undamaged.

        With ``mmap=True`` the vectors stay in the file, which the operating system pages in as
        they are needed. To sketch new spaces against the old ones, use their ``method``.

        Examples
        --------
        >>> import networkx as nx, tempfile, dmw
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     dmw.sketch({"ring": nx.cycle_graph(9)}).save(f"{folder}/library.dmw")
        ...     library = dmw.load(f"{folder}/library.dmw")
        >>> library.names, float(dmw.cdist([nx.cycle_graph(9)], library)[0, 0])
        (('ring',), 0.0)
        """
        return Sketches(*_storage.read(path, mmap))

    def _contents(self) -> _storage.Contents:
        return _storage.Contents(
            self._rows, self.method, self.names, self.is_invariant, self.is_labelled, self._skipped
        )

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Sketches:
        if isinstance(index, str):
            raise TypeError(f"sketches are indexed by position; use .names.index({index!r})")
        if isinstance(index, int | np.integer):
            row = range(len(self))[index]
            index = slice(row, row + 1)
        if isinstance(index, slice):
            names = self.names and self.names[index]
        else:
            index = np.arange(len(self))[index].reshape(-1)
            names = self.names and tuple(self.names[row] for row in index)
        rows, is_invariant = self._rows[index], self.is_invariant[index]
        return Sketches(rows, self.method, names, is_invariant, self.is_labelled)

    def __iter__(self) -> Iterator[Sketches]:
        return (self[row : row + 1] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Sketches, tuple(self._contents())

    def __repr__(self) -> str:
        return f"<{len(self):,} sketches by {self.method}>"


load = Sketches.load


def common_labelling(parts: Mapping[str, Sketches]) -> bool | None:
    """Whether the spaces behind all these sketches had labels, where that matters."""
    titles = {part.is_labelled: title for title, part in reversed(list(parts.items()))}
    if True in titles and False in titles:
        raise ValueError(
            f"the spaces of {titles[True]} have labels, but those of {titles[False]} have none; "
            "give all spaces the same features"
        )
    return next((known for known in titles if known is not None), None)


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
