"""Checks on arguments. Each error names the argument, what arrived and what would do."""

from __future__ import annotations

import math
from importlib import import_module
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw._base.arrays import Floats, Indices

T = TypeVar("T")


def whole(name: str, value: object, low: int, high: int, otherwise: str = "") -> int:
    """An integer from ``low`` to ``high``. ``otherwise`` words what else is allowed."""
    error: type[Exception] = TypeError
    if isinstance(value, Integral) and not isinstance(value, bool):
        if low <= int(value) <= high:
            return int(value)
        error = ValueError
    elif otherwise and isinstance(value, str):
        error = ValueError
    raise error(f"{name} is {value!r}; it must be an integer from {low} to {high}{otherwise}")


def seed(value: object) -> int:
    """A seed: any integer of 64 bits."""
    return whole("seed", value, 0, 2**64 - 1)


def exponent(p: object) -> float:
    """A finite real number that is at least 1."""
    if isinstance(p, bool) or not isinstance(p, Real):
        raise TypeError(f"p is {p!r}; it must be a number that is at least 1")
    if not 1 <= float(p) < math.inf:
        raise ValueError(f"p is {p!r}; it must be finite and at least 1")
    return int(float(p)) if isinstance(p, Integral) else float(p)


def positive(name: str, value: object, below: float = math.inf) -> float:
    """A real number above 0 and below ``below``."""
    wanted = "a positive, finite number" if below == math.inf else f"between 0 and {below}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} is {value!r}; it must be {wanted}")
    if not 0 < float(value) < below:
        raise ValueError(f"{name} is {value!r}; it must be {wanted}")
    return float(value)


def fraction(name: str, value: object) -> float:
    """A real number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} is {value!r}; it must be a number from 0 to 1")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} is {value!r}; it must be from 0 to 1")
    return float(value)


def choice(name: str, value: T, *allowed: str | None) -> T:
    """One of a few strings."""
    if not (value is None or isinstance(value, str)) or value not in allowed:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, allowed))}")
    return value


def encoding(name: str) -> str:
    """The name of a text encoding."""
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"encoding is {name!r}, which Python does not know") from None
    return name


def array(name: str, values: Any) -> NDArray[Any]:
    """``np.asarray``, refusing what that would silently misread."""
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ValueError(f"{name} has masked entries; fill or drop them first")
    if hasattr(values, "tocoo"):
        # In a matrix of distances, a missing entry is not a distance of 0.
        dense = (
            "" if name == "distances" else ", or use .toarray() if its missing entries are zeros"
        )
        raise TypeError(f"{name} is a sparse matrix; give a graph to Space.from_graph{dense}")
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None


def floats(name: str, values: ArrayLike, *ndims: int) -> Floats:
    """Native, aligned, C-ordered float64, with one of the given numbers of dimensions."""
    found = array(name, values)
    if found.dtype.kind not in "biufO":
        raise TypeError(f"{name} holds {found.dtype} values; it must hold real numbers")
    if found.ndim not in ndims:
        wanted = " or ".join(f"{ndim}-D" for ndim in ndims)
        raise ValueError(f"{name} has shape {found.shape}; it must be {wanted}")
    try:
        return np.require(found, np.float64, ("C", "A"))
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}") from None


def finite(name: str, values: Floats) -> Floats:
    """The same array, if it has no NaN or infinity."""
    is_finite = np.isfinite(values)
    if not is_finite.all():
        raise ValueError(f"{first_entry(name, values, ~is_finite)}; {name} must be finite")
    return values


def indices(name: str, values: Any, count: int, things: str) -> Indices:
    """Whole numbers from 0 to ``count - 1``. The range is checked before the cast."""
    found = array(name, values)
    if found.size == 0:
        return np.zeros(found.shape, np.uint32)
    if found.dtype.kind not in "iuf":
        raise TypeError(f"{name} holds {found.dtype} values; it must hold the indices of {things}")
    is_fraction = found.dtype.kind == "f" and found != np.floor(found)
    if np.any(is_fraction) or found.min() < 0 or found.max().item() >= count:
        entry = first_entry(name, found, is_fraction | (found < 0) | (found.astype(float) >= count))
        raise ValueError(f"{entry}, but the {count} {things} are numbered from 0 to {count - 1}")
    same_bits = found.view(np.uint32) if found.dtype == np.int32 else found
    return np.require(same_bits, np.uint32, ("C", "A"))


def first_entry(name: str, values: NDArray[Any], is_bad: Any) -> str:
    """Words like ``points[3, 1] is nan`` for the first entry marked."""
    position = np.unravel_index(np.argmax(is_bad), values.shape)
    place = f"[{', '.join(map(str, position))}]" if position else ""
    return f"{name}{place} is {values[position]}"


def extra(module: str, name: str, need: str) -> Any:
    """A module that comes with one of dmw's extras."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"{need}; install dmw's extra {name!r} ({error})") from None
