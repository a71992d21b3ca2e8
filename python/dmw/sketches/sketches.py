"""Sketches: one vector of fixed length for each space."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw._base import arrays
from dmw.methods import Method, SketchingMethod, as_method
from dmw.methods.rows import Rows
from dmw.sketches import storage
from dmw.sketches.provenance import Provenance

if TYPE_CHECKING:
    from scipy.sparse import csr_array, sparray

Vectors: TypeAlias = "NDArray[np.float32] | csr_array[np.float32]"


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

    _rows: Rows
    _method: SketchingMethod
    _keys: tuple[Hashable, ...]  # The names; or, unless ``_is_named``, stand-ins such as positions.
    _is_named: bool
    _provenance: Provenance
    _skipped: Mapping[Hashable, Exception | str]

    def __init__(
        self, vectors: ArrayLike | sparray, method: Method, names: Sequence[Hashable] | None = None
    ) -> None:
        method = as_method(method)._sketching()
        core = method._compiled
        rows = Rows.of(vectors, sum(core.segments()), core.has_histogram()).checked()
        if names is not None and len(names) != len(rows):
            raise ValueError(f"there are {len(names)} names for {len(rows)} sketches")
        keys = (None,) * len(rows) if names is None else tuple(names)
        vars(self).update(vars(self._of(rows, method, keys, Provenance(), {}, names is not None)))

    @classmethod
    def _of(
        cls,
        rows: Rows,
        method: SketchingMethod,
        keys: tuple[Hashable, ...],
        provenance: Provenance,
        skipped: Mapping[Hashable, Exception | str],
        is_named: bool,
    ) -> Sketches:
        """Sketches from parts that are known to be sound."""
        sketches = object.__new__(cls)
        sketches._rows, sketches._method, sketches._provenance = rows, method, provenance
        sketches._keys, sketches._skipped, sketches._is_named = keys, skipped, is_named
        return sketches

    @classmethod
    def _joined(cls, method: SketchingMethod, parts: Iterable[Sketches]) -> Sketches:
        """At least one part, as one. Each is dropped as soon as its rows are copied."""
        parts = iter(parts)
        first, second = next(parts), next(parts, None)
        if second is None:
            return first
        provenance, is_named = Provenance(), False
        keys: list[Hashable] = []
        skipped: dict[Hashable, Exception | str] = {}

        def rows_of(part: Sketches) -> Rows:
            nonlocal provenance, is_named
            provenance = provenance.merged(part._provenance)
            is_named |= part._is_named
            keys.extend(part._keys)
            skipped.update(part._skipped)
            return part._rows

        rows = Rows.concatenate(map(rows_of, chain([first, second], parts)))
        return cls._of(rows, method, tuple(keys), provenance, skipped, is_named)

    def _with(self, **changes: Any) -> Sketches:
        parts = {name[1:]: value for name, value in vars(self).items() if name != "_array"}
        return self._of(**parts | changes)

    @property
    def vectors(self) -> Vectors:
        """A read-only float32 row for each space; for ``Fused``, in a SciPy sparse array.

        At p=1 the l1 distance between two rows is the distance between their spaces, so other
        libraries can index them.
        """
        return self._array

    @property
    def method(self) -> SketchingMethod:
        """The method that made them."""
        return self._method

    @property
    def names(self) -> tuple[Hashable, ...] | None:
        """The keys of the dict or the paths that were sketched, or else ``None``."""
        return self._keys if self._is_named else None

    @property
    def is_invariant(self) -> NDArray[np.bool_]:
        """For each row, whether it is proved not to depend on how the points were listed."""
        return arrays.frozen(self._rows.is_invariant)

    @property
    def read_options(self) -> Mapping[str, Any]:
        """The options that the files were read with. Paths compared with them are read alike."""
        return MappingProxyType(self._provenance.read_options or {})

    @property
    def skipped(self) -> Mapping[Hashable, str]:
        """The name of each item that ``on_error="skip"`` left out, with the reason."""
        return MappingProxyType({name: str(reason) for name, reason in self._skipped.items()})

    @cached_property
    def _array(self) -> Vectors:
        return self._rows.as_array()  # type: ignore[no-any-return]

    @classmethod
    def concatenate(cls, parts: Iterable[Sketches]) -> Sketches:
        """Put sketches of one method together.

        Returns
        -------
        sketches
            The rows of all ``parts``. If only some have names, the others get the name ``None``.
        """
        parts = list(parts)
        if not parts or not all(isinstance(part, Sketches) for part in parts):
            raise TypeError("parts must be a list of at least one Sketches")
        method = common_method(part.method for part in parts)._sketching()
        whole, titled = Provenance(), []
        for index, part in enumerate(parts):
            own = part._provenance.titled(f"parts[{index}]")
            whole.require_like(own)
            whole = whole.merged(own)
            titled.append(part._with(keys=part.names or (None,) * len(part), provenance=own))
        return cls._joined(method, titled)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that :func:`load` reads, in this version of dmw and in every later one.

        An existing file is replaced only once the new one is whole, and keeps its owner; a
        read-only one is refused. Names may be strings, numbers, paths, ``None`` or tuples of those.
        """
        storage.write(path, self)

    @staticmethod
    def load(path: str | os.PathLike[str], *, mmap: bool = False) -> Sketches:
        """Read a file that :meth:`Sketches.save` wrote, and check that it is undamaged.

        With ``mmap=True`` the vectors stay in the file, which the operating system pages in as
        they are needed. To sketch new spaces against the old ones, use their ``method``.

        Returns
        -------
        sketches
            The :class:`Sketches` that were saved.

        Examples
        --------
        >>> import networkx as nx, tempfile, dmw
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     dmw.sketch({"ring": nx.cycle_graph(9)}).save(f"{folder}/library.dmw")
        ...     library = dmw.load(f"{folder}/library.dmw")
        >>> library.names, float(dmw.cdist([nx.cycle_graph(9)], library)[0, 0])
        (('ring',), 0.0)
        """
        return Sketches._of(**storage.read(path, mmap))

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: int | slice | ArrayLike) -> Sketches:
        if isinstance(index, str):
            raise TypeError(f"sketches are indexed by position; use .names.index({index!r})")
        if isinstance(index, int | np.integer):
            row = range(len(self))[index]
            index = slice(row, row + 1)
        if isinstance(index, slice):
            return self._with(rows=self._rows[index], keys=self._keys[index], skipped={})
        positions = np.arange(len(self))[index].reshape(-1)  # type: ignore[index]
        keys = tuple(self._keys[row] for row in positions)
        return self._with(rows=self._rows[positions], keys=keys, skipped={})

    def __iter__(self) -> Iterator[Sketches]:
        return (self[row : row + 1] for row in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self._with())  # That leaves out the cached array.

    def __repr__(self) -> str:
        return f"<{len(self):,} sketches by {self.method}>"


load = Sketches.load


def common_method(methods: Iterable[Method]) -> Method:
    """The one method that all of these are, or ``Sliced()`` if there are none."""
    first, *others = list(methods) or [as_method(None)]
    for other in others:
        if other != first:
            differences = f"{first} against {other}"
            if type(other) is type(first):
                differences = ", ".join(
                    f"{name}={value!r} against {getattr(other, name)!r}"
                    for name, value in first.get_params(deep=False).items()
                    if value != getattr(other, name)
                )
            raise ValueError(
                "sketches of different methods cannot be compared "
                f"({differences}); sketch all spaces with one method"
            )
    return first
