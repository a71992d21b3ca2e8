"""The ground metric of a space: its distances in the core, and what sort of distances they are."""

from __future__ import annotations

from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from dmw import _core
from dmw._base import arrays
from dmw._base.arrays import Floats, Indices
from dmw._base.errors import OptionError, fix

Disconnected: TypeAlias = Literal["apart", "far", "largest", "raise"] | float

_DESCRIPTIONS = {
    "hops": "distances in hops",
    "lengths": "distances along edge lengths",
    "oracle": "distances from a function",
}


class GroundMetric(NamedTuple):
    geometry: _core.Geometry
    kind: str  # "hops", "lengths", "geodesic", "given", "oracle", or a metric between points.
    n_edges: int | None = None  # If it is a graph.
    disconnected: Disconnected = "apart"
    was_cut: bool = False  # Whether only the largest component was kept.

    @property
    def rule(self) -> Disconnected | None:
        """The value of ``disconnected``, if it has an effect on the points that have mass."""
        has_effect = self.was_cut or (
            self.n_edges is not None and self.geometry.unreachable_share()
        )
        return self.disconnected if has_effect else None

    def __str__(self) -> str:
        count, kind = len(self.geometry), _DESCRIPTIONS.get(self.kind, f"{self.kind} distances")
        if self.n_edges is None:
            return f"{_counted(count, 'point')}, {kind}"
        words = f"{_counted(count, 'node')} and {_counted(self.n_edges, 'edge')}, {kind}"
        if share := self.geometry.unreachable_share():
            return f"{words}, {100 * share:.3g}% of pairs unreachable"
        return f"{words}, its largest component" if self.was_cut else words

    def facts(self) -> dict[str, Any]:
        """The same as data."""
        share = self.geometry.unreachable_share()
        return {
            "nodes": len(self.geometry),
            "edges": self.n_edges,
            "distance": self.kind,
            "unreachable_share": share,
        }

    def recipe(self) -> tuple[Any, ...]:
        """What :func:`restored` takes, besides the masses."""
        return self.geometry.recipe(), *self[1:]


def of_graph(
    graph: _core.Graph, kind: str, masses: Floats | None, disconnected: Disconnected
) -> tuple[GroundMetric, Indices | None]:
    """Shortest paths in a graph; and the nodes that are kept, if some are not."""
    disconnected, kept = checked_rule(disconnected), None
    if (
        disconnected in ("largest", "raise")
        and len(sizes := np.bincount(graph.component_labels())) > 1
    ):
        if disconnected == "raise":
            raise OptionError(
                f"the graph is disconnected: the largest of its {len(sizes)} components has "
                f"{sizes.max()} of the {sizes.sum()} nodes",
                fix(disconnected="apart"),
                fix(disconnected="largest"),
            )
        graph, kept = graph.largest_component(masses)
    geometry = _core.Geometry.from_graph(graph, disconnected, masses)
    return GroundMetric(geometry, kind, graph.edge_count(), disconnected, kept is not None), kept


def restored(recipe: tuple[Any, ...], masses: Floats | None) -> GroundMetric:
    (constructor, *arguments), kind, n_edges, disconnected, was_cut = recipe
    if constructor == "from_graph":
        arguments = [_core.Graph(*map(arrays.aligned, arguments[0])), disconnected, masses]
    geometry = getattr(_core.Geometry, constructor)(*map(arrays.aligned, arguments))
    return GroundMetric(geometry, kind, n_edges, disconnected, was_cut)


def checked_rule(disconnected: Disconnected) -> Disconnected:
    """The argument ``disconnected``, as a plain value."""
    if isinstance(disconnected, str):
        if disconnected in ("apart", "far", "largest", "raise"):
            return disconnected
    else:
        is_number = isinstance(disconnected, Real) and not isinstance(disconnected, bool)
        if is_number and 1e-100 <= float(disconnected) <= 1e100:  # The core's range.
            return float(disconnected)
    raise ValueError(
        f"disconnected is {disconnected!r}; it must be 'apart', 'far', 'largest', 'raise', or a "
        "distance from 1e-100 to 1e100"
    )


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
