"""Generated graphs, and the real data as plain arrays."""

import gzip
import zipfile
from itertools import pairwise

import numpy as np
from scipy import sparse

TU_SETS = (
    *("MUTAG", "PTC_MR", "BZR", "COX2", "PROTEINS", "ENZYMES"),
    *("IMDB-BINARY", "IMDB-MULTI", "NCI1", "REDDIT-BINARY"),
)


def shuffled(edges, seed=0):
    """The same graph, with its node ids permuted."""
    return np.random.default_rng(seed).permutation(edges.max() + 1)[edges]


def with_lengths(edges, seed=0):
    """The edges, and a uniform random length for each."""
    return edges, np.random.default_rng(seed).random(len(edges))


def preferential(n_nodes, links=5, seed=0):
    """Preferential attachment: each new edge copies an end of an earlier one. Ids are shuffled."""
    rng = np.random.default_rng(seed)
    edge = np.arange(n_nodes * links)
    copied = (rng.random(len(edge)) * 2 * (edge - edge % links)).astype(np.int64)
    while (is_open := np.flatnonzero(copied % 2)).size:
        copied[is_open] = copied[copied[is_open] // 2]
    return shuffled(np.column_stack([edge // links, copied // 2 // links]), seed)


def lattice(*shape):
    index = np.arange(np.prod(shape)).reshape(shape)
    steps = [np.moveaxis(index, axis, 0) for axis in range(len(shape))]
    return np.concatenate([np.column_stack([s[:-1].ravel(), s[1:].ravel()]) for s in steps])


def star(n_nodes):
    return np.column_stack([np.zeros(n_nodes - 1, int), np.arange(1, n_nodes)])


def forest(n_trees, size, seed=0):
    """Random recursive trees."""
    child = np.tile(np.arange(1, size), n_trees)
    parent = (np.random.default_rng(seed).random(len(child)) * child).astype(int)
    return np.column_stack([child, parent]) + size * np.arange(n_trees).repeat(size - 1)[:, None]


def small_world(n_nodes, rewired=0.01, seed=0):
    """A ring with two links each way, a few of them sent to random nodes."""
    rng = np.random.default_rng(seed)
    tails = np.arange(n_nodes).repeat(2)
    heads = (tails + np.tile([1, 2], n_nodes)) % n_nodes
    jumps = rng.integers(n_nodes, size=len(heads))
    return np.column_stack([tails, np.where(rng.random(len(heads)) < rewired, jumps, heads)])


def neighbours(n_points, dimension, k=8, seed=0):
    """The edges and lengths of a nearest-neighbour graph on Gaussian points."""
    from scipy.spatial import KDTree

    points = np.random.default_rng(seed).normal(size=(n_points, dimension))
    lengths, heads = KDTree(points).query(points, k + 1, workers=-1)
    return np.column_stack([np.arange(n_points).repeat(k), heads[:, 1:].ravel()]), lengths[
        :, 1:
    ].ravel()


def adjacency(edges, lengths=None, n_nodes=None):
    """A symmetric SciPy matrix in which parallel edges keep the shortest."""
    n_nodes = n_nodes or edges.max() + 1
    lengths = np.ones(len(edges)) if lengths is None else lengths
    order = np.argsort(lengths, kind="stable")
    ends = np.sort(edges[order], axis=1)
    first = np.unique(ends[:, 0] * n_nodes + ends[:, 1], return_index=True)[1]
    first = first[ends[first, 0] != ends[first, 1]]
    upper = sparse.coo_array((lengths[order][first], ends[first].T), (n_nodes, n_nodes))
    return sparse.csr_array(upper + upper.T)


def tu_graphs(path):
    """Each graph of a TU zip file as a SciPy matrix, read with NumPy alone."""
    with zipfile.ZipFile(path) as archive:

        def load(suffix):
            name = next(name for name in archive.namelist() if name.endswith(suffix))
            return np.loadtxt(archive.read(name).decode().splitlines(), np.int32, delimiter=",")

        arcs, owners = load("_A.txt") - 1, load("_graph_indicator.txt")
    whole = sparse.csr_array((np.ones(len(arcs), bool), arcs.T), (len(owners), len(owners)))
    ends = np.cumsum(np.bincount(owners))
    return [whole[start:end, start:end] for start, end in pairwise(ends)]


def meshes(data):
    """The vertices and triangles of each mesh."""
    for path in sorted(data.glob("meshes/*/*.off.gz")):
        with gzip.open(path, "rt") as file:
            rows = file.readlines()
        count = int(rows[1].split()[0])
        yield np.loadtxt(rows[2 : 2 + count]), np.loadtxt(rows[2 + count :], np.int64)[:, 1:]
