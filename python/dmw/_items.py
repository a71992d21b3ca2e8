"""Arguments that list spaces, graphs or paths."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from dmw._batch import Batch
from dmw.methods import Method, checked
from dmw.readers import read
from dmw.sketches import Sketches, common_method
from dmw.spaces import graphs
from dmw.spaces.space import Space, as_space


class Item(NamedTuple):
    """A space, a graph or a path."""

    thing: Any
    name: Hashable  # Its key, its path or its position.
    title: str  # How errors refer to it.
    is_path: bool = False

    def space(self, read_options: Mapping[str, Any]) -> Space:
        return (
            read(self.thing, **read_options) if self.is_path else as_space(self.thing, self.title)
        )


@dataclass(frozen=True)
class Collection:
    """A list, a dict or a generator of items, or a single one. Nothing is read until needed."""

    things: Any
    argument: str
    read_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        things = self.things
        if _is_path(things):
            raise TypeError(f"{self.argument} is one path; pass a list, or dmw.load saved sketches")
        if isinstance(things, Sketches | bytes) or not (
            _is_single(things) or isinstance(things, Iterable)
        ):
            raise TypeError(
                f"{self.argument} is a {type(things).__name__}; it must be a list or dict of spaces"
            )

    def items(self) -> Iterable[Item]:
        """A list, unless the items come from a generator and are too heavy to hold."""
        if _is_single(self.things):
            return [Item(self.things, 0, self.argument)]
        items = self._items()
        head = list(islice(items, 1))
        if isinstance(self.things, Sized) or all(item.is_path for item in head):
            return [*head, *items]
        return chain(iter(head), items)

    def has_names(self, items: Iterable[Item]) -> bool:
        return isinstance(self.things, Mapping) or has_paths(items)

    def batch(self) -> Batch:
        """All the spaces at once."""
        items = list(self.items())
        names = tuple(item.name for item in items) if self.has_names(items) else None
        return Batch([i.space(self.read_options) for i in items], [i.title for i in items], names)

    def _items(self) -> Iterator[Item]:
        is_dict = isinstance(self.things, Mapping)

        def item(entry: tuple[Hashable, Any]) -> Item:
            name, thing = entry
            if _is_path(thing):
                return Item(thing, name if is_dict else os.fspath(thing), os.fspath(thing), True)
            return Item(thing, name, f"{self.argument}[{name!r}]")

        return map(item, self.things.items() if is_dict else enumerate(self.things))


def has_paths(items: Iterable[Item]) -> bool:
    """Whether a list of items has any path. A generator is left untouched."""
    return isinstance(items, list) and any(item.is_path for item in items)


def gather(method: Method | None, **arguments: Any) -> tuple[Method, list[Sketches | Collection]]:
    """Each argument as sketches or as a collection, and the method that all agree on."""

    def classify(things: Any, name: str) -> Sketches | Collection:
        # scikit-learn hands on a subset of sketches as a list of single rows.
        if isinstance(things, list | tuple) and things and isinstance(things[0], Sketches):
            return Sketches.concatenate(things)
        return things if isinstance(things, Sketches) else Collection(things, name)

    items = [classify(things, name) for name, things in arguments.items()]
    ready = [item for item in items if isinstance(item, Sketches)]
    if ready:
        options = dict(ready[0].read_options)
        items = [i if isinstance(i, Sketches) else replace(i, read_options=options) for i in items]
    methods = [item.method for item in ready]
    return common_method(methods if method is None else [checked(method), *methods]), items


def in_memory(items: Sketches | Collection) -> Sketches | Batch:
    return items if isinstance(items, Sketches) else items.batch()


def _is_path(thing: object) -> bool:
    return not isinstance(thing, Space) and isinstance(thing, str | os.PathLike)


def _is_single(thing: object) -> bool:
    return isinstance(thing, Space) or graphs.is_graph(thing)
