"""From lists, dicts and generators of spaces, graphs or paths, to sketches."""

from __future__ import annotations

import os
import warnings
from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from dmw import _checks, _core, _features, _graphs, _parallel
from dmw._batch import Batch
from dmw._rows import Rows
from dmw._run import Run
from dmw._storage import Contents
from dmw.methods import Fused, Method, Sketching, Sliced, checked, sketching
from dmw.readers import read
from dmw.sketches import Sketches, common_method, holding
from dmw.space import Space, as_space

if TYPE_CHECKING:
    from concurrent.futures import Executor

# A chunk of a generator ends at this many items for each thread, or at this many points.
_ITEMS_PER_WORKER = 8
_MAX_POINTS = 500_000

# The faults that belong to one item.
_SKIPPABLE = (ValueError, TypeError, OSError, MemoryError)


def sketch(
    spaces: Iterable[Any] | Mapping[Any, Any],
    method: Method = Sliced(),
    *,
    read_options: Mapping[str, Any] | None = None,
    on_error: Literal["raise", "skip"] = "raise",
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Sketches:
    """Sample each space once, so that it can be compared with any number of others.

    A sketch depends on its space and the method alone, so sketches made at different times can be
    compared and concatenated.

    Parameters
    ----------
    spaces
        Spaces, graphs or the paths of files: in a list, a dict or a generator. Of paths and
        generators only a few spaces are held at a time. Keys and paths become the ``names``.
    read_options
        The options of :func:`read`, for paths.
    on_error
        ``"skip"`` leaves out an item that cannot be read or sketched, warns, and lists it in
        ``skipped``. Items without a name are then named by their position.
    executor
        Any ``concurrent.futures`` executor, such as Dask's. The result has the same bits.
    workers
        The number of threads, in each task if there is an executor. ``None`` uses all available
        cores, up to ``OMP_NUM_THREADS``.
    progress
        Whether to show a bar. ``None`` shows one on a terminal or in a notebook after a second.

    Examples
    --------
    >>> import networkx as nx
    >>> sketches = sketch({"path": nx.path_graph(9), "star": nx.star_graph(8)})
    >>> sketches.names, sketches.vectors.shape
    (('path', 'star'), (2, 3328))
    """
    skips = _checks.choice("on_error", on_error, "raise", "skip") == "skip"
    collection = Collection(spaces, "spaces", dict(read_options or {}), skips)
    with Run(workers, progress) as run:
        sketches = collection.sketch(sketching(method), run, executor)
    if sketches.skipped:
        count, reason = len(sketches.skipped), next(iter(sketches.skipped.values()))
        message = f"skipped {count} of {count + len(sketches)} items (see .skipped), first {reason}"
        warnings.warn(message, stacklevel=2)
    return sketches


def attribute_scale(spaces: Iterable[Any] | Mapping[Any, Any]) -> tuple[float, ...] | None:
    """The standard deviation of each attribute, for :class:`Fused`; ``None`` if there are none.

    It is taken over a random point of a random space, so each space counts the same. A constant
    column gets its own size, or 1 if that is 0. Use training data only.

    Examples
    --------
    >>> from dmw import Space
    >>> attribute_scale([Space.from_distances([1.0], attributes=[[0, 5], [4, 5]])])
    (2.0, 5.0)
    """
    batch = Collection(spaces, "spaces").batch()
    _features.require_alike(batch.kinds(), batch.titles.__getitem__)
    tables = [space.attributes for space in batch.spaces if space.attributes is not None]
    if not tables or not tables[0].size:
        return None
    values, masses = np.concatenate(tables), np.concatenate([s.measure for s in batch.spaces])
    values, masses = values[masses > 0], masses[masses > 0] / len(batch)
    sizes = np.abs(values).max(axis=0)
    sizes[sizes == 0] = 1
    # In these units no square overflows, and a constant column is exactly 0.
    values = values / sizes - values[0] / sizes
    deviations = np.sqrt(masses @ (values - masses @ values) ** 2)
    return tuple((sizes * np.where(deviations > 0, deviations, 1)).tolist())


class _Item(NamedTuple):
    thing: Any
    name: Hashable  # Its key, its path or its position.
    title: str  # How errors refer to it.


class _Part(NamedTuple):
    """What became of a chunk. Its sketches are named, and ``first`` describes its first space."""

    sketches: Sketches
    first: list[tuple[str, _features.Kind]]


@dataclass(frozen=True)
class Collection:
    """An argument that lists spaces, graphs or paths. Nothing is read until it is needed."""

    things: Any
    argument: str
    read_options: Mapping[str, Any] = field(default_factory=dict)
    skips: bool = False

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

    def batch(self) -> Batch:
        """All the spaces at once."""
        items = list(self._items())
        is_named = isinstance(self.things, Mapping) or any(_is_path(i.thing) for i in items)
        return Batch(
            [_as_space(item, self.read_options) for item in items],
            [item.title for item in items],
            tuple(item.name for item in items) if is_named else None,
        )

    def sketch(self, method: Sketching, run: Run, executor: Executor | None = None) -> Sketches:
        items = self._listed_or_lazy()
        has_paths = isinstance(items, list) and any(_is_path(item.thing) for item in items)
        total = len(items) if isinstance(items, list) else None
        names: list[Hashable] = []
        skipped: dict[Hashable, str] = {}
        firsts: list[tuple[str, _features.Kind]] = []  # Of the first chunk and of the latest.
        is_invariant = []

        def rows_of(part: _Part) -> Rows:
            firsts[1:] = part.first
            if isinstance(method, Fused):
                _features.require_alike([kind for _, kind in firsts], lambda i: firsts[i][0])
            names.extend(part.sketches.names or ())
            is_invariant.append(part.sketches.is_invariant)
            skipped.update(part.sketches.skipped)
            run.advance(len(names) + len(skipped), total)
            return part.sketches._rows

        with closing(self._parts(items, has_paths, method, run, executor)) as parts:
            rows = Rows.concatenate(map(rows_of, parts))
        is_named = has_paths or self.skips or isinstance(self.things, Mapping)
        kind = firsts[0][1] if firsts and isinstance(method, Fused) else None
        # An array of masses or labels belongs to one file, and says nothing of how to read another.
        options = {
            name: tuple(value) if isinstance(value, list | range) else value
            for name, value in self.read_options.items()
            if has_paths and (np.ndim(value) == 0 or name in ("columns", "attributes"))
        }
        kept, flags = tuple(names) if is_named else None, np.concatenate(is_invariant)
        return holding(Contents(rows, method, kept, flags, kind, skipped, options))

    def _listed_or_lazy(self) -> Iterable[_Item]:
        """A list, unless the items come from a generator and are too heavy to hold."""
        items = self._items()
        head = list(islice(items, 1))
        if isinstance(self.things, Sized) or all(_is_path(item.thing) for item in head):
            return [*head, *items]
        return chain(iter(head), items)

    def _items(self) -> Iterator[_Item]:
        if _is_single(self.things):
            return iter([_Item(self.things, 0, self.argument)])
        is_dict = isinstance(self.things, Mapping)

        def item(entry: tuple[Hashable, Any]) -> _Item:
            name, thing = entry
            if _is_path(thing):
                return _Item(thing, name if is_dict else os.fspath(thing), os.fspath(thing))
            return _Item(thing, name, f"{self.argument}[{name!r}]")

        return map(item, self.things.items() if is_dict else enumerate(self.things))

    def _parts(
        self,
        items: Iterable[_Item],
        has_paths: bool,
        method: Method,
        run: Run,
        executor: Executor | None,
    ) -> Generator[_Part, None, None]:
        """Sketch the items in chunks, of which there is at least one."""
        task = partial(_sketch_chunk, method, self.read_options, self.skips)
        workers, count = run.workers or _core.default_workers(), 0
        if isinstance(items, list):
            count = len(items)
            if not count or (executor is None and not has_paths):
                yield task(items, run)
                return
        if executor is not None:
            # Paths weigh nothing, so enough of them are sent to keep a large cluster busy.
            size, window = min(count // 256, 32) + 1 if count else 4, 1024 if has_paths else 64
            parts = _parallel.on_executor(task, _chunks(items, size), run, executor, window)
        elif has_paths and count >= 2 * workers:
            # Reading holds the GIL part of the time, which another file's sketch can use.
            parts = _parallel.in_threads(task, list(_chunks(items, 1)), run)
        else:
            chunks = _chunks(items, 1 if has_paths else _ITEMS_PER_WORKER * workers)
            parts = (part for part in map(partial(task, run=run.within()), chunks))
        with closing(parts):
            yield next(parts, None) or task([], run)
            yield from parts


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


def sketched(
    items: Sketches | Collection,
    method: Method,
    run: Run,
    until: float,
    executor: Executor | None = None,
) -> Sketches:
    """The sketches of ``items``. Making them fills the bar up to ``until``."""
    if isinstance(items, Sketches):
        return items
    return items.sketch(sketching(method), run.until(until), executor)


def _is_path(thing: object) -> bool:
    return not isinstance(thing, Space) and isinstance(thing, str | os.PathLike)


def _is_single(thing: object) -> bool:
    return isinstance(thing, Space) or _graphs.is_graph(thing)


def _as_space(item: _Item, options: Mapping[str, Any]) -> Space:
    return read(item.thing, **options) if _is_path(item.thing) else as_space(item.thing, item.title)


def _chunks(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    items = iter(items)

    def take() -> list[_Item]:
        chunk, points = [], 0
        for item in items:
            chunk.append(item)
            points += len(item.thing) if isinstance(item.thing, Sized) else 0
            if len(chunk) == size or points >= _MAX_POINTS:
                break
        return chunk

    return iter(take, [])


def _sketch_chunk(
    method: Method, options: Mapping[str, Any], skips: bool, items: Sequence[_Item], run: Run
) -> _Part:
    skipped: dict[Hashable, str] = {}

    def succeeds(item: _Item, step: Any, *arguments: Any) -> Any:
        try:
            return step(*arguments)
        except _SKIPPABLE as error:
            if not skips:
                raise
            skipped[item.name] = str(error)

    def batch_of(pairs: Sequence[tuple[_Item, Space]]) -> Batch:
        titles, names = [item.title for item, _ in pairs], tuple(item.name for item, _ in pairs)
        return Batch([space for _, space in pairs], titles, names)

    pairs = [(item, succeeds(item, _as_space, item, options)) for item in items]
    pairs = [(item, space) for item, space in pairs if space is not None]
    try:
        sketches = (batch := batch_of(pairs)).sketch(method, run)
    except _SKIPPABLE:
        if not skips:
            raise
        pairs = [
            pair
            for pair in pairs
            if succeeds(pair[0], batch_of([pair]).sketch, method, run.within()) is not None
        ]
        sketches = (batch := batch_of(pairs)).sketch(method, run)
    first = list(zip(batch.titles, batch[:1].kinds(), strict=False))
    return _Part(sketches._with(skipped=skipped), first)
