"""Speed on large graphs, meshes and clouds. Our times are cold: from arrays to the first sketch."""

import lzma
from itertools import product

import numpy as np
from scipy.sparse.csgraph import dijkstra

import dmw
from benches import inputs
from benches.harness import benchmark, duration, figure, peak_memory, race, race_release, timed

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

    def by_dijkstra(source, target):
        dijkstra.setSource(source)
        dijkstra.setTarget(target)
        dijkstra.run()

    def by_breadth_first(source, target):
        # This search cannot be reused: in NetworKit 11.3, given new ends, it hangs or is wrong.
        networkit.distance.BidirectionalBFS(graph, source, target, False).run()

    def seconds_a_pair(search, count):
        pairs = np.random.default_rng(0).integers(edges.max() + 1, size=(count, 2)).tolist()
        return timed(lambda: [search(*pair) for pair in pairs])[0] / count

    fastest = seconds_a_pair(by_dijkstra, sample)
    if lengths is None:
        fastest = min(fastest, seconds_a_pair(by_breadth_first, PAIRS))
    return building + fastest * PAIRS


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
    race("hops", cold, "NetworKit", networkit_time(edges, None, 300), 5)
    figure("  a second sketch", duration(warm))
    check(space, edges)

    edges, lengths = inputs.with_lengths(edges)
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
    setup = f"from pathlib import Path\narrays = list(inputs.meshes(Path({str(data)!r})))"
    for method in "Sliced", "Profile":
        work = f"dmw.sketch([dmw.Space.from_mesh(*mesh) for mesh in arrays], dmw.{method}())"
        race_release(method, setup, work, 3)


def race_cold(name, arrays, method, target):
    """Race the release from ``arrays``, a snippet that gives edges and lengths, to a sketch."""
    work = f"dmw.sketch([dmw.Space.from_edges(edges, lengths=lengths)], dmw.{method}())"
    return race_release(f"{name}, {method}", f"edges, lengths = {arrays}", work, target)


@benchmark
def neighbour_graphs():
    """cold sketches of neighbour graphs with lengths, against the release"""
    for dimension, method in product((2, 3), ("Sliced", "Profile")):
        small, large = (
            race_cold(f"{dimension}-D, {n:,}", f"inputs.neighbours({n}, {dimension})", method, 4)
            for n in (10**5, 10**6)
        )
        figure("  ten times the nodes", f"{large / small:.1f}x", "13x", large <= 13 * small)


@benchmark
def grids():
    """cold sketches of grids of 1M nodes, ids shuffled, against the release"""
    for name, sides in ("square", (1000, 1000)), ("cubic", (100, 100, 100)):
        race_cold(name, f"inputs.shuffled(inputs.lattice{sides}), None", "Sliced", 5)


@benchmark
def other_graphs():
    """cold sketches of 100,000 nodes, ids shuffled, which may not be slower than in the release"""
    shapes = {
        "preferential attachment": "inputs.preferential(10**5)",
        "rewired ring": "inputs.small_world(10**5)",
        "tree": "inputs.forest(1, 10**5)",
        "path": "inputs.lattice(10**5)",
        "strip": "inputs.lattice(10, 10**4)",
    }
    for (name, edges), method in product(shapes.items(), ("Sliced", "Profile")):
        race_cold(name, f"inputs.shuffled({edges}), None", method, 1)
        race_cold(f"{name}, lengths", f"inputs.with_lengths(inputs.shuffled({edges}))", method, 1)


@benchmark
def star():
    """a star of 1M nodes with lengths"""
    edges, lengths = inputs.with_lengths(inputs.star(10**6))
    building, space = timed(lambda: dmw.Space.from_edges(edges, lengths=lengths))
    ratio = 1 + timed(dmw.sketch, [space])[0] / building
    figure("a cold sketch, against building it", f"{ratio:.1f}x", "5x", ratio <= 5)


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
