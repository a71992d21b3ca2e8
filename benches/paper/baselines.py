"""Table 2's baselines. Each gives the distances between all graphs of a set."""

import warnings
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform


def _between(features, metric="euclidean"):
    return squareform(pdist(np.array(features), metric))


def _histograms(samples):
    top = max(int(values.max()) for values in samples) + 1
    return _between(
        [np.bincount(values.astype(int), minlength=top) / len(values) for values in samples],
        "cityblock",
    )


def shortest_path(graphs):
    """Histograms of the diameter-normalised distances."""
    matrices = (graph.space.distance_matrix() for graph in graphs)
    return _histograms(
        [(20 * matrix.ravel() / max(matrix.max(), 1)).astype(np.uint8) for matrix in matrices]
    )


def degree(graphs):
    return _histograms([np.minimum(np.diff(graph.adjacency.indptr), 50) for graph in graphs])


def labels_of(graph):
    """The nodes' labels, or else their degrees."""
    return np.diff(graph.adjacency.indptr) if graph.labels is None else graph.labels


def as_grakel(graph):
    lists = {node: heads or [node] for node, heads in enumerate(graph.adjacency.tolil().rows)}
    return [lists, dict(enumerate(labels_of(graph).tolist()))]


def from_gram(gram):
    """The distances in the feature space of a normalised kernel."""
    return np.sqrt(np.maximum(2 - 2 * gram, 0))


def weisfeiler_lehman(graphs):
    """GraKeL's normalised subtree kernel at depth 3."""
    from grakel import WeisfeilerLehman

    kernel = WeisfeilerLehman(n_iter=3, normalize=True)
    return from_gram(kernel.fit_transform(list(map(as_grakel, graphs))))


def graphlet(graphs):
    """The logarithms of the counts of nodes, edges, wedges, triangles, claws and squares."""

    def counts(graph):
        a = graph.adjacency.astype(np.int64)
        walks, d = a @ a, np.diff(a.indptr).astype(float)
        squares = (walks.data * (walks.data - 1.0)).sum() - (d * (d - 1)).sum()
        return [
            len(d),
            d.sum(),
            (d * (d - 1)).sum(),
            (walks * a).sum(),
            (d * (d - 1) * (d - 2)).sum(),
            squares,
        ]

    return _between(np.log1p(list(map(counts, graphs))))


def netlsd(graphs):
    """Heat-trace signatures, from the netlsd package."""
    import netlsd

    return _between(
        [
            netlsd.heat(nx.normalized_laplacian_spectrum(nx.Graph(graph.adjacency)))
            for graph in graphs
        ]
    )


def entropic_gw(graphs):
    """POT's entropic GW between the diameter-normalised matrices."""
    import ot

    matrices = [graph.space.distance_matrix() / graph.space.diameter for graph in graphs]
    with warnings.catch_warnings(action="ignore"):
        solve = ot.gromov.entropic_gromov_wasserstein2
        return squareform(
            [
                solve(*pair, epsilon=0.05, max_iter=20, tol=1e-5)
                for pair in combinations(matrices, 2)
            ]
        )
