"""The paper's settings, its shapes, and plotting."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np

import dmw
from dmw import Sliced, Space


def theirs(orders, n_samples, n_projections, seed=0, order_weights="uniform"):
    """The estimator of the paper's scripts."""
    return Sliced(
        orders, order_weights, 1, n_samples, n_projections, None, "sphere", "iid", "diameter", seed
    )


def with_separate_orders(spaces, method):
    """Sketches in which each order has tuples of its own, not the first points of the highest's."""
    parts = (
        weight
        * dmw.sketch(spaces, replace(method, orders=order, seed=100 * method.seed + order)).vectors
        for order, weight in zip(method.orders, method.weights, strict=True)
    )
    return dmw.Sketches(np.hstack(list(parts)), method)


def ours(**options):
    """Our defaults, with the paper's normalisation so that the numbers are on its scale."""
    return Sliced(normalize="diameter", **options)


def ellipse(rng, size, noise, axes=(1, 1)):
    angles = rng.uniform(0, 2 * np.pi, size)
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * axes
    return Space.from_points(points + rng.normal(0, noise, (size, 2)))


def shifted(shift):
    """The axes of the ellipse that the paper compares with a unit circle."""
    return 1 + shift, 1 - 0.45 * shift


def row(label, values, digits=3):
    print(f"  {label:<34}" + "".join(f"{value:>9.{digits}f}" for value in values), flush=True)


@contextmanager
def panels(path, *titles, width=4.4, **options):
    """A row of axes, saved to ``path`` with a legend on the last."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width * len(titles), 3.4), layout="constrained")
    axes = figure.subplots(1, len(titles), squeeze=False, **options)[0]
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    yield axes
    entries = {
        label: handle
        for panel in axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside right center", frameon=False, fontsize=8)
    figure.savefig(path, dpi=90)
