"""Sketching a collection chunk by chunk, so that few of its spaces are held at a time."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sized
from contextlib import closing, suppress
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from dmw import _core
from dmw._base import parallel
from dmw._base.run import Run
from dmw._batch import Batch
from dmw._contents import Contents, joined
from dmw._items import Collection, Item, has_paths
from dmw.methods import Method, Sketching, compiled, sketching
from dmw.sketches import Sketches, holding
from dmw.spaces.space import Space

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")

# The title of a chunk's first space, and its sketches, with every row named.
_Part: TypeAlias = tuple[str, Contents]

# A chunk of a generator ends at this many items for each thread, or at this many points.
_ITEMS_PER_WORKER = 8
_MAX_POINTS = 500_000

# A file of this many bytes has all the threads to itself.
_LARGE_FILE = 1 << 22

# The faults that belong to one item.
_SKIPPABLE = (ValueError, TypeError, OSError, MemoryError)


def sketched(
    items: Sketches | Collection,
    method: Method,
    run: Run,
    executor: Executor | None = None,
    skips: bool = False,
) -> Sketches:
    """The sketches of ``items``, which may be sketches already."""
    if isinstance(items, Sketches):
        return items
    method, listed = sketching(method), items.items()
    total = len(listed) if isinstance(listed, list) else None
    _core.require_room(total or 0, sum(compiled(method).segments()))
    task = partial(_sketch_chunk, method, items.read_options, skips)
    with closing(_parts(task, listed, run, executor)) as parts:
        # A generator may turn out to be empty, and then no task has said how wide a row is.
        first = next(parts, None) or task([], run)
        contents = joined(method, _counted(chain([first], parts), total, run))
    names = contents.names if skips or items.has_names(listed) else None
    options = _reusable(items.read_options) if has_paths(listed) else None
    return holding(contents._replace(names=names, read_options=options))


def _parts(
    task: Callable[[list[Item], Run], _Part],
    items: Iterable[Item],
    run: Run,
    executor: Executor | None,
) -> Generator[_Part, None, None]:
    workers = run.workers or _core.default_workers()
    if executor is not None:
        # Paths weigh nothing, so enough of them are sent to keep a large cluster busy.
        size = min(len(items) // 256 + 1, 32) if isinstance(items, list) else 4
        window = 1024 if has_paths(items) else 64
        yield from parallel.on_executor(task, _chunks(items, size), run, executor, window)
    elif not isinstance(items, list):
        for chunk in _chunks(items, _ITEMS_PER_WORKER * workers):
            yield task(chunk, run.within())
            chunk.clear()  # Or it would live until the next one is whole.
    elif not has_paths(items):
        yield task(items, run)
    else:
        for is_small, group in groupby(items, _is_small_file):
            singles = [[item] for item in group]
            # Reading holds the GIL part of the time, which another file's sketch can use.
            if is_small and len(singles) >= 2 * workers:
                yield from parallel.in_threads(task, singles, run)
            else:
                yield from (task(single, run.within()) for single in singles)


def _is_small_file(item: Item) -> bool:
    with suppress(OSError, ValueError):  # Its reader will say what is wrong.
        return item.is_path and Path(item.thing).stat().st_size < _LARGE_FILE
    return False


def _chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    items = iter(items)

    def take() -> list[Item]:
        chunk, points = [], 0
        for item in items:
            chunk.append(item)
            points += len(item.thing) if isinstance(item.thing, Sized) else 0
            if len(chunk) == size or points >= _MAX_POINTS:
                break
        return chunk

    return iter(take, [])


def _sketch_chunk(
    method: Sketching, read_options: Mapping[str, Any], skips: bool, items: list[Item], run: Run
) -> _Part:
    skipped: dict[Hashable, str] = {}

    def attempt(item: Item, step: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return step(*arguments)
        except _SKIPPABLE as error:
            if not skips:
                raise
            skipped[item.name] = str(error)
            return None

    def sketch(pairs: list[tuple[Item, Space]], run: Run) -> _Part:
        titles, names = [item.title for item, _ in pairs], tuple(item.name for item, _ in pairs)
        sketches = Batch([space for _, space in pairs], titles, names).sketch(method, run)
        return "".join(titles[:1]), sketches._contents._replace(skipped=skipped)

    spaces = (attempt(item, item.space, read_options) for item in items)
    pairs = [(item, space) for item, space in zip(items, spaces, strict=True) if space is not None]
    try:
        return sketch(pairs, run)
    except _SKIPPABLE:
        if not skips:
            raise
    return sketch([pair for pair in pairs if attempt(pair[0], sketch, [pair], run.within())], run)


def _counted(parts: Iterable[_Part], total: int | None, run: Run) -> Iterator[_Part]:
    done = 0
    for title, contents in parts:
        done += len(contents.rows) + len(contents.skipped)
        run.advance(done, total)
        yield title, contents


def _reusable(options: Mapping[str, Any]) -> dict[str, Any]:
    """An array of masses or labels belongs to one file, and says nothing of how to read another."""
    return {
        name: value if np.ndim(value) == 0 else tuple(value)
        for name, value in options.items()
        if np.ndim(value) == 0 or name in ("columns", "attributes")
    }
