"""The distances between ready sketches, or pair by pair between spaces."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmw import _core, _transport
from dmw._base.arrays import Floats
from dmw._base.run import Run
from dmw._batch import Batch
from dmw._rows import Rows
from dmw.methods import Full, Method, compiled
from dmw.sketches import Sketches


def between(
    method: Method,
    xs: Sketches | Batch,
    ys: Sketches | Batch | None,
    run: Run,
    out: NDArray[Any] | None = None,
) -> Floats:
    """The matrix from ``xs`` to ``ys``, or without ``ys`` the condensed one within ``xs``."""
    out = room_for(xs, ys) if out is None else out
    if isinstance(xs, Sketches):
        others = ys._rows if isinstance(ys, Sketches) else None
        segments = compiled(method).segments()
        _core.fill_distances(xs._rows, others, segments, method.p, out.reshape(-1), run)
    elif isinstance(ys, Batch):
        pairs = product(range(len(xs)), range(len(xs), len(xs) + len(ys)))
        out.flat[:] = pair_by_pair(xs + ys, pairs, method, run)
    else:
        out.flat[:] = pair_by_pair(xs, combinations(range(len(xs)), 2), method, run)
    return out


def room_for(xs: Sketches | Batch, ys: Sketches | Batch | None, out: Any = None) -> Floats:
    """A new array for the result of :func:`between`; or ``out``, checked, as a plain array."""
    shape = (math.comb(len(xs), 2),) if ys is None else (len(xs), len(ys))
    if out is None:
        return _core.zeros(math.prod(shape)).reshape(shape)
    if any(isinstance(x, Sketches) and np.may_share_memory(out, x._rows.dense) for x in (xs, ys)):
        raise ValueError("out shares its memory with the sketches")
    return np.asarray(out)


def later_than(condensed: Floats, row: int, count: int) -> Floats:
    """A view of the distances from one of ``count`` items to those after it."""
    start = row * count - math.comb(row + 1, 2)
    return condensed[start : start + count - row - 1]


def square(condensed: Floats, count: int) -> Floats:
    """SciPy's ``squareform``, whose import takes longer than a small command."""
    matrix = _core.zeros(count * count).reshape(count, count)
    for row in range(count):
        matrix[row, row + 1 :] = matrix[row + 1 :, row] = later_than(condensed, row, count)
    return matrix


def median_scale(distances: Floats) -> float:
    """The median distance; or that of the positive ones if most are 0; or else 1."""
    if not distances.any():
        return 1.0
    return float(np.median(distances)) or float(np.median(distances[distances > 0]))


def by_part(sketches: Sketches, run: Run) -> Floats:
    """A row of condensed distances for each of the method's parts."""
    rows, method = sketches._rows, sketches.method
    edges = accumulate(compiled(method).segments(), initial=0)
    parts = [Rows(rows.dense[:, start:end]) for start, end in pairwise(edges)]
    if rows.starts.size:
        parts.append(replace(rows, dense=np.zeros((len(rows), 1), np.float32)))
    found = np.empty((len(parts), math.comb(len(rows), 2)))
    for part, out in zip(parts, found, strict=True):
        _core.fill_distances(part, None, [part.dense.shape[1]], method.p, out, run)
    return found


def rounding_error(sketches: Sketches) -> Floats:
    """For each sketch, a bound on what rounding to float32 adds to its distances."""
    origin = sketches._with(rows=sketches._rows.origin())
    with Run(progress=False) as run:
        return 3e-7 * between(sketches.method, origin, sketches, run).ravel()


def pair_by_pair(
    batch: Batch,
    pairs: Iterable[tuple[int, int]],
    method: Method,
    run: Run,
    streams: Iterable[int] | None = None,
) -> Floats:
    """The distance of each pair of positions in ``batch``. See :func:`terms`."""
    return np.array(list(map(math.fsum, terms(batch, list(pairs), method, run, streams))))


def terms(
    batch: Batch,
    pairs: Sequence[tuple[int, int]],
    method: Method,
    run: Run,
    streams: Iterable[int] | None = None,
    boost: int = 1,
) -> list[list[float]]:
    """Each part of the distance of each pair, without keeping sketches.

    ``Full`` samples each space on its entry of ``streams``; the others use the first of a pair's,
    with ``boost`` times the tuples.
    """
    spaces = batch.on_streams(run, streams)
    if isinstance(method, Full):
        return _transport.terms(spaces, pairs, method, run)
    core, found = compiled(method, boost), []
    for (i, j), _ in zip(pairs, run.steps(len(pairs)), strict=True):
        titles, stream = (batch.titles[i], batch.titles[j]), spaces[i][1]
        if isinstance(core, _core.Fused):
            pair = Batch((batch.spaces[i], batch.spaces[j]), titles)
            sketches = pair.sketch(method, run, (stream, stream), boost)
            found.append(by_part(sketches, run.within())[:, 0].tolist())
        else:
            run.describe = titles.__getitem__
            found.append(core.terms(spaces[i][0], spaces[j][0], stream, run))
    return found
