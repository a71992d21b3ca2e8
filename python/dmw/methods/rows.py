"""The numbers of many sketches: a dense vector each, and for ``Fused`` a sparse histogram."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw import _core
from dmw._base import arrays

# Raise this with any change to the tuples that are drawn. Sketches by different samplers estimate
# the same value, and may be compared.
SAMPLER_VERSION = 2

DTYPES: dict[str, Any] = {
    "dense": np.float32,
    "starts": np.int64,
    "columns": np.int32,
    "masses": np.float32,
    "is_invariant": np.bool_,
    "samplers": np.uint8,
    "stamps": np.uint64,
}
_SPARSE = "starts", "columns", "masses"


@dataclass(frozen=True, eq=False)
class Rows:
    """The histograms are in compressed sparse row form. Without any, ``starts`` is empty."""

    dense: NDArray[np.float32]
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    masses: NDArray[np.float32]
    is_invariant: NDArray[np.bool_]
    samplers: NDArray[np.uint8]  # The version of the sampler that made each row.
    stamps: NDArray[np.uint64]  # A hash of the size and the times of each row's file, or 0.

    def __post_init__(self) -> None:
        # Slicing and unpickling may give arrays that the core cannot read.
        for name, array in self.arrays().items():
            if not (array.flags.aligned and array.flags.c_contiguous):
                vars(self)[name] = array.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, tuple(self.arrays().values())

    @classmethod
    def dense_only(cls, dense: NDArray[np.float32]) -> Rows:
        """Rows with no histograms, of which nothing else is known."""
        starts, columns, masses = (np.zeros(0, DTYPES[name]) for name in _SPARSE)
        return cls.fresh(dense, starts, columns, masses, np.zeros(len(dense), np.bool_))

    @classmethod
    def fresh(
        cls, dense: NDArray[np.float32], starts: Any, columns: Any, masses: Any, is_invariant: Any
    ) -> Rows:
        """Rows that this version of dmw has just made."""
        samplers, stamps = (
            np.full(len(dense), SAMPLER_VERSION, np.uint8),
            np.zeros(len(dense), np.uint64),
        )
        return cls(dense, starts, columns, masses, is_invariant, samplers, stamps)

    @classmethod
    def of(cls, vectors: Any, width: int, has_histograms: bool) -> Rows:
        """The inverse of :meth:`as_array`, for dense parts that are ``width`` long."""
        total = width + _core.COLOUR_COLUMNS if has_histograms else width
        if len(shape := np.shape(vectors)) != 2 or shape[1] != total:
            raise ValueError(f"vectors has shape {shape}, but this method's rows are {total} long")
        if not has_histograms:
            # What the caller could still change is copied, but a read-only map is not.
            is_fixed = isinstance(vectors, np.memmap) and vectors.mode == "r"
            return cls.dense_only((np.asarray if is_fixed else np.array)(vectors, np.float32))
        from scipy.sparse import csr_array

        whole = csr_array(vectors, dtype=np.float32)
        sparse = whole[:, width:]
        sparse.sum_duplicates()
        starts, columns = sparse.indptr.astype(np.int64), sparse.indices.astype(np.int32)
        rows = cls.dense_only(whole[:, :width].toarray())
        return replace(rows, starts=starts, columns=columns, masses=sparse.data)

    @classmethod
    def concatenate(cls, parts: Iterable[Rows]) -> Rows:
        """The rows of at least one part. Parts are read one by one, and never all held."""
        parts = iter(parts)
        first, part = next(parts), next(parts, None)
        if part is None:
            return first
        # A bytearray grows in place, where np.concatenate would need the memory twice.
        buffers = {name: bytearray(array.data) for name, array in first.arrays().items()}
        while part is not None:
            shifted = part.starts[1:] + len(buffers["masses"]) // part.masses.itemsize
            for name, array in (part.arrays() | {"starts": shifted}).items():
                buffers[name] += array.data
            part = next(parts, None)
        dense, *others = (np.frombuffer(buffers[name], dtype) for name, dtype in DTYPES.items())
        return cls(dense.reshape(-1, first.dense.shape[1]), *others)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in DTYPES}

    def checked(self) -> Rows:
        """The same rows, if the core can compare them."""
        for values in self.dense, self.masses:
            if values.size and not np.isfinite([values.min(), values.max()]).all():
                raise ValueError("vectors must be finite")
        if self.masses.min(initial=0) < 0:
            raise ValueError("vectors holds a negative mass for a colour")
        if (
            self.columns.shape != self.masses.shape
            or (np.diff(self.starts, prepend=0, append=len(self.masses)) < 0).any()
            or (self.columns.view(np.uint32) >= _core.COLOUR_COLUMNS).any()
        ):
            raise ValueError("the colours are not in compressed sparse row form")
        return self

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, index: slice | NDArray[np.intp]) -> Rows:
        dense, *others = (getattr(self, name)[index] for name in DTYPES if name not in _SPARSE)
        if not self.starts.size:
            return Rows(dense, self.starts, self.columns, self.masses, *others)
        firsts = self.starts[:-1][index]
        sizes = self.starts[1:][index] - firsts
        starts = np.concatenate([[0], np.cumsum(sizes)])
        entries = arrays.ragged_positions(firsts, sizes)
        return Rows(dense, starts, self.columns[entries], self.masses[entries], *others)

    def origin(self) -> Rows:
        """One row of zeros."""
        starts = np.zeros(2 if self.starts.size else 0, np.int64)
        return replace(
            Rows.dense_only(np.zeros((1, self.dense.shape[1]), np.float32)), starts=starts
        )

    def as_array(self) -> Any:
        """One read-only array. With histograms it is sparse, and they fill its last columns."""
        if not self.starts.size:
            return arrays.frozen(self.dense.view())
        from scipy.sparse import csr_array, hstack

        # scikit-learn takes only 32-bit indices, which SciPy would not choose beside 64-bit starts.
        starts: Any = self.starts.astype(np.int32) if self.starts[-1] < 2**31 else self.starts
        sparse = csr_array((self.masses, self.columns, starts), (len(self), _core.COLOUR_COLUMNS))
        whole = hstack([csr_array(self.dense), sparse], format="csr")
        for array in whole.data, whole.indices, whole.indptr:
            arrays.frozen(array)
        return whole
