"""Points and regions whose values are missing, and the report of those that are left out."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dmw._base import checks
from dmw._base.arrays import Floats, Integers
from dmw._base.errors import OptionError, fix
from dmw._base.naming import by_name

Missing: TypeAlias = Literal["raise", "drop"]

# How many names a message lists.
_LISTED = 20


def complete_points(points: Floats, missing: Missing, source: object) -> Integers | None:
    """The positions of the rows to keep, or None for all. ``source`` is named in the report."""
    checks.choice("missing", missing, "raise", "drop")
    if not np.isnan(points).any():
        return None
    is_kept = np.logical_not(np.isnan(points).sum(axis=1))
    return _kept(is_kept, range(len(points)), "points (numbered from 0)", missing, source)


def complete_regions(
    matrix: Floats, names: Sequence[object], missing: Missing, source: object
) -> Integers | None:
    """The rows and columns to keep of a square matrix, or None for all. The diagonal may be NaN."""
    checks.choice("missing", missing, "raise", "drop")
    is_missing = np.isnan(matrix)
    np.fill_diagonal(is_missing, False)
    if not is_missing.any():
        return None
    is_missing |= is_missing.T
    # One bad region leaves a hole in every row, so the worst go first, until no hole is left.
    holes, is_kept = is_missing.sum(axis=1), np.ones(len(matrix), bool)
    while holes[worst := holes.argmax()] > 0:
        holes -= is_missing[worst]
        holes[worst], is_kept[worst] = 0, False
    if is_kept.sum() < 2:
        raise ValueError("all its values off the diagonal are missing")
    return _kept(is_kept, names, "rows and columns", missing, source)


def subset(option: str, values: Any, kept: Integers, count: int) -> Any:
    """The kept entries of an option that has one for each of ``count`` points; or the option."""
    values = by_name(option, values, range(count), "point")
    if values is None or isinstance(values, str) or np.shape(values)[:1] != (count,):
        return values
    return (
        values[kept] if isinstance(values, np.ndarray) else [*map(list(values).__getitem__, kept)]
    )


def report(source: object, what: str, names: Sequence[object]) -> None:
    """Warn that some things were left out of a file, unless ``source`` is None."""
    if source is not None:
        warnings.warn(f"{source}: left out {what}: {_listing(names)}", stacklevel=2)


def _kept(
    is_kept: NDArray[np.bool_], names: Sequence[object], things: str, missing: str, source: object
) -> Integers:
    dropped = [names[position] for position in np.flatnonzero(~is_kept).tolist()]
    if not is_kept.any():
        raise ValueError(f"all its {things} have missing values")
    share = f"{len(dropped)} of {len(names)} {things}"
    if missing == "raise":
        cause = f"values are missing in {share}: {_listing(dropped)}"
        raise OptionError(cause, fix("to leave those out", missing="drop"), "fill them in")
    report(source, f"{share} for missing values", dropped)
    return np.flatnonzero(is_kept)


def _listing(names: Sequence[object]) -> str:
    listed = ", ".join(map(str, names[:_LISTED]))
    return listed if len(names) <= _LISTED else f"{listed} and {len(names) - _LISTED} more"
