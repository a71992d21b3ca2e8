"""Neurons in the SWC format: rows of id, type, x, y, z, radius and parent."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmw import _core
from dmw._base import checks
from dmw._base.arrays import Floats, Indices
from dmw._base.errors import OptionError, fix
from dmw.readers.files import File
from dmw.readers.tables.table import Table
from dmw.spaces import shapes
from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Space, from_skeleton


def read_swc(
    file: File,
    *,
    metric: Literal["euclidean", "geodesic"] = "euclidean",
    measure: ArrayLike | str | None = "length",
    disconnected: Disconnected | None = None,
    separator: str | None = None,
    decimal: str | None = None,
) -> Space:
    """Nodes are the ids and labels are the types. ``"length"`` gives a node half its segments."""
    checks.choice("metric", metric, "euclidean", "geodesic")
    table = Table(file.text(), separator, decimal)
    if table.width < 7:
        raise ValueError(
            f"its rows have {table.width} fields, not id, type, x, y, z, radius and parent"
        )
    integers, points, _ = table.columns("iirrr-i".ljust(table.width, "-"), table.header_rows())
    ids, types, parents = integers.T
    edges = _segments(ids, parents)
    lengths = shapes.edge_lengths(points, edges)
    cable = np.bincount(edges.ravel(), np.repeat(lengths, 2), len(ids))
    if isinstance(measure, str):
        checks.choice("measure", measure, "length")
        if not cable.any() and np.ptp(points, axis=0).any():
            raise OptionError(
                "its segments have no length", fix("to weigh nodes equally", measure=None)
            )
        measure = cable if cable.any() else None

    if metric == "geodesic" and disconnected is None:
        _require_one_tree(edges, cable if cable.any() else np.ones(len(ids)))
    return from_skeleton(
        ids.copy(),
        points,
        edges,
        metric,
        measure,
        "far" if disconnected is None else disconnected,
        types,
    )


def _segments(ids: NDArray[np.int64], parents: NDArray[np.int64]) -> Indices:
    """The positions of each child and its parent."""
    order = np.argsort(ids, kind="stable")
    ranked = ids[order]
    if len(repeated := ranked[1:][ranked[1:] == ranked[:-1]]):
        raise ValueError(f"the id {repeated[0]} is used by more than one row")
    # Some writers give a root the parent 0 when the ids start at 1.
    children = np.flatnonzero(parents >= (0 if ranked[0] <= 0 else 1))
    found = order[np.searchsorted(ranked, parents[children]).clip(max=len(ids) - 1)]
    if len(orphans := children[ids[found] != parents[children]]):
        orphan = orphans[0]
        raise ValueError(f"node {ids[orphan]} has the parent {parents[orphan]}, which has no row")
    return np.column_stack([children, found]).astype(np.uint32)


def _require_one_tree(edges: Indices, masses: Floats | NDArray[Any]) -> None:
    trees = _core.Graph(len(masses), edges, None).component_labels()
    shares = np.sort(np.bincount(trees, masses) / masses.sum())[::-1]
    if len(shares) > 1:
        listed = ", ".join(f"{share:.1%}" for share in shares[:10]) + (
            ", ..." if len(shares) > 10 else ""
        )
        raise OptionError(
            f"it holds {len(shares)} trees, with {listed} of the length, and no path joins them",
            fix(disconnected="largest"),
            fix(disconnected="apart"),
            fix(metric="euclidean"),
        )
