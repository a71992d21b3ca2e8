"""The experiments on running time."""

import warnings

import networkx as nx
import numpy as np

import dmw
from benches.harness import best, timed
from benches.paper.common import ours, panels, row, theirs


def block_models(size):
    """The diameter-normalised distance matrices of the paper's two-block graphs."""
    graphs = (
        nx.planted_partition_graph(2, size // 2, *p, seed=0) for p in ((0.16, 0.03), (0.13, 0.06))
    )
    matrices = [dmw.Space.from_graph(graph).distance_matrix() for graph in graphs]
    return [matrix / matrix.max() for matrix in matrices]


def milliseconds(matrices, method):
    spaces = list(map(dmw.Space.from_distances, matrices))
    return 1e3 * best(lambda: dmw.distance(*spaces, method), 0.05)


def figure5(out):
    """milliseconds for one pair of built matrices, by the number of nodes"""
    import ot

    def by_pot(solver, **options):
        def run(matrices):
            with warnings.catch_warnings(action="ignore"):
                return 1e3 * timed(lambda: solver(*matrices, **options))[0]

        return run

    sizes, unsliced = (30, 60, 120, 240, 500, 1000), dmw.Full(6, n_samples=128, sampling="iid")
    contenders = {
        "POT, exact GW": by_pot(ot.gromov.gromov_wasserstein2),
        "POT, entropic GW": by_pot(ot.gromov.entropic_gromov_wasserstein2, epsilon=0.05),
        "Full, paper's settings": lambda matrices: milliseconds(matrices, unsliced),
        "Sliced, paper's settings": lambda matrices: milliseconds(matrices, theirs(6, 128, 96)),
        "Sliced, our defaults": lambda matrices: milliseconds(matrices, ours()),
    }
    pairs = list(map(block_models, sizes))
    row("nodes", sizes, 0)
    with panels(out / "figure5.png", "one pair", width=7) as (panel,):
        panel.axhspan(4, 7, color="0.9", label="published DMW")
        for name, contender in contenders.items():
            times = list(map(contender, pairs))
            row(name, times, 2)
            panel.loglog(sizes, times, "o-", label=name)
        panel.set(xlabel="nodes", ylabel="milliseconds")


def figure6(out):
    """milliseconds on 240 nodes, varying one of n=6, K=256 and L=128"""
    matrices, base = block_models(240), {"orders": 6, "n_samples": 256, "n_projections": 128}
    sweeps = {
        "orders": (3, 4, 6, 8, 12, 16),
        "n_samples": 4 ** np.arange(3, 8),
        "n_projections": 2 ** np.arange(4, 10),
    }
    with panels(out / "figure6.png", *sweeps, width=3.3, sharey=True) as three:
        for panel, (parameter, values) in zip(three, sweeps.items(), strict=True):
            row(parameter, values, 0)
            for name, method in ("paper's settings", theirs), ("our defaults otherwise", ours):
                times = [
                    milliseconds(matrices, method(**base | {parameter: value})) for value in values
                ]
                row(name, times)
                panel.loglog(values, times, "o-", base=2, label=name)
        three[0].set_ylabel("milliseconds")
