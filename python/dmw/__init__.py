"""Distance-Matrix Wasserstein: how alike are two graphs, shapes or point clouds?

>>> import networkx as nx
>>> import dmw
>>> dmw.distance(nx.cycle_graph(12), nx.circulant_graph(12, [5]))
0.0
"""

from dmw._core import __version__
from dmw.comparison import Comparison, compare
from dmw.distances import cdist, distance, gw_lower_bound, pdist
from dmw.methods import Profile, Sliced
from dmw.readers import Dataset, read, read_tu
from dmw.sketches import Sketches, sketch
from dmw.space import Space

__all__ = [
    "Comparison",
    "Dataset",
    "Profile",
    "Sketches",
    "Sliced",
    "Space",
    "__version__",
    "cdist",
    "compare",
    "distance",
    "gw_lower_bound",
    "pdist",
    "read",
    "read_tu",
    "sketch",
]
