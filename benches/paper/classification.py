"""Graph classification on the TU sets, by nested cross-validation with shuffled nodes."""

import json
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

import dmw
from benches import inputs
from benches.harness import timed
from benches.paper import baselines
from benches.paper.common import panels, row, theirs, with_separate_orders

PUBLISHED = {
    "MS-SDMW": (76.7, 56.7, 78.5, 78.2, 70.8, 20.5, 58.3, 39.1, 53.8, 77.9),
    "best baseline": (88.4, 66.3, 88.7, 84.4, 75.8, 56.0, 72.9, 51.0, 85.4, 88.6),
}
MOLECULES, LARGE = inputs.TU_SETS[:4], inputs.TU_SETS[-2:]
NODE_BUDGET = 220


class Graph(NamedTuple):
    adjacency: sparse.csr_array
    labels: np.ndarray | None
    space: dmw.Space


def load(data, name):
    """The graphs as they are, as the paper's scripts change them, and their classes."""
    path, rng = data / "tu" / f"{name}.zip", np.random.default_rng(0)
    dataset, whole, changed = dmw.read_tu(path), [], []
    for adjacency, space in zip(inputs.tu_graphs(path), dataset.spaces, strict=True):
        order = rng.permutation(len(space))  # The files' node order gives the class away.
        adjacency, labels = (
            adjacency[order][:, order],
            None if space.labels is None else space.labels[order],
        )
        whole.append(Graph(adjacency, labels, dmw.Space.from_graph(adjacency)))
        budget = NODE_BUDGET if name == "REDDIT-BINARY" else None
        cut = adjacency[:budget, :budget]
        changed.append(Graph(cut, labels, joined(cut)))
    return whole, changed, dataset.targets


def joined(adjacency, unit=1):
    """The graph with its components chained together by arbitrary edges."""
    firsts = np.unique(connected_components(adjacency)[1], return_index=True)[1]
    edges = np.vstack([np.transpose(adjacency.nonzero()), *pairwise(firsts)])
    return dmw.Space.from_edges(
        edges, lengths=np.full(len(edges), unit), n_nodes=adjacency.shape[0]
    )


def papers_method(name):
    if name in MOLECULES:
        return theirs((2, 3, 4, 6, 8), 48, 32)
    return theirs(
        (2, 3, 4, 6), *((24, 16) if name in ("PROTEINS", "ENZYMES", "IMDB-BINARY") else (16, 12))
    )


def papers_grid(name):
    """The values of lambda, in exp(-lambda * distance), and of C."""
    return (
        ((0.5, 1, 2), (1, 10))
        if name in LARGE
        else ((1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8), (0.1, 1, 10))
    )


# As in DMWKernel, these gammas are in units of the median training distance.
OUR_GRID = (0.25, 1, 4), (1, 10, 100)


def accuracy(distances, targets, name, grid, seeds, inner=3):
    """The mean and the standard deviation over the outer folds, in percent.

    ``distances`` is a matrix, or a function from the training rows to the matrices to tune over.
    A gamma of None stands for the normalised Gram matrix that the distances came from.
    """
    from joblib import Parallel, delayed
    from sklearn.model_selection import StratifiedKFold

    outer, inner = (5, 2) if name in LARGE else (10, inner)
    splits = (
        StratifiedKFold(outer, shuffle=True, random_state=s).split(targets, targets)
        for s in range(seeds)
    )
    jobs = (
        delayed(_score)(distances, targets, *split, inner, grid)
        for folds in splits
        for split in folds
    )
    scores = 100 * np.array(Parallel(-1, prefer="threads")(jobs))
    return scores.mean(), scores.std()


def _score(distances, targets, train, test, inner, grid):
    """Tune on the training part alone, then score on the test part."""
    from sklearn import config_context
    from sklearn.model_selection import StratifiedKFold
    from sklearn.svm import SVC

    def scores(distances, train, test, gammas, penalties):
        blocks = distances[np.ix_(train, train)], distances[np.ix_(test, train)]
        scale = np.median(blocks[0][blocks[0] > 0]) if grid[1] == OUR_GRID[1] else 1
        for gamma in gammas:
            fit, rest = (np.exp(d * (-gamma / scale)) if gamma else 1 - d**2 / 2 for d in blocks)
            for penalty in penalties:
                model = SVC(kernel="precomputed", C=penalty).fit(fit, targets[train])
                yield np.mean(model.predict(rest) == targets[test])

    with config_context(assume_finite=True, skip_parameter_validation=True):
        folds = StratifiedKFold(inner, shuffle=True, random_state=0).split(train, targets[train])
        matrices = distances(train) if callable(distances) else [distances]
        tuning = [[list(scores(d, train[a], train[b], *grid)) for d in matrices] for a, b in folds]
        matrix, gamma, penalty = list(product(matrices, *grid))[np.mean(tuning, axis=0).argmax()]
        return next(scores(matrix, train, test, [gamma], [penalty]))


def by_dmw(method):
    return lambda graphs: squareform(dmw.pdist([graph.space for graph in graphs], method))


def by_paper(method):
    """As ``by_dmw``, but no two orders and no two graphs share their random numbers."""

    def distances(graphs):
        # Tuples are keyed by a space's content, and a unit of its own makes each graph's differ.
        units = 1 + np.arange(len(graphs)) / len(graphs)
        spaces = [joined(graph.adjacency, unit) for graph, unit in zip(graphs, units, strict=True)]
        return squareform(dmw.pdist(with_separate_orders(spaces, method)))

    return distances


def results(out, data):
    """For each method and set, the accuracy and its spread.

    They are kept in ``table2.json``, so that Figures 7 and 8 need not compute them again.
    """
    path = out / "table2.json"
    table = json.loads(path.read_text()) if path.exists() else {}
    for name in inputs.TU_SETS:
        loaded = None
        for method, (distances_of, is_changed, grid, seeds) in _contenders(name).items():
            if name not in table.setdefault(method, {}):
                whole, changed, targets = loaded = loaded or load(data, name)
                distances = distances_of(changed if is_changed else whole)
                table[method][name] = accuracy(distances, targets, name, grid, seeds)
                path.write_text(json.dumps(table))
    return table


def _contenders(name):
    """Each method's distances, whether it sees the changed graphs, its grid and split seeds."""
    paper = papers_grid(name)
    contenders = {
        "MS-SDMW": (by_paper(papers_method(name)), True, paper, 1),
        "Sliced": (by_dmw(dmw.Sliced()), False, OUR_GRID, 3),
        "Profile": (by_dmw(dmw.Profile()), False, OUR_GRID, 3),
        "shortest path": (baselines.shortest_path, True, paper, 1),
        "degree": (baselines.degree, True, paper, 1),
        "WL subtree": (baselines.weisfeiler_lehman, True, paper, 1),
        "graphlet": (baselines.graphlet, True, paper, 1),
        "NetLSD": (baselines.netlsd, True, paper, 1),
    }
    return contenders | (
        {"entropic GW": (baselines.entropic_gw, True, paper, 1)} if name == "MUTAG" else {}
    )


def _columns(table, index):
    return {
        method: [found.get(name, [np.nan] * 2)[index] for name in inputs.TU_SETS]
        for method, found in table.items()
    }


def table2(out, data):
    """accuracy in percent on the ten TU sets, and its mean"""
    table = results(out, data)
    print(" " * 36 + "".join(f"{name[:8]:>9}" for name in (*inputs.TU_SETS, "mean")))
    published = {f"published {method}": values for method, values in PUBLISHED.items()}
    for method, values in (published | _columns(table, 0)).items():
        row(method, [*values, np.mean(values)], 1)
    row("MS-SDMW, sd over folds", _columns(table, 1)["MS-SDMW"], 1)


def figure7(out, data):
    """Table 2 as a plot"""
    columns, places = _columns(results(out, data), 0), np.arange(len(inputs.TU_SETS))
    others = np.nanmax(
        [columns[name] for name in columns if name not in ("MS-SDMW", "Sliced", "Profile")], axis=0
    )
    bars = {
        "MS-SDMW, published": PUBLISHED["MS-SDMW"],
        "MS-SDMW, paper's settings": columns["MS-SDMW"],
        "Sliced, our defaults": columns["Sliced"],
        "Profile, our defaults": columns["Profile"],
        "best baseline, published": PUBLISHED["best baseline"],
        "best baseline, here": others,
    }
    with panels(out / "figure7.png", "accuracy (%)", width=11) as (panel,):
        for index, (name, values) in enumerate(bars.items()):
            panel.bar(places + (index - 2.5) * 0.14, values, 0.14, label=name)
        panel.set_xticks(places, inputs.TU_SETS, rotation=20, fontsize=8)


def figure8(out, data):
    """mean accuracy against the total seconds to all distances"""
    columns = _columns(results(out, data), 0)
    seconds = {method: 0 for method, values in columns.items() if not np.isnan(values).any()}
    for name in inputs.TU_SETS:
        whole, changed, _ = load(data, name)
        for method in seconds:
            distances_of, is_changed, *_ = _contenders(name)[method]
            seconds[method] += timed(distances_of, changed if is_changed else whole)[0]
    with panels(out / "figure8.png", "the ten sets", width=7) as (panel,):
        for method, total in seconds.items():
            row(method, (total, np.mean(columns[method])), 1)
            panel.semilogx(total, np.mean(columns[method]), "o", label=method)
        panel.set(xlabel="seconds", ylabel="mean accuracy (%)")


def figure10(out, data):
    """accuracy on MUTAG by order weights"""
    graphs, _, targets = load(data, "MUTAG")
    orders = 2, 3, 4, 6, 8
    choices = {f"n={n}": ((n,), "uniform") for n in orders}
    choices |= {weights: (orders, weights) for weights in ("uniform", "inverse", "sqrt_inverse")}

    def scores(by, make, grid):
        methods = (make(*choice) for choice in choices.values())
        return [accuracy(by(m)(graphs), targets, "MUTAG", grid, 1)[0] for m in methods]

    curves = {
        "published": [78.2, np.nan, np.nan, 64.9, np.nan, 72.3, 70.1, np.nan],
        "paper's settings": scores(
            by_paper, lambda n, w: theirs(n, 48, 32, order_weights=w), papers_grid("MUTAG")
        ),
        "our defaults": scores(by_dmw, dmw.Sliced, OUR_GRID),
    }
    print(" " * 36 + "".join(f"{name[:8]:>9}" for name in choices))
    with panels(out / "figure10.png", "accuracy on MUTAG (%)", width=8) as (panel,):
        for name, values in curves.items():
            row(name, values, 1)
            panel.plot(list(choices), values, "o", label=name)
