"""Speed on small spaces and on collections."""

from itertools import combinations, combinations_with_replacement

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist as scipy_pdist
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

import dmw
from benches import inputs
from benches.harness import benchmark, best, figure, peak_memory, race, race_release, timed
from tests import reference


def clouds(count, size, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(size, 3)) * rng.uniform(0.5, 2, 3) for _ in range(count)]


def float32_directions(method):
    return {order: method.projections(order).astype(np.float32) for order in method.orders}


def two_matrices():
    """Two matrices of 1,000 points: in float64, as spaces, and in float32."""
    # Once glibc has freed a block this large, it keeps NumPy's temporaries instead of mapping them
    # afresh for each call, which makes NumPy up to twice as fast.
    np.ones(30 << 20, np.uint8)
    matrices = [squareform(scipy_pdist(points)) for points in clouds(2, 1000)]
    spaces = [dmw.Space.from_distances(matrix) for matrix in matrices]
    return matrices, spaces, [matrix.astype(np.float32) for matrix in matrices]


@benchmark
def pair():
    """the default distance between two 1,000-point matrices"""
    matrices, spaces, singles = two_matrices()
    rng = np.random.default_rng(0)
    method = dmw.Sliced()
    directions = float32_directions(method)

    def default_baseline():
        x, y = (reference.sketch(matrix, method, directions, rng) for matrix in singles)
        return np.abs(x - y).sum()

    def first_call():
        fresh = [dmw.Space.from_distances(matrix) for matrix in matrices]
        return timed(dmw.distance, *fresh)[0]

    theirs = best(default_baseline)
    race("default method, repeat call", best(lambda: dmw.distance(*spaces)), "NumPy", theirs, 12)
    race("default method, first call", min(first_call() for _ in range(20)), "NumPy", theirs)
    build = best(lambda: dmw.distance(*map(dmw.Space.from_distances, matrices)))
    race("default method, with checking and copying", build, "NumPy", theirs, 1.5)


@benchmark
def algorithm_1():
    """all quantiles of independent tuples, L=128, on two built 1,000-point matrices"""
    _, spaces, singles = two_matrices()
    rng = np.random.default_rng(0)

    def run(order, count, p):
        method = dmw.Sliced((order,), "uniform", p, count, 128, None, sampling="iid")
        directions = float32_directions(method)[order]

        def baseline():
            x, y = (reference.draw(matrix, order, count, rng) for matrix in singles)
            return reference.sliced(x, y, directions, p)

        ours = best(lambda: dmw.distance(*spaces, method), 0.5)
        race(f"n={order}, K={count:,}, p={p}", ours, "NumPy", best(baseline, 0.5), 5)

    for order, p in (5, 1), (8, 1), (12, 2):
        for count in 1000, 3000, 16_384, 40_000, 100_000, 262_144:
            run(order, count, p)


def solve_gw(x, y):
    """GW_2 between two matrices by POT's conditional gradient, with its default settings."""
    import ot

    return ot.gromov.gromov_wasserstein2(x, y)


@benchmark
def gw_pair():
    """one pair of matrices, from the arrays, against solving GW"""
    for size in 100, 1000:
        matrices = [squareform(scipy_pdist(points)) for points in clouds(2, size)]
        ours = best(lambda m=matrices: dmw.distance(*map(dmw.Space.from_distances, m)))
        race(f"{size:,} points", ours, "POT", best(lambda m=matrices: solve_gw(*m)))


@benchmark
def gw_neurons(data):
    """all pairs of the neurons, as matrices of 100 points drawn by length, against solving GW"""
    rng, matrices = np.random.default_rng(0), []
    for path in sorted(data.glob("neurons/swc/*.swc")):
        neuron = dmw.read(path)
        points = rng.choice(len(neuron), 100, replace=False, p=neuron.measure)
        pairs = np.array(list(combinations(points, 2)))
        matrices.append(squareform(neuron.distances(pairs[:, 0], pairs[:, 1])))
    theirs, solved = timed(lambda: [solve_gw(*pair) for pair in combinations(matrices, 2)])
    for method in dmw.Sliced(), dmw.Profile():

        def ours(method=method):
            return dmw.pdist([dmw.Space.from_distances(matrix) for matrix in matrices], method)

        name = f"{type(method).__name__}, Spearman {spearmanr(ours(), solved).statistic:.2f}"
        race(name, best(ours), "POT", theirs)


@benchmark
def pdist():
    """all pairs of 4,000 default sketches"""
    import faiss

    sketches = dmw.sketch([dmw.Space.from_points(points) for points in clouds(4000, 50)])
    vectors = np.array(sketches.vectors)
    ours, found = best(lambda: dmw.pdist(sketches), 2), dmw.pdist(sketches)
    theirs, expected = timed(scipy_pdist, vectors, "cityblock")
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    race("p=1", ours, "SciPy", theirs, 20)

    def by_faiss():
        # Square blocks stay in cache, and those below the diagonal are skipped.
        blocks = np.array_split(vectors, len(vectors) // 64)
        pairs = combinations_with_replacement(blocks, 2)
        return [faiss.pairwise_distances(*pair, faiss.METRIC_L1) for pair in pairs]

    whole = timed(faiss.pairwise_distances, vectors, vectors, faiss.METRIC_L1)[0]
    race("p=1", ours, "faiss, in one call", whole)
    race("p=1", ours, "faiss, by blocks", best(by_faiss))


@benchmark
def small_graphs(data):
    """default sketches of many small graphs, from cold"""
    setup = f"spaces = dmw.read_tu({str(data / 'tu' / 'NCI1.zip')!r}).spaces"
    race_release("NCI1", setup, "dmw.sketch(spaces)", 2, seconds=0)
    setup = (
        "import networkx as nx\n"
        "graphs = [nx.random_labeled_tree(8, seed=seed) for seed in range(100_000)]"
    )
    race_release("100,000 networkx trees of 8 nodes", setup, "dmw.sketch(graphs)", 2, seconds=0)


@benchmark
def collections(data):
    """from a TU zip file to the full matrix, with the default method"""
    method, rng = dmw.Sliced(), np.random.default_rng(0)
    directions = float32_directions(method)

    def baseline(path):
        vectors = []
        for graph in inputs.tu_graphs(path):
            matrix = shortest_path(graph, unweighted=True).astype(np.float32)
            is_far = np.isinf(matrix)
            if is_far.any():
                matrix[is_far] = matrix[~is_far].max() + 1
            vectors.append(reference.sketch(matrix, method, directions, rng))
        return squareform(scipy_pdist(np.array(vectors), "cityblock"))

    for name in "NCI1", "REDDIT-BINARY":
        path = data / "tu" / f"{name}.zip"
        ours = best(lambda path=path: squareform(dmw.pdist(dmw.read_tu(path).spaces)))
        race(name, ours, "NumPy/SciPy", timed(baseline, path)[0], 10)


@benchmark
def all_pairs():
    """a 3,000-node graph, from edges to distance_matrix()"""
    import rustworkx

    def run(name, edges, lengths=None, target=5):
        pairs = list(map(tuple, edges.tolist()))
        triples = (
            None
            if lengths is None
            else [(*e, w) for e, w in zip(pairs, lengths.tolist(), strict=True)]
        )

        def peer():
            graph = rustworkx.PyGraph()
            if triples is None:
                graph.extend_from_edge_list(pairs)
                return rustworkx.distance_matrix(graph)
            graph.extend_from_weighted_edge_list(triples)
            return rustworkx.all_pairs_dijkstra_path_lengths(graph, float)

        ours = best(lambda: dmw.Space.from_edges(edges, lengths=lengths).distance_matrix())
        race(name, ours, "rustworkx", best(peer), target)

    run("preferential attachment", inputs.preferential(3000))
    run("grid", inputs.shuffled(inputs.lattice(50, 60)))
    run("tree", inputs.shuffled(inputs.forest(1, 3000)))
    run("small world", inputs.small_world(3000, 0.05))
    run("nearest neighbours in 2-D, with lengths", *inputs.neighbours(3000, 2))
    edges = inputs.preferential(3000)
    run("preferential attachment, with lengths", edges, np.random.default_rng(0).random(len(edges)))


@benchmark
def streaming():
    """peak memory of distance at K=1,000,000, n=16, all quantiles, two workers"""
    setup = "x, y = map(dmw.Space.from_points, np.random.default_rng(0).random((2, 1000, 3)))"
    for count in 16, 256:
        method = f"dmw.Sliced(16, n_samples=10**6, n_projections={count}, n_quantiles=None)"
        megabytes, seconds = peak_memory(setup, f"dmw.distance(x, y, {method}, workers=2)")
        figure(f"L={count}", f"{megabytes:.0f} MB, {seconds:.1f} s", "300 MB", megabytes <= 300)


@benchmark
def profiles():
    """pdist with Profile(p=2) on 1,000 clouds of 100 points (the peer: 300 pairs, scaled)"""
    points = clouds(1000, 100)
    ours = best(lambda: dmw.pdist([dmw.Space.from_points(p) for p in points], dmw.Profile(p=2)))

    import ot

    # The peer's rows are sorted beforehand, and that is not counted.
    rows = [np.sort(squareform(scipy_pdist(cloud)), axis=1) for cloud in points[:301]]
    masses = np.full(100, 0.01)
    sample = best(lambda: [ot.emd2(masses, masses, ot.dist(rows[0], other)) for other in rows[1:]])
    race("from coordinates to all pairs", ours, "TLB by POT", sample / 300 * 499_500, 1000)
