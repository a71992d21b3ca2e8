"""Requests that are far too large, made under a cap of 2 GB. Linux only."""

import json
import os
import subprocess
import sys

from benches.harness import benchmark, duration, figure

# Each request, with the error that it must raise and some words of its message.
REQUESTS = {
    "dmw.distance(x, x, Sliced(orders=10**6))": (ValueError, "orders[0] is"),
    "dmw.distance(x, x, Sliced(orders=128, n_projections=10**6))": (ValueError, "limit is 8256"),
    "dmw.distance(x, x, Sliced(orders=range(2, 129), n_projections=8000))": (
        ValueError,
        "limit is 192",
    ),
    "dmw.distance(x, x, Sliced(orders=range(2, 10**10)))": (ValueError, "orders[127] is"),
    "dmw.distance(x, x, Sliced(n_samples=10**12))": (ValueError, "n_samples is"),
    "dmw.distance(x, x, Sliced(n_samples=10**8))": (MemoryError, "the projected values"),
    "dmw.distance(x, x, Sliced(orders=8, n_samples='all'))": (ValueError, "500^8 tuples"),
    "dmw.distance(x, x, Sliced(n_projections=10**5, n_quantiles=10**6))": (
        MemoryError,
        "the sketches",
    ),
    "dmw.distance(x, y, Full(n_samples=10**5))": (ValueError, "limit of 268435456 pairs"),
    "dmw.distance(x, x, Full(orders=128, n_samples=10**8))": (ValueError, "the sample would hold"),
    "dmw.distance(x, x, Fused(depth=10**9))": (ValueError, "depth is"),
    "dmw.compare(x, x, Sliced(n_samples=10**6, n_quantiles=None))": (MemoryError, "the sketches"),
    "dmw.sketch([x], Sliced(n_samples=10**8, n_quantiles=None))": (MemoryError, "the sketches"),
    "dmw.sketch([x] * 200_000)": (MemoryError, "the sketches"),
    "Sliced(n_samples=10**8).sample(x, 6)": (MemoryError, "the sample"),
    "dmw.distance(line, x, Profile())": (ValueError, "Profile would read"),
    "dmw.distance(line, x, Fused(Sliced()))": (MemoryError, "the refined features"),
    "dmw.distance(line, x, Sliced(orders=99, n_samples=10**6))": (ValueError, "limit is 134217728"),
    "dmw.gw_lower_bound(line, x)": (ValueError, "limited to 5000"),
    "line.distance_matrix()": (MemoryError, "the distance matrix"),
    "line.diameter": (ValueError, "the diameter is limited"),
    "line.measure": (MemoryError, "GiB"),
    "dmw.pdist(many)": (MemoryError, "the distances"),
    "dmw.cdist(many, many)": (MemoryError, "the distances"),
    "dmw.pdist([x] * 100_000, Full())": (MemoryError, "the distances"),
    "dmw.nearest(many, many, 10**5)": (MemoryError, "the distances"),
    "dmw.two_sample_test(many, many)": (MemoryError, "the distances"),
    "dmw.two_sample_test([x], [x], n_resamples=10**12)": (ValueError, "n_resamples is"),
    "dmw.DMWKernel().fit(many)": (MemoryError, "the distances"),
    "Space.from_edges([[0, 1]], n_nodes=2 * 10**9)": (MemoryError, "the graph"),
    "Space.from_graph(sparse.coo_array((2 * 10**9,) * 2))": (MemoryError, "the graph"),
    "Space.from_distances(np.broadcast_to(0.0, (10**5, 10**5)))": (MemoryError, "GiB"),
    "Space.from_points(np.broadcast_to(0.0, (10**9, 3)))": (MemoryError, "GiB"),
    "Space.from_similarities(sparse.eye(10**6), transform='correlation')": (MemoryError, "TiB"),
    "read('a.gr', 'p tw 2000000000 1\\n1 2\\n')": (ValueError, "announces 2000000000 nodes"),
    "read('a.gr', 'p sp 9 4000000000\\na 1 2 3\\n')": (ValueError, "announces 4000000000 edges"),
    "read('a.mtx', '%%MatrixMarket matrix coordinate pattern general\\n'"
    " '' '2000000000 2000000000 1\\n1 2\\n')": (ValueError, "announces 2000000000 nodes"),
    "read('a.graph', '2000000000 1\\n2\\n1\\n')": (ValueError, "announces 2000000000 nodes"),
    "read('a.off', 'OFF\\n2000000000 2000000000 0\\n0 0 0\\n')": (
        ValueError,
        "announces 2000000000 vertices",
    ),
    "read('a.obj', 'v 0 0 0\\nf 1 1 4000000000\\n')": (ValueError, "refers to 4000000000"),
    "read('a.ply', 'ply\\nformat binary_little_endian 1.0\\nelement vertex 4000000000\\n'"
    " '' 'property float x\\nend_header\\n')": (ValueError, "truncated"),
    "read('a.stl', ' ' * 84)": (ValueError, "truncated"),
}

_SCRIPT = """
import json, pathlib, resource, sys, tempfile, time
import numpy as np, sklearn, trimesh
from scipy import sparse
import dmw
from dmw import Full, Fused, Profile, Sliced, Space

x, y = map(Space.from_points, np.random.default_rng(0).random((2, 500, 3)))
line = Space.from_oracle(4 * 10**9, lambda i, j: abs(i - j))
many = dmw.Sketches(np.arange(10**5)[:, None], Profile(n_quantiles=1))

def read(name, text):
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, name).write_text(text)
        return dmw.read(pathlib.Path(folder, name))

resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
for request in json.load(sys.stdin):
    start, outcome = time.perf_counter(), "it was not refused"
    try:
        eval(request)
    except (ValueError, MemoryError) as error:
        outcome = f"{'ValueError' if isinstance(error, ValueError) else 'MemoryError'}: {error}"
    print(json.dumps([outcome, time.perf_counter() - start]), flush=True)
"""


def attempt_all():
    """The error and the seconds of each request."""
    # Each thread reserves address space, which the cap counts.
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    command = [sys.executable, "-c", _SCRIPT]
    output = subprocess.check_output(
        command, input=json.dumps([*REQUESTS]), env=environment, text=True, timeout=120
    )
    return list(map(json.loads, output.splitlines()))


@benchmark
def refusals():
    """the slowest refusals of oversized requests, under a cap of 2 GB"""
    found = sorted(zip(attempt_all(), REQUESTS, strict=True), key=lambda pair: -pair[0][1])
    for (_, seconds), request in found[:5]:
        figure(request[:70], duration(seconds), "1 s", seconds <= 1)
