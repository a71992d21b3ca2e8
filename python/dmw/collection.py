"""What is computed from a whole collection of spaces: its sketches, and its attributes' scale."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from dmw._base import checks
from dmw._base.run import Run
from dmw._items import Collection
from dmw._streaming import sketched
from dmw.methods import Method, Sliced
from dmw.sketches import Sketches

if TYPE_CHECKING:
    from concurrent.futures import Executor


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
        ``skipped``. Items without a name are then named by their position. Under ``Fused``, spaces
        that differ in their features still raise, since neither is the odd one.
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
    skips = checks.choice("on_error", on_error, "raise", "skip") == "skip"
    collection = Collection(spaces, "spaces", dict(read_options or {}))
    with Run(workers, progress) as run:
        sketches = sketched(collection, method, run, executor, skips)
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
    return Collection(spaces, "spaces").batch().attribute_scale()
