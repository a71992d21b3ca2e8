"""The threads and the progress bar of one call."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self, TypeVar

from dmw import _core
from dmw._base.checks import whole

T = TypeVar("T")

# The seconds after which a bar appears unasked. A quicker call needs none.
_BAR_DELAY = 1.0
_MAX_WORKERS = 1024


class Run:
    """What the core needs to know about a call. Use it as a context manager.

    ``titles`` are how errors refer to the spaces of the next call into the core.
    """

    __slots__ = (
        "_bar",
        "_due",
        "_end",
        "_outer_workers",
        "_progress",
        "_start",
        "report",
        "titles",
        "workers",
    )

    def __init__(self, workers: int | None = None, progress: bool | None = None) -> None:
        if progress not in (None, True, False):
            raise TypeError(f"progress is {progress!r}; it must be None, True or False")
        self.workers = None if workers is None else whole("workers", workers, 1, _MAX_WORKERS)
        self.titles: Sequence[str] | None = None
        self.report: Callable[[float], None] | None = None
        if progress or progress is None:
            self.report = self._report
        self._progress = progress
        self._due = 0.0 if progress else time.monotonic() + _BAR_DELAY
        self._bar: Any = None
        self._start, self._end = 0.0, 1.0

    def until(self, fraction: float) -> Self:
        """Make the next call into the core fill the bar up to ``fraction``."""
        # Until a first stretch is chosen, the whole bar is one, and nothing of it is used.
        self._start, self._end = (0.0 if self._end == 1 else self._end), fraction
        return self

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """Each item, with an equal step of the stretch that :meth:`until` chose."""
        start, width = self._start, (self._end - self._start) / max(len(items), 1)
        for step, item in enumerate(items):
            self._start, self._end = start + width * step, start + width * (step + 1)
            yield item

    def advance(self, done: int, total: int | None) -> None:
        """Show that ``done`` of the stretch's items are finished, if the core does not."""
        if self.report:
            if total is None and self._bar is not None:
                self._bar.set_description_str(f"dmw, {done:,} so far", refresh=False)
            self.report(done / total if total else 0.0)

    def tick(self, _: float = 0.0) -> None:
        """Redraw the bar, or show it if it is due."""
        if self.report:
            self.report(0.0)

    def within(self) -> Run:
        """A run for a piece of this one's work, which keeps the bar alive but does not fill it."""
        inner = Run(self.workers, progress=False)
        inner.report = self.tick
        return inner

    def _report(self, done: float) -> None:
        if self._bar is None:
            if time.monotonic() < self._due or not (self._progress or _is_watched()):
                return
            from tqdm.auto import tqdm

            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            self._bar = tqdm(
                desc="dmw", total=1.0, bar_format=layout, miniters=0, leave=bool(self._progress)
            )
        reached = min(self._start + done * (self._end - self._start), 1.0)
        self._bar.update(max(reached - self._bar.n, 0.0))

    def __enter__(self) -> Self:
        # Readers and constructors that run meanwhile take no run of their own.
        self._outer_workers = _core.set_workers(self.workers) if self.workers else None
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self.workers:
            _core.set_workers(self._outer_workers)
        if failure is None and (self._progress or self._bar is not None):
            self.until(1.0)._report(1.0)
        if self._bar is not None:
            self._bar.close()
        self.report = None  # It refers back to this object.


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
