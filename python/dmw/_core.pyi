from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from dmw._base.run import Run
from dmw.methods.rows import Rows
from dmw.readers.text import Dialect

_Floats: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.uint32]
_Integers: TypeAlias = NDArray[np.int64]

__all__ = [
    "COLOUR_COLUMNS",
    "Geometry",
    "Graph",
    "Method",
    "Sampler",
    "Space",
    "__version__",
    "costs",
    "default_workers",
    "entropic_cost",
    "fill_distances",
    "fingerprint",
    "gw_lower_bound",
    "index_nodes",
    "mmd_statistics",
    "nearest",
    "number",
    "parse_lists",
    "parse_table",
    "require_room",
    "set_workers",
    "shortlist",
    "split_rows",
    "symmetrize",
    "wasserstein_on_a_line",
    "zeros",
]
__version__: str
COLOUR_COLUMNS: int

@final
class Graph:
    def __new__(cls, n_nodes: int, edges: _Indices, lengths: _Floats | None) -> Self: ...
    def degrees(self) -> _Floats: ...
    def component_labels(self) -> _Indices: ...
    def largest_component(self, masses: _Floats | None) -> tuple[Graph, _Indices]: ...

@final
class Geometry:
    @staticmethod
    def from_square(matrix: _Floats) -> Geometry: ...
    @staticmethod
    def from_condensed(matrix: _Floats) -> Geometry: ...
    @staticmethod
    def from_points(points: _Floats, norm: str) -> Geometry: ...
    @staticmethod
    def from_graph(graph: Graph) -> Geometry: ...
    @staticmethod
    def from_oracle(
        n_points: int, function: Callable[[_Integers, _Integers], _Floats]
    ) -> Geometry: ...
    def recipe(self) -> tuple[Any, ...]: ...
    def __len__(self) -> int: ...

@final
class Space:
    def __new__(
        cls,
        geometry: Geometry,
        masses: _Floats | None,
        labels: NDArray[np.uint64] | None,
        attributes: _Floats | None,
    ) -> Self: ...
    def masses(self) -> _Floats | None: ...
    def diameter(self) -> float: ...
    def distances(self, pairs: _Indices, run: Run) -> _Floats: ...
    def matrix(self, run: Run) -> _Floats: ...

@final
class Sampler:
    def __new__(
        cls,
        orders: Sequence[int],
        n_samples: int | None,
        balanced: bool,
        normalize: str | None,
        seed: int,
    ) -> Self: ...
    def vectors(self, space: Space, order: int) -> _Floats: ...
    def laws(
        self, spaces: Sequence[tuple[Space, int]], run: Run
    ) -> list[list[tuple[_Floats, _Floats]]]: ...

@final
class Method:
    @staticmethod
    def sliced(
        sampler: Sampler,
        weights: Sequence[float],
        p: float,
        n_projections: int,
        n_quantiles: int | None,
        directions: str,
    ) -> Method: ...
    @staticmethod
    def profile(
        p: float, n_quantiles: int, n_samples: int | None, normalize: str | None, seed: int
    ) -> Method: ...
    @staticmethod
    def fused(
        structure: Method,
        alpha: float,
        depth: int,
        attribute_scales: Sequence[float],
        n_samples: int,
        seed: int,
    ) -> Method: ...
    def segments(self) -> list[int]: ...
    def blocks(self) -> list[int]: ...
    def has_histogram(self) -> bool: ...
    def directions(self) -> list[_Floats]: ...
    def sketch(self, spaces: Sequence[tuple[Space, int]], run: Run) -> dict[str, NDArray[Any]]: ...
    def terms(self, pair: Sequence[tuple[Space, int]], run: Run) -> list[float]: ...

def default_workers() -> int: ...
def set_workers(workers: int | None) -> int | None: ...
def fingerprint(spaces: Sequence[Space], seed: int) -> int: ...
def index_nodes(ends: _Integers) -> tuple[_Integers, _Indices]: ...
def symmetrize(matrix: _Floats) -> None: ...
def require_room(count: int, width: int) -> None: ...
def zeros(len: int) -> _Floats: ...
def fill_distances(
    xs: Rows, ys: Rows | None, segments: Sequence[int], p: float, out: NDArray[Any], run: Run
) -> None: ...
def nearest(
    queries: Rows, collection: Rows, k: int, segments: Sequence[int], p: float, run: Run
) -> tuple[_Floats, _Integers]: ...
def gw_lower_bound(x: Space, y: Space, p: float, normalize: str | None, run: Run) -> float: ...
def costs(xs: _Floats, ys: _Floats, p: float, run: Run) -> _Floats: ...
def shortlist(costs: _Floats, potentials: _Floats | None, run: Run) -> NDArray[np.uint64]: ...
def entropic_cost(
    costs: _Floats, x_masses: _Floats, y_masses: _Floats, epsilon: float, run: Run
) -> float: ...
def wasserstein_on_a_line(
    xs: _Floats, x_masses: _Floats, ys: _Floats, y_masses: _Floats, p: float
) -> float: ...
def mmd_statistics(
    gaps: _Floats, groups: _Indices, strata: _Indices, n_resamples: int, seed: int, run: Run
) -> _Floats: ...
def number(field: str) -> float | None: ...
def split_rows(
    text: str, first_line: int, dialect: Dialect, count: int
) -> list[tuple[int, list[str]]]: ...
def parse_lists(
    text: str, first_line: int, dialect: Dialect, keywords: Sequence[str]
) -> tuple[_Floats, list[_Integers]]: ...
def parse_table(
    text: str, first_line: int, dialect: Dialect, kinds: str, is_ragged: bool
) -> tuple[int, _Integers, _Floats, list[str]]: ...
