"""Optimal transport between laws of distance vectors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from dmw import _core
from dmw._base.arrays import Floats
from dmw._base.run import Run

# Merged vectors are solved as they are once that has cut their pairs to this share. Above it, an
# assignment between all the vectors is faster, and from this size on through a shortlist.
_MERGED_SHARE = 0.25
_SHORTLIST_FROM = 150

# The reduced cost, as a share of a typical cost, that counts as 0; and the relative error in the
# least cost that this may cause.
_SLACK, _PRECISION = 1e-10, 1e-7

# Capping allows for flows down to this share, and is repeated if it lowers the cap this many times.
# The solver resolves about 1e-12 of the cap, so the least cost is then good to 1e-4 at worst.
_LIGHTEST_FLOW, _WORTH_SOLVING = 1e-6, 100

# Far more than any problem within the limits needs; POT's own default stops too early.
_MAX_PIVOTS = 10**9


class Law(NamedTuple):
    """Distinct vectors and their relative masses, which are counts if they were sampled."""

    vectors: Floats
    masses: Floats


def wasserstein(
    x: Law, y: Law, p: float, epsilon: float | None, is_sampled: bool, run: Run
) -> float:
    """The p-th root of the least cost, or with ``epsilon`` that of the entropic plan's cost."""
    # One order for the two sides makes the result symmetric to the last bit.
    x, y = sorted([x, y], key=lambda law: (law.vectors.tobytes(), law.masses.tobytes()))
    if epsilon is None:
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
    if epsilon is not None:
        cost = _core.entropic_cost(
            _costs(x.vectors, y.vectors, p, run), _shares(x), _shares(y), epsilon, run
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
    has_pot = find_spec("ot") is not None
    if not is_sampled and not has_pot:
        raise ImportError("Full(n_samples='all') needs POT; install dmw's extra 'ot'")
    is_merged = len(x.masses) * len(y.masses) <= _MERGED_SHARE * moved**2
    if not is_sampled or (is_merged and has_pot):
        costs = _costs(x.vectors, y.vectors, p, run)
        return moved / total * _by_capping(_shares(x), _shares(y), costs)

    xs, ys = (law.vectors.repeat(law.masses.astype(int), axis=0) for law in (x, y))
    costs = _costs(xs, ys, p, run)
    # At a high p the costs that matter are too far below the mean for a rough solve to see them.
    if has_pot and len(costs) >= _SHORTLIST_FROM and p <= 4:
        cost = _by_shortlist(costs, run)
        if cost is not None:
            return moved / total * cost
    from scipy.optimize import linear_sum_assignment

    return moved / total * float(costs[linear_sum_assignment(costs)].mean())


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


def _by_capping(x_masses: Floats, y_masses: Floats, costs: Floats) -> float:
    """The least cost by the network simplex, however many magnitudes the costs span.

    The solver cannot see differences far below the largest cost. But a cell that costs more than a
    known plan does for each atom is of no use, so the costs are capped there and solved again.
    """
    lightest = min(x_masses.min(), y_masses.min())
    headroom = 1 / max(lightest, _LIGHTEST_FLOW)
    cap, least = costs.max(), math.inf
    while cap > 0:
        plan = _network_simplex(x_masses, y_masses, np.minimum(costs, cap) / cap)[0]
        cost, dearest = _core.plan_cost(plan, costs, x_masses, y_masses)
        least, needed = min(least, cost), 2 * max(headroom * cost, dearest)
        if needed > cap / _WORTH_SOLVING:
            return least
        cap = needed
    return 0.0


def _by_shortlist(costs: Floats, run: Run) -> float | None:
    """Solve on a few cells of each row, and add more until the duals prove that optimal.

    The result is ``None`` if the least cost is too far below the others for the proof to hold.
    """
    from scipy.sparse import coo_array

    size, flat = len(costs), costs.ravel()
    masses, likely = np.full(size, 1 / size), _core.shortlist(costs, None, run).astype(np.int64)
    cells, scale = np.union1d(likely, np.arange(size) * (size + 1)), flat[likely].mean() or 1.0
    while True:
        # Adding 1 keeps a cost of 0 from reading as a missing cell.
        sparse = coo_array((flat[cells] / scale + 1, np.divmod(cells, size)), costs.shape)
        plan, row_duals, column_duals = _network_simplex(masses, masses, sparse)
        rivals = _core.shortlist(costs, column_duals * scale, run).astype(np.int64)
        slack = flat[rivals] / scale + 1 - row_duals[rivals // size] - column_duals[rivals % size]
        better = np.setdiff1d(rivals[slack < -_SLACK], cells, assume_unique=True)
        if not len(better):
            plan = coo_array(plan)
            cost = float(plan.data @ costs[plan.row, plan.col])
            return cost if cost > _SLACK / _PRECISION * scale else None
        cells = np.concatenate([cells, better])


def _network_simplex(x_masses: Floats, y_masses: Floats, costs: Any) -> tuple[Any, Floats, Floats]:
    """An optimal plan and its duals."""
    import ot

    plan, log = ot.emd(x_masses, y_masses, costs, numItermax=_MAX_PIVOTS, log=True)
    if log["warning"]:
        raise RuntimeError(f"the exact transport solver failed: {log['warning']}")
    return plan, log["u"], log["v"]


def _costs(xs: Floats, ys: Floats, p: float, run: Run) -> Floats:
    return _core.costs(xs, ys, p, run).reshape(len(xs), -1)


def _shares(law: Law) -> Floats:
    shares: Floats = law.masses / law.masses.sum()
    return shares
