"""The arguments of a call that takes sketches, spaces or paths alike."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from dmw._base.run import Run
from dmw.methods import Method, as_method
from dmw.sketches.collection import Collection, Items
from dmw.sketches.sketches import Sketches, common_method
from dmw.sketches.sketching import Sketcher

if TYPE_CHECKING:
    from concurrent.futures import Executor

Comparable: TypeAlias = "Sketches | Items"

# What distances are computed from: sketches if the method has any, and otherwise built spaces.
Prepared: TypeAlias = Sketches | Collection

# The share of the progress bar that sketching takes, where distances follow.
_SKETCHING_SHARE = 0.6


class Arguments:
    """Ready sketches among the arguments decide the method, and how the other files are read."""

    def __init__(self, method: Method | None, **given: Comparable) -> None:
        self._given: dict[str, Any] = {name: _rejoined(value) for name, value in given.items()}
        ready = [value for value in self._given.values() if isinstance(value, Sketches)]
        self.has_sketches = bool(ready)
        methods = [] if method is None else [as_method(method)]
        self.method = common_method([*methods, *(sketches.method for sketches in ready)])
        self.read_options: Mapping[str, Any] = dict(ready[0].read_options) if ready else {}

    def built(self) -> list[Prepared]:
        """Each argument as it is if it holds sketches, and otherwise with all its spaces built."""
        return [self._built(name) for name in self._given]

    def prepared(self, run: Run, executor: Executor | None = None) -> list[Prepared]:
        """Each argument as sketches, if the method has any. The rest of the bar is left to fill."""
        done: dict[int, Prepared] = {}  # A generator that is given twice can be read only once.
        for count, (name, value) in enumerate(self._given.items(), 1):
            if id(value) in done:
                continue
            if isinstance(value, Sketches) or not self.method._has_sketch:
                done[id(value)] = self._built(name)
            else:
                run.until(_SKETCHING_SHARE * count / len(self._given))
                sketcher = Sketcher(self.method._sketching(), self.read_options)
                done[id(value)] = sketcher.all(value, name, run, executor)
        run.until(1.0)
        prepared = {name: done[id(value)] for name, value in self._given.items()}
        origins = [
            x._provenance.titled(name) for name, x in prepared.items() if isinstance(x, Sketches)
        ]
        for other in origins[1:]:
            origins[0].merged(other)
        return list(prepared.values())

    def _built(self, name: str) -> Prepared:
        value = self._given[name]
        if isinstance(value, Sketches):
            return value
        return Collection.of(value, name).built(self.read_options)


def _rejoined(value: Comparable) -> Comparable:
    """scikit-learn hands on a subset of sketches as a list of single rows."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], Sketches):
        return Sketches.concatenate(value)
    return value
