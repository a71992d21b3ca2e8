"""What the extras cost: Profile in place of Sliced, error bars, and a stray node."""

import numpy as np

import dmw
from benches import inputs
from benches.harness import benchmark, duration, figure, race_release, timed
from dmw import Space

_PROFILE = "dmw.sketch([dmw.Space.from_points(p, measure=m) for p, m in clouds], dmw.Profile())"


@benchmark
def profile_clouds():
    """Profile from coordinates, against the release"""
    for name, count, size, target in (
        ("1,000 clouds of 100 points", 1000, 100, None),
        ("100 clouds of 2,000 points", 100, 2000, 4),
        ("a cloud of 1M points", 1, 10**6, 20),
    ):
        points = f"np.random.default_rng(0).normal(size=({count}, {size}, 3))"
        race_release(name, f"clouds = [(p, None) for p in {points}]", _PROFILE, target)


@benchmark
def profile_neurons(data):
    """Profile on the 60 neurons, once they are read, against the release"""
    paths = sorted(map(str, data.glob("neurons/swc/*.swc")))
    setup = f"""
spaces = [(np.loadtxt(path)[:, 2:5], dmw.read(path)) for path in {paths}]
clouds = [(points, space.measure) for points, space in spaces]"""
    race_release("Euclidean, weighted by length", setup, _PROFILE, 4)


def cold(function, build):
    """The best of three calls, each on spaces that are built anew and not timed."""
    return min(timed(function, *build())[0] for _ in range(3))


def report_ratio(name, slow, fast, limit):
    found = f"{duration(slow)} against {duration(fast)}: {slow / fast:.1f}x"
    figure(name, found, f"at most {limit}x", slow <= limit * fast)


@benchmark
def error_bars(data):
    """compare against distance, both cold, on graphs too large for a table"""
    enron = data / "graphs" / "email-Enron.txt.gz"
    meshes = sorted(inputs.meshes(data), key=lambda mesh: len(mesh[0]))[26:28]
    builds = {
        "email-Enron and its largest part": lambda: [
            dmw.read(enron, disconnected=rule) for rule in ("apart", "largest")
        ],
        "two meshes of median size": lambda: [Space.from_mesh(*mesh) for mesh in meshes],
    }
    for size, dimension in (20_000, 2), (20_000, 3), (200_000, 3):
        graphs = [inputs.neighbours(size, dimension, seed=seed) for seed in (0, 1)]
        builds[f"{size:,} neighbours in {dimension}-D"] = lambda graphs=graphs: [
            Space.from_edges(edges, lengths=lengths) for edges, lengths in graphs
        ]
    for name, build in builds.items():
        report_ratio(name, cold(dmw.compare, build), cold(dmw.distance, build), 4)


@benchmark
def stray_node():
    """from edges to a sketch, with one isolated node against without"""
    ring = inputs.lattice(10**5)
    chords = np.random.default_rng(0).integers(10**5, size=(200_000, 2))
    for name, (edges, lengths) in {
        "random graph, 100,000 nodes": (np.vstack([ring, chords]), None),
        "preferential attachment, 1M nodes": (inputs.preferential(10**6), None),
        "the same, 100,000 nodes with lengths": inputs.with_lengths(inputs.preferential(10**5)),
        "square grid, 100,000 nodes": (inputs.shuffled(inputs.lattice(316, 316)), None),
        "tree, 100,000 nodes": (inputs.forest(1, 10**5), None),
    }.items():

        def run(extra, edges=edges, lengths=lengths):
            dmw.sketch([Space.from_edges(edges, lengths=lengths, n_nodes=edges.max() + 1 + extra)])

        report_ratio(name, cold(run, lambda: [1]), cold(run, lambda: [0]), 2)
