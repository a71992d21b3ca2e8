"""Running tasks side by side, on threads or on an executor. Results come in the tasks' order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import islice
from threading import Event
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from dmw import _core
from dmw._base.run import Run

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
U = TypeVar("U")

# How long the calling thread waits before it looks for Ctrl-C and redraws the bar.
_PATIENCE = 0.1


def map_tasks(
    function: Callable[[T, Run], U],
    tasks: Iterable[T],
    run: Run,
    executor: Executor | None = None,
    window: int = 1,
) -> Generator[U, None, None]:
    """Run tasks on an executor, up to ``window`` at a time; or else here, one after another."""
    if executor is not None:
        yield from _on_executor(function, tasks, run, executor, window)
        return
    for task in tasks:
        result = function(task, run.within())
        del task  # Or it would live until the next one is whole.
        yield result


def in_threads(
    function: Callable[[T, Run], U], tasks: Sequence[T], run: Run
) -> Generator[U, None, None]:
    """Share the run's workers among the tasks. Closing the generator stops those under way."""
    from multiprocessing import TimeoutError as NotYet
    from multiprocessing.pool import ThreadPool

    workers, stop = run.workers or _core.default_workers(), Event()
    threads = max(1, min(workers, len(tasks)))

    def check(_: float) -> None:
        if stop.is_set():
            raise KeyboardInterrupt

    def attempt(task: T) -> tuple[U | None, BaseException | None]:
        with Run(workers // threads, progress=False) as inner:
            inner.report = check
            try:
                return function(task, inner), None
            except BaseException as error:  # The pool would forward only an Exception.
                return None, error

    # These are daemon threads, so a solver that ignores signals cannot hold up the exit.
    with ThreadPool(threads) as pool:
        try:
            results: Any = pool.imap(attempt, tasks)
            for _ in tasks:
                while True:
                    run.tick()
                    try:
                        result, error = results.next(_PATIENCE)
                        break
                    except NotYet:
                        continue
                if error:
                    raise error
                yield result
        finally:
            stop.set()


def _on_executor(
    function: Callable[[T, Run], U], tasks: Iterable[T], run: Run, executor: Executor, window: int
) -> Generator[U, None, None]:
    """Keep up to ``window`` tasks submitted. Closing the generator cancels those not yet begun."""
    if not callable(getattr(executor, "submit", None)):
        raise TypeError(
            f"executor is a {type(executor).__name__}; it must be a concurrent.futures executor"
        )
    submitted = (executor.submit(_Job(function, task, run.workers)) for task in tasks)
    futures: deque[Any] = deque()
    try:
        futures.extend(islice(submitted, window))
        while futures:
            run.tick()
            try:
                futures[0].exception(_PATIENCE)
            except TimeoutError:
                continue
            yield futures.popleft().result()
            futures.extend(islice(submitted, 1))
    finally:
        for future in futures:
            future.cancel()


class _Job(Generic[T, U]):
    """A task with its arguments inside. Dask would search plain arguments for its own objects."""

    __name__ = "dmw"

    def __init__(self, function: Callable[[T, Run], U], task: T, workers: int | None) -> None:
        self._function, self._task, self._workers = function, task, workers

    def __call__(self) -> U:
        with Run(self._workers, progress=False) as run:
            return self._function(self._task, run)

    def __dask_tokenize__(self) -> bytes:
        # Otherwise Dask hashes all the data, and reuses results for files that may have changed.
        return os.urandom(16)
