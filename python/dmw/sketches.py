"""Sketches: one vector of fixed length for each space."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw import _storage
from dmw._base import arrays
from dmw._contents import Agreement, Contents, joined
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
        self, vectors: Any, method: Method, names: Sequence[Hashable] | None = None
    ) -> None:
        width = sum(compiled(method).segments())
        rows = Rows.of(vectors, width, isinstance(method, Fused)).checked()
        if names is not None and len(names) != len(rows):
            raise ValueError(f"there are {len(names)} names for {len(rows)} sketches")
        names = None if names is None else tuple(names)
        self._contents = Contents(rows, sketching(method), names, np.zeros(len(rows), bool))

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
        return self._contents.method

    @property
    def names(self) -> tuple[Hashable, ...] | None:
        """The keys of the dict or the paths that were sketched, or else ``None``."""
        return self._contents.names

    @property
    def is_invariant(self) -> NDArray[np.bool_]:
        """For each row, whether it would be the same however its space's points were listed."""
        return arrays.frozen(self._contents.is_invariant)

    @property
    def read_options(self) -> Mapping[str, Any]:
        """The options that the files were read with. Paths compared with them are read alike."""
        return MappingProxyType(self._contents.read_options or {})

    @property
    def skipped(self) -> Mapping[Hashable, str]:
        """The name of each item that ``on_error="skip"`` left out, with the reason."""
        return MappingProxyType(self._contents.skipped)

    @cached_property
    def _array(self) -> Any:
        return self._rows.as_array()

    @classmethod
    def concatenate(cls, parts: Iterable[Sketches]) -> Sketches:
        """All the rows of ``parts``, which must share a method. Unnamed rows get the name None."""
        parts = list(parts)
        if not parts or not all(isinstance(part, Sketches) for part in parts):
            raise TypeError("parts must be a list of at least one Sketches")
        method = sketching(common_method(part.method for part in parts))
        return holding(joined(method, ((f"parts[{i}]", p._contents) for i, p in enumerate(parts))))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that :func:`load` reads, in this version of dmw and in every later one.

        An existing file is replaced only once the new one is whole. Names may be strings, numbers,
        paths, ``None`` or tuples of those.
        """
        _storage.write(path, self._contents)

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
        return holding(_storage.read(path, mmap))

    @property
    def _rows(self) -> Rows:
        return self._contents.rows

    def _with(self, **changes: Any) -> Sketches:
        return holding(self._contents._replace(**changes))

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
        return self._with(rows=rows, names=names, is_invariant=is_invariant, skipped={})

    def __iter__(self) -> Iterator[Sketches]:
        return (self[row : row + 1] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return holding, (self._contents,)

    def __repr__(self) -> str:
        return f"<{len(self):,} sketches by {self.method}>"


load = Sketches.load


def holding(contents: Contents) -> Sketches:
    """``Sketches`` around contents that are known to be sound."""
    sketches = object.__new__(Sketches)
    sketches._contents = contents
    return sketches


def require_comparable(parts: Mapping[str, Sketches]) -> None:
    """Check that sketches of one method, under these titles, are of the same sort of space."""
    agreement = Agreement()
    for title, part in parts.items():
        agreement.add(title, part._contents)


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
