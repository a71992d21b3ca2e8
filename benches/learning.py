"""Unsliced DMW and the two-sample test."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist, squareform

import dmw
from benches.harness import benchmark, best, figure, race, timed
from benches.paper.common import ours
from benches.paper.shapes import rejection_rate
from benches.sliced import clouds, float32_directions
from dmw import Full, Sliced, Space
from tests import reference


@benchmark
def full():
    """Full at order 4 (the peers are handed our tuples)"""
    import ot

    def costs_of(pair, method):
        x, y = (method.sample(space, 4) for space in pair)
        return lambda: cdist(x, y, "cityblock") / 6

    def assignment(costs):
        matrix = costs()
        return matrix[linear_sum_assignment(matrix)].mean()

    def contest(name, pair, method, peers, target):
        mine, value = best(lambda: dmw.distance(*pair, method), 0.5), dmw.distance(*pair, method)
        results = {peer: timed(solve, costs_of(pair, method)) for peer, solve in peers.items()}
        peer, (theirs, expected) = min(results.items(), key=lambda item: item[1])
        np.testing.assert_allclose(value, expected, rtol=1e-4)
        race(name, mine, peer, theirs, target)

    for name, graphs in {
        "karate club, Les Miserables": (nx.karate_club_graph(), nx.les_miserables_graph()),
        "two trees of 60 nodes": [nx.random_labeled_tree(60, seed=seed) for seed in (0, 1)],
        "two grids of 400 nodes": (nx.grid_2d_graph(20, 20), nx.grid_2d_graph(16, 25)),
    }.items():
        pair = [Space.from_graph(graph, weight=None) for graph in graphs]
        contest(f"{name}, K=4,096", pair, Full(n_samples=4096), {"SciPy": assignment}, 5)

    pair = list(map(Space.from_points, clouds(2, 500)))
    exact = {"SciPy": assignment, "POT": lambda costs: ot.emd2([], [], costs(), numItermax=10**9)}
    for count in 256, 1024, 4096:
        contest(f"clouds, exact, K={count:,}", pair, Full(n_samples=count), exact, 1)
    for epsilon in 0.1, 0.01:

        def sinkhorn(costs, epsilon=epsilon):
            # POT stops on the l2 error of a marginal; this matches our l1 tolerance of 1e-5.
            matrix, masses = costs(), np.full(1024, 1 / 1024)
            return ot.sinkhorn2(
                masses, masses, matrix, epsilon * matrix.mean(), numItermax=10**5, stopThr=1e-5 / 32
            )

        contest(
            f"clouds, Sinkhorn, K=1,024, epsilon={epsilon}",
            pair,
            Full(epsilon=epsilon),
            {"POT": sinkhorn},
            2,
        )


@benchmark
def testing():
    """a test on 200 + 200 clouds of 100 points, with 9,999 permutations"""
    points, rng, method = clouds(400, 100), np.random.default_rng(0), Sliced()
    directions = float32_directions(method)

    def from_vectors(vectors):
        distances = pdist(vectors, "cityblock")
        kernel = np.exp(-squareform(distances) / np.median(distances))
        signs = rng.permuted(np.tile(np.repeat([1.0, -1.0], 200) / 200, (10_000, 1)), axis=1)
        return np.einsum("ij,ij->i", signs @ kernel, signs)

    def baseline():
        matrices = (squareform(pdist(cloud)).astype(np.float32) for cloud in points)
        return from_vectors(
            np.array([reference.sketch(m, method, directions, rng) for m in matrices])
        )

    def from_points():
        spaces = list(map(Space.from_points, points))
        return dmw.two_sample_test(spaces[:200], spaces[200:])

    race("from coordinates", best(from_points), "NumPy", best(baseline), 5)
    sketches = dmw.sketch(map(Space.from_points, points))
    mine = best(lambda: dmw.two_sample_test(sketches[:200], sketches[200:]))
    race("from sketches", mine, "NumPy", best(lambda: from_vectors(sketches.vectors)), 5)


@benchmark
def power():
    """rejections at 0.05 with 8 clouds a group"""
    rate = rejection_rate(lambda _: ours(), 0.04, 8, 1000, 9999)
    figure("shift 0.04, 1,000 trials", f"{rate:.3f}", "0.80", rate >= 0.8)
    rate = rejection_rate(lambda _: ours(), 0, 8, 2000, 9999)
    figure("no shift, 2,000 trials", f"{rate:.3f}", "0.06", rate <= 0.06)

    rng = np.random.default_rng(0)
    for sampling in "balanced", "iid":
        for noise in 0, 1e-3:
            rejections = 0
            for seed in range(2000):
                copies = rng.random((40, 2)) + rng.normal(0, noise, (16, 40, 2))
                xs, ys = copies[:8], [rng.permutation(copy) for copy in copies[8:]]
                groups = [list(map(Space.from_points, group)) for group in (xs, ys)]
                method = Sliced(n_samples=256, sampling=sampling, seed=seed)
                rejections += (
                    dmw.two_sample_test(*groups, method, n_resamples=199, seed=seed).pvalue <= 0.05
                )
            rate = rejections / 2000
            figure(
                f"one group shuffled, {sampling}, noise {noise}",
                f"{rate:.3f}",
                "0.06",
                rate <= 0.06,
            )
