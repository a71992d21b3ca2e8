"""What ``Sketches`` hold, and how several are put together."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmw._rows import Rows
from dmw.methods import Sketching
from dmw.spaces import features
from dmw.spaces.features import Kind

# The read options that change what a file's distances mean, whatever its format.
_MEANINGS = ("metric", "measure", "transform")


class Contents(NamedTuple):
    """All that a ``Sketches`` knows."""

    rows: Rows
    method: Sketching
    names: tuple[Hashable, ...] | None
    is_invariant: NDArray[np.bool_]
    kind: Kind | None = None  # The features of the spaces, if the method reads them.
    skipped: Mapping[Hashable, str] = {}
    read_options: Mapping[str, Any] | None = None  # If the spaces came from files.


class Agreement:
    """Checks, one after another, that sketches of one method are of the same sort of space."""

    def __init__(self) -> None:
        self.kinds: dict[Kind, str] = {}
        self.read_options: Mapping[str, Any] | None = None

    def add(self, title: str, contents: Contents) -> None:
        if contents.kind:
            self.kinds.setdefault(contents.kind, title)
            features.require_alike(list(self.kinds), list(self.kinds.values()))
        first, own = self.read_options, contents.read_options
        if first is None or own is None:
            self.read_options = own if first is None else first
            return
        for name in _MEANINGS:
            if own.get(name, "auto") != first.get(name, "auto"):
                these, those = (
                    f"{name}={x[name]!r}" if name in x else "the default" for x in (own, first)
                )
                message = f"the files of {title} were read with {these}, but others with {those}"
                warnings.warn(message, stacklevel=4)


def joined(method: Sketching, parts: Iterable[tuple[str, Contents]]) -> Contents:
    """At least one titled part, as one. Each is dropped as soon as its rows are copied."""
    agreement, flags, is_named = Agreement(), [], False
    names: list[Hashable] = []
    skipped: dict[Hashable, str] = {}

    def rows_of(part: tuple[str, Contents]) -> Rows:
        nonlocal is_named
        agreement.add(*part)
        contents = part[1]
        is_named |= contents.names is not None
        names.extend(contents.names or [None] * len(contents.rows))
        flags.append(contents.is_invariant)
        skipped.update(contents.skipped)
        return contents.rows

    rows = Rows.concatenate(map(rows_of, parts))
    kept, kind = tuple(names) if is_named else None, next(iter(agreement.kinds), None)
    return Contents(
        rows, method, kept, np.concatenate(flags), kind, skipped, agreement.read_options
    )
