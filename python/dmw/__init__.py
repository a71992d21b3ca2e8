"""Distance-Matrix Wasserstein: how alike are two graphs, shapes or point clouds?

>>> import networkx as nx
>>> import dmw
>>> dmw.distance(nx.cycle_graph(12), nx.circulant_graph(12, [5]))
0.0
"""

from typing import TYPE_CHECKING, Any

from dmw import theory
from dmw._core import __version__
from dmw.collection import attribute_scale, sketch
from dmw.comparison import Comparison, compare
from dmw.distances import cdist, distance, gw_lower_bound, nearest, pdist
from dmw.methods import Full, Fused, Profile, Sliced
from dmw.permutation import PermutationTestResult, k_sample_test, two_sample_test
from dmw.readers import Dataset, fetch_tu, read, read_tu
from dmw.sketches import Sketches, load
from dmw.spaces.space import Space

if TYPE_CHECKING:
    from dmw.estimators import DMWEmbedding as DMWEmbedding
    from dmw.estimators import DMWKernel as DMWKernel

__all__ = [
    "Comparison",
    "Dataset",
    "Full",
    "Fused",
    "PermutationTestResult",
    "Profile",
    "Sketches",
    "Sliced",
    "Space",
    "__version__",
    "attribute_scale",
    "cdist",
    "compare",
    "distance",
    "fetch_tu",
    "gw_lower_bound",
    "k_sample_test",
    "load",
    "nearest",
    "pdist",
    "read",
    "read_tu",
    "sketch",
    "theory",
    "two_sample_test",
]


def __getattr__(name: str) -> Any:
    # The estimators need scikit-learn, which is an extra, so they stay out of __all__.
    if name in ("DMWEmbedding", "DMWKernel"):
        from dmw import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module 'dmw' has no attribute {name!r}")
