"""Matching values that carry names, as a dict or a pandas Series does, to things with names."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any


def index_of(values: object) -> Any:
    """The index of a pandas Series or DataFrame, and otherwise ``None``."""
    return getattr(values, "index", None) if hasattr(values, "iloc") else None


def is_named_series(values: Any) -> bool:
    """Whether it is a pandas Series whose index does more than count its rows."""
    index = index_of(values)
    return index is not None and values.ndim == 1 and list(index) != list(range(len(index)))


def by_name(argument: str, values: Any, names: Iterable[Hashable] | None, thing: str) -> Any:
    """``values`` in the order of ``names``. Plain sequences are taken to be in that order already.

    A Series is a plain sequence too if the things have no names, or if its index only counts rows
    and does not hold their names.
    """
    if not hasattr(values, "items"):
        return values
    index = index_of(values)
    if not isinstance(values, Mapping) and (index is None or names is None):
        return values
    if names is None:
        raise ValueError(
            f"{argument} is a dict, so each {thing} needs a name that is one of its keys"
        )
    keys, names = list(map(_plain, values if index is None else index)), list(map(_plain, names))
    if index is not None and keys == names:
        return values.to_numpy()
    if set(keys).isdisjoint(names) and set(map(str, names)) <= set(map(str, keys)):
        keys, names = (
            list(map(str, keys)),
            list(map(str, names)),
        )  # A table's 101 is a file's "101".
    positions = {key: position for position, key in enumerate(keys)}
    missing = [name for name in names if name not in positions]
    if not missing and len(positions) == len(keys):
        order = [positions[name] for name in names]
        return (
            values.to_numpy()[order]
            if index is not None
            else list(map(list(values.values()).__getitem__, order))
        )
    is_numbered = len(missing) == len(names) and all(isinstance(key, int) for key in keys)
    if index is not None and (is_numbered or keys == list(range(len(keys)))):
        return values.to_numpy()
    fault = f"no entry for the {thing} {missing[0]!r}" if missing else "a name twice"
    by_position = "" if index is None else f"; to match it by position, pass {argument}.to_numpy()"
    raise ValueError(f"{argument} is matched by name, but has {fault}{by_position}")


def _plain(name: Hashable) -> Hashable:
    """A path is named by its text."""
    return os.fspath(name) if isinstance(name, os.PathLike) else name
