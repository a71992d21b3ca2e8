"""Draw the README's figure, from the README's example."""

from pathlib import Path

import networkx as nx

import dmw

if __name__ == "__main__":
    figure = dmw.compare(nx.cycle_graph(20), nx.path_graph(20)).plot(("ring", "path"))
    figure.savefig(Path(__file__).parents[1] / "docs" / "figures" / "comparison.png", dpi=100)
