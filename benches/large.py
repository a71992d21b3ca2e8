"""Speed on large graphs, meshes and clouds. Our times are cold: from arrays to the first sketch."""

import lzma

import numpy as np
from scipy.sparse.csgraph import dijkstra

import dmw
from benches import inputs
from benches.harness import benchmark, duration, figure, peak_memory, race, timed

# The default method draws 2,048 tuples of 6 points.
TUPLES, ORDER = 2048, 6
PAIRS = TUPLES * ORDER * (ORDER - 1) // 2


def cold_and_warm(build, method=dmw.Sliced()):
    """The seconds to build a space and sketch it, and then to sketch it with another seed."""
    building, space = timed(build)
    first = timed(dmw.sketch, [space], method)[0]
    return building + first, timed(dmw.sketch, [space], dmw.Sliced(seed=1))[0], space


def check(space, edges, lengths=None):
    """Compare some distances with SciPy's, in a batch large enough to use the same strategy."""
    rng = np.random.default_rng(0)
    i, j = rng.integers(len(space), size=(2, 2000))
    i[:20] = np.repeat(i[:2], 10)
    truth = dijkstra(inputs.adjacency(edges, lengths), indices=i[[0, 10]])[
        np.repeat([0, 1], 10), j[:20]
    ]
    found = space.distances(i, j)[:20]
    np.testing.assert_allclose(
        found, np.where(np.isinf(truth), space.diameter, truth) if np.isinf(truth).any() else truth
    )


def distinct_sources(n_nodes):
    """How many single-source searches the tuples need."""
    return n_nodes * -np.expm1(-TUPLES * (ORDER - 1) / n_nodes)


def networkit_time(edges, lengths, sample):
    import networkit

    def build():
        ends = tuple(np.ascontiguousarray(edges.T))
        entries = ends if lengths is None else (lengths, ends)
        return networkit.GraphFromCoo(entries, edges.max() + 1, weighted=lengths is not None)

    building, graph = timed(build)
    dijkstra = networkit.distance.BidirectionalDijkstra(graph, 0, 1)

    def run(pairs):
        for source, target in pairs:
            if lengths is None:  # Given new ends, this search returns wrong distances.
                networkit.distance.BidirectionalBFS(graph, source, target, False).run()
            else:
                dijkstra.setSource(source)
                dijkstra.setTarget(target)
                dijkstra.run()

    pairs = np.random.default_rng(0).integers(edges.max() + 1, size=(sample, 2)).tolist()
    return building + timed(run, pairs)[0] * PAIRS / sample


def igraph_time(edges, lengths, sample):
    import igraph

    attributes = {} if lengths is None else {"weight": lengths}
    building, graph = timed(lambda: igraph.Graph(edges=edges, edge_attrs=attributes))
    tuples = (
        np.random.default_rng(0).choice(graph.vcount(), (sample, ORDER), replace=False).tolist()
    )
    # A tuple's first point asks for five targets, its second for four, and so on.
    weights = None if lengths is None else "weight"
    searching = timed(
        lambda: [graph.distances(t[k % 5], t[k % 5 + 1 :], weights) for k, t in enumerate(tuples)]
    )[0]
    return building + searching / sample * distinct_sources(graph.vcount())


def scipy_time(edges, lengths, sample):
    building, matrix = timed(inputs.adjacency, edges, lengths)
    sources = np.random.default_rng(0).integers(matrix.shape[0], size=sample)
    searching = timed(lambda: dijkstra(matrix, indices=sources))[0]
    return building + searching / sample * distinct_sources(matrix.shape[0])


@benchmark
def small_world():
    """1M nodes, 5M edges, preferential attachment (with lengths, peers are sampled, scaled)"""
    edges = inputs.preferential(10**6)
    cold, warm, space = cold_and_warm(lambda: dmw.Space.from_edges(edges))
    race("hops", cold, "NetworKit", networkit_time(edges, None, PAIRS), 5)
    figure("  a second sketch", duration(warm))
    check(space, edges)

    lengths = np.random.default_rng(0).random(len(edges))
    cold, warm, space = cold_and_warm(lambda: dmw.Space.from_edges(edges, lengths=lengths))
    peers = {
        "NetworKit": networkit_time(edges, lengths, 300),
        "igraph": igraph_time(edges, lengths, 5),
        "SciPy": scipy_time(edges, lengths, 3),
    }
    race("random lengths", cold, *min(peers.items(), key=lambda peer: peer[1]), 5)
    figure("  a second sketch", duration(warm))
    check(space, edges, lengths)


@benchmark
def roads(data):
    """Florida's roads, 1.07M nodes (the peer: 50 searches, scaled)"""
    with lzma.open(data / "graphs" / "FLA.gr.xz", "rt") as file:
        edges = np.loadtxt(file, np.int64, skiprows=1) - 1
    cold, warm, space = cold_and_warm(lambda: dmw.Space.from_edges(edges))
    race("default method", cold, "igraph", igraph_time(edges, None, 50), 100)
    figure("  a second sketch", duration(warm))
    check(space, edges)
    figure(
        "Profile", duration(cold_and_warm(lambda: dmw.Space.from_edges(edges), dmw.Profile())[0])
    )
    figure("diameter", duration(timed(lambda: space.diameter)[0]))
    figure("reading the file", duration(timed(dmw.read, data / "graphs" / "FLA.gr.xz")[0]))


@benchmark
def meshes(data):
    """54 meshes, geodesic (the peer: 20 searches a mesh, scaled)"""
    arrays = list(inputs.meshes(data))
    building, spaces = timed(lambda: [dmw.Space.from_mesh(*mesh) for mesh in arrays])
    theirs = 0
    for vertices, faces in arrays:
        edges = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        lengths = np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1)
        theirs += scipy_time(edges, lengths, 20)
    race("default method", building + timed(dmw.sketch, spaces)[0], "SciPy", theirs, 40)
    figure("  a second sketch", duration(timed(dmw.sketch, spaces, dmw.Sliced(seed=1))[0]))
    check(spaces[-1], edges, lengths)
    profile = timed(
        lambda: dmw.sketch([dmw.Space.from_mesh(*mesh) for mesh in arrays], dmw.Profile())
    )
    figure("Profile", duration(profile[0]))


@benchmark
def real_graphs(data):
    """from a file to the first sketch"""
    for name, options in (
        ("email-Enron.txt.gz", {}),
        ("cal.cedge", {"columns": (1, 2), "weight": 3}),
        ("rome99.gr", {}),
    ):
        cold, warm, space = cold_and_warm(
            lambda n=name, o=options: dmw.read(data / "graphs" / n, **o)
        )
        figure(f"{name}, {len(space):,} nodes", f"{duration(cold)}, then {duration(warm)}")


@benchmark
def shapes():
    """cold sketches of graphs of many shapes, at 100,000 and at 1,000,000 nodes, ids shuffled"""
    for name, make in {
        "path": lambda n: (inputs.lattice(n), None),
        "star": lambda n: (inputs.star(n), None),
        "tree": lambda n: (inputs.forest(1, n), None),
        "forest of trees of 10 nodes": lambda n: (inputs.forest(n // 10, 10), None),
        "square grid": lambda n: (inputs.lattice(*[round(n**0.5)] * 2), None),
        "cubic grid": lambda n: (inputs.lattice(*[round(n ** (1 / 3))] * 3), None),
        "ring with 1% of edges rewired": lambda n: (inputs.small_world(n), None),
        "nearest neighbours in 3-D, with lengths": lambda n: inputs.neighbours(n, 3),
    }.items():
        times = []
        for n_nodes in 10**5, 10**6:
            edges, lengths = make(n_nodes)
            edges = inputs.shuffled(edges)
            building, space = timed(lambda e=edges, w=lengths: dmw.Space.from_edges(e, lengths=w))
            times.append(building + timed(dmw.sketch, [space])[0])
            if n_nodes == 10**5:
                check(space, edges, lengths)
        figure(name, f"{duration(times[0])} and {duration(times[1])}: {times[1] / times[0]:.1f}x")


@benchmark
def huge():
    """10M nodes and 50M edges, and clouds of 10M points: peak memory above the input"""
    setup = "from benches import inputs\nedges = inputs.preferential(10**7)"
    work = "dmw.distance(dmw.Space.from_edges(edges), dmw.Space.from_edges(edges[:1000]))"
    megabytes, seconds = peak_memory(setup, work)
    figure(
        "edge array to distance",
        f"{megabytes:.0f} MB, {seconds:.1f} s",
        "3,000 MB",
        megabytes < 3000,
    )
    for metric in "euclidean", "cityblock", "chebyshev", "angular", "haversine":
        setup = (
            f"points = np.random.default_rng(0).normal(size=(10**7, {2 + (metric != 'haversine')}))"
        )
        results = []
        for normalize in None, "mean", "diameter":
            space = f"dmw.Space.from_points(points, metric={metric!r})"
            megabytes, seconds = peak_memory(
                setup, f"dmw.sketch([{space}], dmw.Sliced(normalize={normalize!r}))"
            )
            results.append(f"{normalize}: {megabytes:.0f} MB, {seconds:.1f} s")
        figure(metric, ";  ".join(results))
