"""How right the numbers are: invariance, sampling error, intervals and agreement with GW."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr

import dmw
from benches import inputs
from benches.harness import benchmark, figure
from dmw import Profile, Sliced, Space
from dmw._base.run import Run
from tests import reference


@benchmark
def relabelling(data):
    """graphs whose default distance to a relabelled copy is 0, up to rounding"""
    rng, exact, total, beyond = np.random.default_rng(0), 0, 0, 0
    for name in inputs.TU_SETS:
        graphs = inputs.tu_graphs(data / "tu" / f"{name}.zip")
        orders = [rng.permutation(graph.shape[0]) for graph in graphs]
        copies = [graph[order][:, order] for graph, order in zip(graphs, orders, strict=True)]
        x, y = dmw.sketch(graphs).vectors, dmw.sketch(copies).vectors
        misses = np.flatnonzero(np.abs(x - y).sum(axis=1) > 1e-6 * np.abs(x).sum(axis=1))
        results = [dmw.compare(graphs[miss], copies[miss]) for miss in misses]
        beyond += sum(result.distance > result.noise_floor for result in results)
        exact, total = exact + len(graphs) - len(misses), total + len(graphs)
        figure(name, f"{len(graphs) - len(misses)} of {len(graphs)}")
    figure("all", f"{exact / total:.2%}", "99%", exact >= 0.99 * total)
    figure("others above their noise floor", beyond, "0", beyond == 0)


@benchmark
def rotation():
    """a cloud against a rotated, shifted and shuffled copy, as a share of the "iid" value"""
    rng = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    for name, points in {
        "500 Gaussian points in 3-D": rng.normal(size=(500, 3)),
        "100,000 Gaussian points in 3-D": rng.normal(size=(100_000, 3)),
        "2,000 Gaussian points in 50-D": rng.normal(size=(2000, 50)),
        "a regular 1,000-gon": np.column_stack([np.cos(angles), np.sin(angles)]),
        "a 20 x 20 x 20 lattice": np.indices((20, 20, 20)).reshape(3, -1).T,
    }.items():
        turn = np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]
        copy = rng.permutation(points @ turn + 3)
        for dtype in np.float64, np.float32:
            pair = Space.from_points(points.astype(dtype)), Space.from_points(copy.astype(dtype))
            share = dmw.distance(*pair) / dmw.distance(*pair, Sliced(sampling="iid"))
            figure(f"{name}, {dtype.__name__}", f"{share:.1e}", "0.1", share < 0.1)


def families():
    """Spaces of many kinds, and whether each is geometric."""
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 500)
    ellipse = np.column_stack([1.3 * np.cos(angles), 0.8 * np.sin(angles)])
    ball = rng.normal(size=(2000, 3))
    sphere = ball / np.linalg.norm(ball, axis=1, keepdims=True)
    yield "ellipse", Space.from_points(ellipse), True
    yield "square", Space.from_points(rng.random((1000, 2))), True
    yield "sphere", Space.from_points(sphere), True
    yield "Gaussian in 3-D, axes 3:2:1", Space.from_points(ball * [3, 2, 1]), True
    yield "grid graph", Space.from_edges(inputs.lattice(20, 30)), True
    yield "Gaussian in 50-D", Space.from_points(rng.normal(size=(500, 50))), False
    yield "tree of 30 nodes", Space.from_edges(inputs.forest(1, 30)), False
    yield "preferential attachment", Space.from_edges(inputs.preferential(400, 2)), False
    yield "ellipse, uneven masses", Space.from_points(ellipse, measure=rng.random(500) ** 4), False


@benchmark
def sampling():
    """the error of a balanced sketch as a share of "iid"'s, at K=2,048, over 100 samplings"""
    for name, space, is_geometric in families():
        shares = []
        for order in 2, 3, 4, 6:
            truth = dmw.sketch([space], Sliced(order, n_samples=2**21, sampling="iid")).vectors
            errors = []
            for kind in "balanced", "iid":
                with Run() as run:
                    method = Sliced(order, sampling=kind)
                    vectors = method._sketch([space] * 100, "x" * 100, run, range(1, 101)).dense
                errors.append(np.abs(vectors - truth).sum(axis=1).mean())
            shares.append(errors[0] / errors[1])
        met = max(shares) <= 1.05 and (not is_geometric or max(shares[1:3]) <= 0.5)
        listed = "  ".join(f"n={n}: {s:.2f}" for n, s in zip((2, 3, 4, 6), shares, strict=True))
        figure(name, listed, "0.5 at n=3, 4" if is_geometric else "1.05", met)


@benchmark
def intervals():
    """95% intervals over 1,000 seeds, on spaces small enough to enumerate"""
    rng = np.random.default_rng(0)
    points, masses = rng.random((7, 2)), rng.random(7)
    order = rng.permutation(7)
    cloud = Space.from_points(points, measure=masses)
    path, star = Space.from_edges(inputs.lattice(6)), Space.from_edges(inputs.star(6))
    pairs = {
        "path and star": (path, star),
        "two clouds": (cloud, Space.from_points(rng.random((6, 2)))),
        "a cloud, jittered": (
            cloud,
            Space.from_points(points + rng.normal(0, 0.01, (7, 2)), measure=masses),
        ),
        "isometric clouds": (cloud, Space.from_points(points[order], measure=masses[order])),
    }
    for name, pair in pairs.items():
        for options in {}, {"sampling": "iid"}, {"n_samples": 100, "p": 2}:
            _check_intervals(
                f"{name}, {options or 'defaults'}", pair, {"orders": (2, 3, 4), **options}
            )


def _check_intervals(name, pair, options, trials=1000):
    covered, rows = 0, []
    for seed in range(trials):
        truth = dmw.distance(*pair, Sliced(**options | {"seed": seed, "n_samples": "all"}))
        result = dmw.compare(*pair, Sliced(**options, seed=seed))
        low, high = result.confidence_interval(0.95)
        covered += low - 1e-12 <= truth <= high + 1e-12
        rows.append((truth, result.distance - truth, result.noise_floor, high - low))
    truth, _, floor, width = np.mean(rows, axis=0)
    central = np.ptp(np.percentile(np.array(rows)[:, 1], [2.5, 97.5]))
    unit, share = ("ranges", width / central) if truth > 5 * floor else ("floors", width / floor)
    met = covered >= 0.93 * trials and share <= 3
    figure(name, f"covers {covered / trials:.1%}, {share:.2f} {unit} wide", "93%, 3", met)


def _subspace(space, rng, scale):
    """From 20 to 80 points drawn by the measure, with equal masses."""
    points = rng.choice(len(space), rng.integers(20, 81), replace=False, p=space.measure)
    matrix = space.distances(points[:, None], points)
    matrix = np.minimum(matrix, matrix.T)
    return Space.from_distances(matrix / scale(matrix))


def small_collections(data):
    rng = np.random.default_rng(0)
    neurons = [dmw.read(path) for path in sorted(data.glob("neurons/swc/*.swc"))]
    yield "neurons", [_subspace(neuron, rng, lambda _: 1) for neuron in neurons]
    yield "neurons, mean-normalised", [_subspace(neuron, rng, np.mean) for neuron in neurons]
    meshes = list(map(dmw.read, sorted(data.glob("meshes/*/*.off.gz"))))
    yield "meshes, geodesic, mean-normalised", [_subspace(mesh, rng, np.mean) for mesh in meshes]
    # These correlations are the lowest, and move most from one draw of the points to the next.
    for other in map(np.random.default_rng, (1, 2)):
        yield "  with other points drawn", [_subspace(mesh, other, np.mean) for mesh in meshes]
    graphs = inputs.tu_graphs(data / "tu" / "PROTEINS.zip")
    graphs = [g for g in graphs if 20 <= g.shape[0] <= 80 and connected_components(g)[0] == 1]
    matrices = [
        Space.from_graph(graphs[i]).distance_matrix()
        for i in rng.choice(len(graphs), 60, replace=False)
    ]
    yield "PROTEINS, diameter-normalised", [Space.from_distances(m / m.max()) for m in matrices]


def _gw_and_tlb(x, y):
    bound, plan = reference.tlb(x, y)
    return min(reference.gw(x, y), reference.gw(x, y, plan)), bound


@benchmark
def agreement(data):
    """Spearman correlation with GW_2 by POT / median ratio to it"""
    rng, above, count = np.random.default_rng(0), 0, 0
    for name, spaces in small_collections(data):
        pairs = list(combinations(spaces, 2))
        gw, tlb = np.array([_gw_and_tlb(*pair) for pair in pairs]).T
        columns = {
            "Sliced": dmw.pdist(spaces, Sliced(p=2)),
            "order 2": dmw.pdist(spaces, Sliced(2, p=2, n_samples="all", n_quantiles=None)),
            "Profile": dmw.pdist(spaces, Profile(p=2)),
            "bound": np.array([dmw.gw_lower_bound(*pair) for pair in pairs]),
            "TLB": tlb,
        }
        rho = {key: spearmanr(values, gw).statistic for key, values in columns.items()}
        listed = "  ".join(
            f"{key} {rho[key]:.3f}/{np.median(columns[key] / gw):.2f}" for key in columns
        )
        met = rho["Profile"] >= rho["TLB"] - 0.04 and rho["Profile"] > rho["order 2"]
        figure(name, listed, "Profile near TLB, above order 2", met)
        above, count = above + (columns["bound"] > np.minimum(gw, tlb)).sum(), count + len(pairs)

        for index in rng.choice(len(pairs), 50):
            x, y = (
                Space.from_distances(s.distance_matrix(), measure=rng.random(len(s)) ** 3)
                for s in pairs[index]
            )
            above, count = above + (dmw.gw_lower_bound(x, y) > min(_gw_and_tlb(x, y))), count + 1
    figure("bounds above POT's value or TLB", f"{above} of {count}", "0", above == 0)
