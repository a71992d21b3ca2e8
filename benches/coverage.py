"""Do intervals cover, and do tests keep their level, on both sides of each change of algorithm?"""

from functools import partial

import networkx as nx
import numpy as np
from scipy.spatial.distance import cdist

import dmw
from benches import inputs
from benches.harness import benchmark, figure
from dmw import Profile, Sliced, Space

NORMALISATIONS = None, "mean", "diameter"

# Five places in a square and a remote one, which holds a single point of a space of any size.
_BULK = np.random.default_rng(0).random((2, 5, 2))


def _heaps(side, size, rng):
    """The six places, how many points each holds, and the place of each point."""
    places = np.vstack([_BULK[side], [size / 2, 0]])
    which = rng.permutation(np.r_[np.arange(size - 1) % 5, 5])
    return places, np.bincount(which), which


def _cloud(places, which):
    return Space.from_points(places[which])


def _matrix(places, which):
    return Space.from_distances(cdist(places[which], places[which]))


def _oracle(places, which):
    table = cdist(places, places)
    return Space.from_oracle(len(which), lambda i, j: table[which[i], which[j]])


def _graph(places, which):
    """Each place's first point is joined to those of the others, and to its own at length 0."""
    hubs = np.unique(which, return_index=True)[1]
    i, j = np.triu_indices(6, 1)
    edges = np.vstack(
        [np.column_stack([hubs[i], hubs[j]]), np.column_stack([hubs[which], range(len(which))])]
    )
    return Space.from_edges(edges, lengths=np.r_[cdist(places, places)[i, j], np.zeros(len(which))])


def heavy_tailed(build, size, rng):
    """Two spaces, and two of six weighted points with the same laws, which can be enumerated."""
    heaps = [_heaps(side, size, rng) for side in (0, 1)]
    small = [Space.from_points(places, measure=counts) for places, counts, _ in heaps]
    return [build(places, which) for places, _, which in heaps], small


def copies_of_graph(edges, size, rng, lengths=None, **options):
    """Two relabellings of a graph, whose true distance is 0."""
    relabelled = (rng.permutation(size)[edges] for _ in range(2))
    return [Space.from_edges(e, n_nodes=size, lengths=lengths, **options) for e in relabelled], None


def copies_of_cloud(size, rng, dimension=3, as_oracle=False):
    """Two listings of a cloud with Cauchy tails."""
    points = rng.standard_cauchy((size, dimension))
    listings = points, rng.permutation(points)
    if as_oracle:
        gaps = [lambda i, j, x=x: np.abs(x[i] - x[j]).sum(axis=1) for x in listings]
        return [Space.from_oracle(size, function) for function in gaps], None
    return list(map(Space.from_points, listings)), None


def _tailed_world(size):
    """A small world with a path of 30 nodes on it. A tenth of the nodes are left isolated."""
    count = size * 9 // 10
    return np.vstack([inputs.preferential(count - 30, 3), inputs.lattice(31) + count - 31])


def limits():
    """For each limit in the manual, how to make a pair of spaces on either side of it."""
    for limit, build, sizes in (
        ("exact law", _matrix, (128, 129)),
        ("oracle's table", _oracle, (256, 257)),
        ("exact Profile", _cloud, (1024, 1025)),
        ("oracle's exact mean", _oracle, (1414, 1415)),
        ("table of lengths", _graph, (2048, 2049)),
        ("cloud's exact mean", _cloud, (7000, 7100)),
        ("cloud's order", _cloud, (2**17, 2**17 + 1)),
    ):
        for size in sizes:
            yield f"{limit}, {size:,} points", partial(heavy_tailed, build, size)
    for limit, sizes in ("table of hops", (4096, 4097)), ("exact 'apart'", (5000, 5001)):
        for size in sizes:
            yield f"{limit}, {size:,} nodes", partial(copies_of_graph, _tailed_world(size), size)
    for side in 16, 18:
        grid = inputs.lattice(side, side, side)
        yield f"pools, a cubic grid of side {side}", partial(copies_of_graph, grid, side**3)
    yield "Cauchy cloud, 200,000 points", partial(copies_of_cloud, 200_000)
    yield "Cauchy oracle, 2,000 points", partial(copies_of_cloud, 2000, as_oracle=True)
    yield "unproved diameter, 30,000 points", copies_on_sphere


def copies_on_sphere(rng):
    points = rng.normal(size=(30_000, 8))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return [Space.from_points(x) for x in (points, rng.permutation(points))], None


def count_covered(make, method, trials):
    """In how many trials, each with new listings and a new seed, the interval holds the truth."""
    covered = 0
    for seed in range(trials):
        pair, small = make(np.random.default_rng(seed))
        own = method(seed=seed)
        truth = 0 if small is None else dmw.distance(*small, method(seed=seed, n_samples="all"))
        low, high = dmw.compare(*pair, own).confidence_interval(0.95)
        covered += low <= truth * (1 + 1e-6) and truth * (1 - 1e-6) <= high
    return covered


def cover_one(name, make, trials=10):
    """Report one pair under each normalisation. Returns the intervals that covered, and all."""
    methods = {
        "Sliced": partial(Sliced, (2, 3, 4)),
        "Profile": partial(Profile, n_samples=1024 if "Profile" in name else 64),
    }
    counts = {
        label: sum(
            count_covered(make, partial(method, normalize=unit), trials) for unit in NORMALISATIONS
        )
        for label, method in methods.items()
    }
    total = trials * len(NORMALISATIONS)
    listed = ", ".join(f"{label} {count} of {total}" for label, count in counts.items())
    figure(name, listed, "93%", min(counts.values()) >= 0.93 * total)
    return sum(counts.values()), total * len(methods)


@benchmark
def coverage():
    """95% intervals on heavy tails, on both sides of each limit, under each normalisation"""
    covered, total = np.sum([cover_one(name, make) for name, make in limits()], axis=0)
    figure("all", f"{covered} of {total}", "93%", covered >= 0.93 * total)


def try_bootstrap(name, graphs, size, trials=50):
    """Each trial lists the nodes anew, which draws other tuples along the same directions."""

    def build(graph, seed):
        edges, lengths = graph
        return Space.from_edges(inputs.shuffled(edges, seed), lengths=lengths, n_nodes=size)

    truth = dmw.distance(*(build(graph, 0) for graph in graphs), Sliced(n_samples=2**18))
    results, above = [], 0
    for seed in range(trials):
        x, y, copy = build(graphs[0], seed), build(graphs[1], seed), build(graphs[0], trials + seed)
        results.append(dmw.compare(x, y))
        above += dmw.distance(x, copy) > results[-1].noise_floor
    low, high = np.transpose([result.confidence_interval() for result in results])
    covered = np.sum((low <= truth) & (truth <= high))
    spread = np.std([result.distance for result in results], ddof=1)
    ratio = np.mean([result.standard_error for result in results]) / spread
    found = f"covers {covered} of {trials}; copies above the floor {above}; error bar {ratio:.2f}x"
    figure(name, found, "93%", covered >= 0.93 * trials)


@benchmark
def bootstrap():
    """error bars from the bootstrap, on graphs of 6,000 nodes, against 128 times the tuples"""
    for dimension in 2, 3, 8:
        graphs = [inputs.neighbours(6000, dimension, k) for k in (8, 5)]
        try_bootstrap(f"neighbours in {dimension}-D", graphs, 6000)
    graphs = [(inputs.preferential(5500, links), None) for links in (3, 2)]
    try_bootstrap("a small world and isolated nodes", graphs, 6000)


def _gaussian_oracles(rng):
    places = rng.normal(size=2000)
    functions = [lambda i, j, x=x: abs(x[i] - x[j]) for x in (places, rng.permutation(places))]
    return [Space.from_oracle(2000, function) for function in functions], None


def _light_point(_):
    pair = [Space.from_points([0, 1, 1e6], measure=[1, 1, 1e-6]), Space.from_points([0, 1])]
    return pair, pair


def hard_cases():
    """A name, how to make the pair, the method, and the trials of intervals and of tests."""
    cubic = np.array(nx.random_regular_graph(3, 20_000, seed=0).edges)
    diameter, mean = (partial(Sliced, normalize=unit) for unit in ("diameter", "mean"))
    yield (
        "cubic graph and 5,000 isolated nodes",
        partial(copies_of_graph, cubic, 25_000),
        Sliced,
        40,
        40,
    )
    yield (
        "the same, with 'far'",
        partial(copies_of_graph, cubic, 25_000, disconnected="far"),
        Sliced,
        20,
        20,
    )
    yield "cubic graph over its diameter", partial(copies_of_graph, cubic, 20_000), diameter, 20, 20
    yield "2,000-point oracle over its mean", _gaussian_oracles, mean, 100, 3500
    yield (
        "the same, with 32,768 tuples",
        _gaussian_oracles,
        partial(mean, n_samples=32768),
        100,
        500,
    )
    yield "a point of mass 1e-6 at 1e6", _light_point, Sliced, 100, 0


def count_rejected(make, method, trials):
    """In how many trials a test at level 0.05 tells six copies of a space from six of the other."""
    rejected = 0
    for seed in range(trials):
        (x, y), _ = make(np.random.default_rng(seed))
        test = dmw.two_sample_test([x] * 6, [y] * 6, method(), n_resamples=999, seed=seed)
        rejected += test.pvalue <= 0.05
    return rejected


def try_one(name, make, method, intervals, tests):
    covered, rejected = count_covered(make, method, intervals), count_rejected(make, method, tests)
    met = covered >= 0.93 * intervals and rejected <= 0.06 * tests
    figure(name, f"covers {covered} of {intervals}; rejects {rejected} of {tests}", "93%, 6%", met)


@benchmark
def estimates():
    """intervals, and tests of six copies against six, with estimated scales or remote points"""
    for case in hard_cases():
        try_one(*case)
    points = np.random.default_rng(0).normal(size=(10**6, 3))
    x, y = Space.from_points(points), Space.from_points(np.vstack([points[1:], [1e7, 0, 0]]))
    # Order 2 alone has weight 0.4, and its mean moves by 20.
    highs = [dmw.compare(x, y, Sliced(seed=seed)).confidence_interval()[1] for seed in range(40)]
    reached = sum(high >= 8 for high in highs)
    figure(
        "one of a million points at 1e7",
        f"reaches 8 in {reached} of 40, median end {np.median(highs):.0f}",
        "93%",
        reached >= 38,
    )
