"""Optimal transport between laws of distance vectors, for ``Full``."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from threading import Event
from typing import NamedTuple

import numpy as np

from dmw import _core
from dmw._checks import Floats
from dmw._run import Run
from dmw.methods import Full

# POT's solver is used once merging has cut the pairs of vectors to this share. Above it, an
# assignment between all the vectors is faster.
_MERGED_SHARE = 0.25
_MAX_PIVOTS = 10**9

# Up to this many vectors a solve is too quick to need a thread of its own.
_QUICK = 1024


class Law(NamedTuple):
    """Distinct vectors and their relative masses, which are counts if they were sampled."""

    vectors: Floats
    masses: Floats


def terms(
    spaces: Sequence[tuple[_core.Space, int]],
    pairs: Sequence[tuple[int, int]],
    method: Full,
    run: Run,
) -> list[list[float]]:
    """Each order's part of the distance of each pair. Every space is sampled once."""
    from multiprocessing.pool import ThreadPool

    steps = run.steps(len(pairs) + 1)
    next(steps)
    laws = [
        [Law(vectors.reshape(len(masses), -1), masses) for vectors, masses in of_space]
        for of_space in method._sampler().laws(spaces, run)
    ]

    def solve(pair: tuple[int, int], inner: Run) -> list[float]:
        orders = zip(method.weights, laws[pair[0]], laws[pair[1]], strict=True)
        return [weight * _wasserstein(x, y, method, inner) for weight, x, y in orders]

    if len(pairs) == 1 and all(len(law.masses) <= _QUICK for side in laws for law in side):
        return [solve(pairs[0], run)]

    workers = run.workers or _core.default_workers()
    threads = max(1, min(workers, len(pairs)))
    stop, found = Event(), []
    # SciPy's and POT's solvers release the GIL but ignore signals, so they run on daemon threads
    # while this one waits.
    with ThreadPool(threads) as pool:
        try:
            results = pool.imap(
                lambda pair: solve(pair, _until_set(stop, workers // threads)), pairs
            )
            for _ in steps:
                found.append(_wait(results.next, run))
        finally:
            stop.set()
    return found


def _until_set(stop: Event, workers: int) -> Run:
    def check(_: float) -> None:
        if stop.is_set():
            raise InterruptedError

    run = Run(workers, progress=False)
    run.report = check
    return run


def _wait(result: Callable[[float], list[float]], run: Run) -> list[float]:
    from multiprocessing import TimeoutError as NotYet

    while True:
        if run.report:
            run.report(0.0)
        try:
            return result(0.1)
        except NotYet:
            continue


def _wasserstein(x: Law, y: Law, method: Full, run: Run) -> float:
    # One order for the two sides makes the result symmetric to the last bit.
    x, y = sorted([x, y], key=lambda law: (law.vectors.tobytes(), law.masses.tobytes()))
    p, is_sampled = method.p, method.n_samples != "all"
    if method.epsilon is None:
        if x.vectors.shape[1] == 1:
            return _core.wasserstein_on_a_line(*x, *y, p)
        if all(map(np.array_equal, x, y)):
            return 0.0

    # In units of the largest gap, no power leaves the range of a float.
    unit = float(
        max((a.vectors.max(axis=0) - b.vectors.min(axis=0)).max() for a, b in ((x, y), (y, x)))
    )
    if unit == 0:
        return 0.0
    x, y = (Law(law.vectors / unit, law.masses if is_sampled else _shares(law)) for law in (x, y))
    if method.epsilon is not None:
        cost = _core.entropic_cost(
            _costs(x, y, p, run), _shares(x), _shares(y), method.epsilon, run
        )
    else:
        cost = _exact_cost(x, y, p, is_sampled, run)
    return unit * math.pow(cost, 1 / p)


def _exact_cost(x: Law, y: Law, p: float, is_sampled: bool, run: Run) -> float:
    total = float(x.masses.sum())
    if p == 1:
        x, y = _without_shared_mass(x, y)
        if not len(x.masses) or not len(y.masses):
            return 0.0
    moved = float(x.masses.sum())
    is_merged = len(x.masses) * len(y.masses) <= _MERGED_SHARE * moved**2
    if is_sampled and not (is_merged and find_spec("ot")):
        return moved / total * _by_assignment(x, y, p, run)
    return moved / total * _by_network_simplex(x, y, p, run)


def _without_shared_mass(x: Law, y: Law) -> tuple[Law, Law]:
    """Under a metric cost, mass that both laws have at one vector need not move."""
    row = np.dtype((np.void, x.vectors[0].nbytes))
    rows = x.vectors.view(row).ravel(), y.vectors.view(row).ravel()
    _, in_x, in_y = np.intersect1d(*rows, return_indices=True)
    shared = np.minimum(x.masses[in_x], y.masses[in_y])

    def rest(law: Law, positions: Sequence[int] | np.ndarray) -> Law:
        masses = law.masses.copy()
        masses[positions] -= shared
        return Law(law.vectors[masses > 0], masses[masses > 0])

    return rest(x, in_x), rest(y, in_y)


def _by_assignment(x: Law, y: Law, p: float, run: Run) -> float:
    from scipy.optimize import linear_sum_assignment

    xs, ys = (law.vectors.repeat(law.masses.astype(int), axis=0) for law in (x, y))
    # At a high p the costs that matter are far below the potentials, which would drown them.
    costs = _core.costs(xs, ys, p, p <= 4, run).reshape(len(xs), -1)
    partners = linear_sum_assignment(costs)[1]
    return float((np.abs(xs - ys[partners]) ** p).mean())


def _by_network_simplex(x: Law, y: Law, p: float, run: Run) -> float:
    try:
        import ot
    except ImportError:
        raise ImportError("Full(n_samples='all') needs POT; install dmw's extra 'ot'") from None

    costs = _costs(x, y, p, run)
    cost, log = ot.emd2(_shares(x), _shares(y), costs, numItermax=_MAX_PIVOTS, log=True)
    if log["warning"]:
        raise RuntimeError(f"the exact transport solver failed: {log['warning']}")
    return max(float(cost), 0.0)


def _costs(x: Law, y: Law, p: float, run: Run) -> Floats:
    return _core.costs(x.vectors, y.vectors, p, False, run).reshape(len(x.masses), -1)


def _shares(law: Law) -> Floats:
    shares: Floats = law.masses / law.masses.sum()
    return shares
