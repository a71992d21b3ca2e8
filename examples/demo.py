"""Compare the real social networks that networkx ships."""

import networkx as nx
from scipy.spatial.distance import squareform

import dmw

graphs = {
    "karate club": nx.karate_club_graph(),
    "Les Miserables": nx.les_miserables_graph(),
    "Florentine": nx.florentine_families_graph(),
    "southern women": nx.davis_southern_women_graph(),
}
# Two of them weigh an edge by how often people met, which is no length, so we count hops.
spaces = {name: dmw.Space.from_graph(graph, weight=None) for name, graph in graphs.items()}

print("Distances, in hops\n")
print(" " * 16 + "".join(f"{name:>16}" for name in spaces))
for name, row in zip(spaces, squareform(dmw.pdist(spaces)), strict=True):
    print(f"{name:<16}" + "".join(f"{value:16.3f}" for value in row))

pair = spaces["karate club"], spaces["Florentine"]
result = dmw.compare(*pair)
low, high = result.confidence_interval(0.95)
print(f"\nKarate club against Florentine families: {result.distance:.3f}")
print(f"  95% interval  {low:.3f} to {high:.3f}")
print(f"  noise floor   {result.noise_floor:.3f}")
print(f"  GW_2 is at least {dmw.gw_lower_bound(*pair):.3f}")
