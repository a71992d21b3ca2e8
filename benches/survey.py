"""Every entry point, on inputs that nothing was tuned to."""

import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import distance as scipy_distance

import dmw
from benches import inputs
from benches.files import command
from benches.harness import benchmark, best, duration, figure, race, timed
from benches.sliced import clouds, float32_directions
from dmw import Fused, Profile, Sliced, Space
from tests import reference

rng = np.random.default_rng(0)


def by_numpy(matrices, method):
    directions = float32_directions(method)
    return [reference.sketch(m.astype(np.float32), method, directions, rng) for m in matrices]


@benchmark
def odd_settings():
    """one distance between built 1,000-point matrices, on two threads and on one"""
    matrices = [scipy_distance.cdist(points, points) for points in clouds(2, 1000)]
    singles = [matrix.astype(np.float32) for matrix in matrices]
    for name, method, masses in (
        ("default", Sliced(), None),
        ("uneven masses", Sliced(), rng.random(1000) ** 4),
        ("K=1,001, L=13, Q=7", Sliced(n_samples=1001, n_projections=13, n_quantiles=7), None),
        ("p=1.5", Sliced(p=1.5), None),
        ("order 20", Sliced((20,)), None),
    ):
        pair, directions = (
            [Space.from_distances(m, measure=masses) for m in matrices],
            float32_directions(method),
        )
        theirs = best(
            lambda m=method, d=directions: [reference.sketch(x, m, d, rng) for x in singles]
        )
        for workers in 2, 1:
            ours = best(lambda p=pair, m=method, w=workers: dmw.distance(*p, m, workers=w))
            race(f"{name}, {workers} thread{'s' * (workers - 1)}", ours, "NumPy", theirs)


@benchmark
def odd_inputs():
    """from the caller's data to default sketches (the peer: a sample, scaled)"""
    method = Sliced()
    wide = rng.normal(size=(20, 2000, 768))

    def gram_distances(points):
        squares = np.einsum("ij,ij->i", points, points)
        return np.sqrt(np.maximum(squares + squares[:, None] - 2 * points @ points.T, 0))

    ours = best(lambda: dmw.sketch(map(Space.from_points, wide)))
    theirs = best(lambda: by_numpy(map(gram_distances, wide.astype(np.float32)), method))
    race("20 clouds of 2,000 points in 768-D", ours, "NumPy", theirs)

    def hops(graphs):
        return (shortest_path(nx.to_scipy_sparse_array(g), unweighted=True) for g in graphs)

    for count, size in (100_000, 8), (100, 1000):
        graphs = [nx.random_labeled_tree(size, seed=seed) for seed in range(count)]
        theirs = 50 * timed(by_numpy, hops(graphs[::50]), method)[0]
        race(
            f"{count:,} networkx trees of {size:,} nodes",
            timed(dmw.sketch, graphs)[0],
            "SciPy",
            theirs,
        )

    small, edges = clouds(2000, 50), inputs.preferential(1_000_000)
    parts = (lambda: list(map(Space.from_points, small))), lambda: [Space.from_edges(edges)]
    apart = sum(best(lambda make=make: dmw.sketch(make())) for make in parts)
    together = best(lambda: dmw.sketch([*parts[0](), *parts[1]()]))
    race("a million-node graph among 2,000 clouds", together, "each alone", apart)


@benchmark
def exponents():
    """pdist of 1,000 default sketches"""
    vectors = dmw.sketch(map(Space.from_points, clouds(1000, 30))).vectors
    for p in 1, 2, 1.5, 1.7:
        theirs = timed(lambda p=p: scipy_distance.pdist(vectors[::4], "minkowski", p=p))[0] * 16
        sketches = dmw.Sketches(vectors, Sliced(p=p))
        race(f"p={p}", best(lambda s=sketches: dmw.pdist(s)), "SciPy, scaled", theirs)


@benchmark
def entry_points():
    """each on clouds of 30 points and of 3,000, built anew for each call"""
    rows = {}
    for size in 30, 3000:
        points = clouds(20, size)
        matrix, labels = scipy_distance.cdist(points[0], points[0]), rng.integers(5, size=size)
        near = np.exp(-matrix) * (matrix < np.quantile(matrix, 0.1))

        def make(count, points=points, labels=labels):
            return [Space.from_points(cloud, labels=labels) for cloud in points[:count]]

        calls = {
            "from_distances": lambda m=matrix: Space.from_distances(m),
            "from_similarities, inverse": lambda m=near: Space.from_similarities(
                m, transform="inverse"
            ),
            "from_similarities, correlation": lambda m=near: Space.from_similarities(
                m, transform="correlation"
            ),
            "distance": lambda: dmw.distance(*make(2)),
            "distance, Profile": lambda: dmw.distance(*make(2), Profile()),
            "distance, Fused": lambda: dmw.distance(*make(2), Fused()),
            "distance, Full": lambda: dmw.distance(*make(2), dmw.Full()),
            "compare": lambda: dmw.compare(*make(2)),
            "compare, Fused": lambda: dmw.compare(*make(2), Fused()),
            "gw_lower_bound": lambda: dmw.gw_lower_bound(*make(2)),
            "pdist of 20": lambda: dmw.pdist(make(20)),
            "nearest, 1 in 20": lambda: dmw.nearest(make(1), make(20), 3),
            "two_sample_test, 10 + 10": lambda: dmw.two_sample_test(make(10), make(10)),
            "DMWKernel on 20": lambda: dmw.DMWKernel().fit_transform(make(20)),
        }
        for name, call in calls.items():
            rows.setdefault(name, []).append(best(call, 0.3))
        with tempfile.TemporaryDirectory() as folder:
            for index, cloud in enumerate(points):
                np.savetxt(Path(folder, f"{index}.xyz"), cloud)
            for line in (
                ("compare", f"{folder}/0.xyz", f"{folder}/1.xyz"),
                ("matrix", folder),
                ("nearest", folder),
                ("test", f"{folder}/?.xyz", f"{folder}/??.xyz"),
                ("sketch", folder, "-o", f"{folder}/.dmw"),
            ):
                rows.setdefault(f"dmw {line[0]}", []).append(min(command(*line) for _ in range(3)))
    for name, seconds in rows.items():
        figure(name, "".join(f"{duration(each):>12}" for each in seconds))


@benchmark
def formats():
    """from a file to a Space"""
    import igraph
    import scipy.io
    import trimesh

    mesh, edges = trimesh.creation.icosphere(7), inputs.preferential(200_000)
    adjacency, table = inputs.adjacency(edges), rng.random((1_000_000, 3))
    metis = "".join(" ".join(map(str, np.add(row, 1))) + "\n" for row in adjacency.tolil().rows)
    graph = igraph.Graph(inputs.preferential(10_000).tolist())
    files = {
        **{
            f"a.{kind}": (mesh.export, "trimesh", trimesh.load)
            for kind in ("off", "obj", "ply", "stl")
        },
        "a.mtx": (lambda path: scipy.io.mmwrite(path, adjacency), "SciPy", scipy.io.mmread),
        "a.graph": (
            lambda path: path.write_text(f"200000 {adjacency.nnz // 2}\n{metis}"),
            None,
            None,
        ),
        "a.xyz": (lambda path: np.savetxt(path, table), "NumPy", np.loadtxt),
        "a.graphml": (lambda path: graph.write_graphml(str(path)), "networkx", nx.read_graphml),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (write, peer, read) in files.items():
            write(path := Path(folder, name))
            title, ours = (
                f"{name}, {path.stat().st_size / 1e6:.0f} MB",
                best(lambda p=path: dmw.read(p)),
            )
            if peer:
                race(title, ours, f"{peer}, parsing only", best(lambda r=read, p=path: r(p)))
            else:
                figure(title, duration(ours))
