"""Requests that are far too large, made under a cap of 2 GB. Linux only."""

import json
import os
import subprocess
import sys

from benches.harness import benchmark, duration, figure

REQUESTS = [
    "dmw.distance(x, x, Sliced(orders=10**6))",
    "dmw.distance(x, x, Sliced(orders=128, n_projections=10**6))",
    "dmw.distance(x, x, Sliced(orders=range(2, 129), n_projections=8000))",
    "dmw.distance(x, x, Sliced(orders=range(2, 10**10)))",
    "dmw.distance(x, x, Sliced(n_samples=10**12))",
    "dmw.distance(x, x, Sliced(n_samples=10**8))",
    "dmw.distance(x, x, Sliced(orders=8, n_samples='all'))",
    "dmw.distance(x, x, Sliced(n_projections=10**5, n_quantiles=10**6))",
    "dmw.distance(x, y, Full(n_samples=10**5))",
    "dmw.distance(x, x, Full(orders=128, n_samples=10**8))",
    "dmw.distance(x, x, Fused(depth=10**9))",
    "dmw.compare(x, x, Sliced(n_samples=10**6, n_quantiles=None))",
    "dmw.sketch([x], Sliced(n_samples=10**8, n_quantiles=None))",
    "dmw.sketch([x] * 200_000)",
    "Sliced(n_samples=10**8).sample(x, 6)",
    "dmw.distance(line, x, Profile())",
    "dmw.distance(line, x, Fused(Sliced()))",
    "dmw.distance(line, x, Sliced(orders=99, n_samples=10**6))",
    "dmw.gw_lower_bound(line, x)",
    "line.distance_matrix()",
    "line.diameter",
    "line.measure",
    "dmw.pdist(many)",
    "dmw.cdist(many, many)",
    "dmw.pdist([x] * 100_000, Full())",
    "dmw.nearest(many, many, 10**5)",
    "dmw.two_sample_test(many, many)",
    "dmw.two_sample_test([x], [x], n_resamples=10**12)",
    "dmw.DMWKernel().fit(many)",
    "Space.from_edges([[0, 1]], n_nodes=2 * 10**9)",
    "Space.from_graph(sparse.coo_array((2 * 10**9,) * 2))",
    "Space.from_distances(np.broadcast_to(0.0, (10**5, 10**5)))",
    "Space.from_points(np.broadcast_to(0.0, (10**9, 3)))",
    "Space.from_similarities(sparse.eye(10**6), transform='correlation')",
    "read('a.gr', 'p tw 2000000000 1\\n1 2\\n')",
    "read('a.gr', 'p sp 9 4000000000\\na 1 2 3\\n')",
    "read('a.mtx', '%%MatrixMarket matrix coordinate pattern general\\n'"
    " '2000000000 2000000000 1\\n1 2\\n')",
    "read('a.graph', '2000000000 1\\n2\\n1\\n')",
    "read('a.off', 'OFF\\n2000000000 2000000000 0\\n0 0 0\\n')",
    "read('a.obj', 'v 0 0 0\\nf 1 1 4000000000\\n')",
    "read('a.ply', 'ply\\nformat binary_little_endian 1.0\\nelement vertex 4000000000\\n'"
    " 'property float x\\nend_header\\n')",
    "read('a.stl', ' ' * 84)",
]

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


def attempt_all(requests=REQUESTS):
    """The error and the seconds of each request."""
    # Each thread reserves address space, which the cap counts.
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    command = [sys.executable, "-c", _SCRIPT]
    output = subprocess.check_output(
        command, input=json.dumps(requests), env=environment, text=True, timeout=120
    )
    return list(map(json.loads, output.splitlines()))


@benchmark
def refusals():
    """the slowest refusals of oversized requests, under a cap of 2 GB"""
    found = sorted(zip(attempt_all(), REQUESTS, strict=True), key=lambda pair: -pair[0][1])
    for (_, seconds), request in found[:5]:
        figure(request[:70], duration(seconds), "1 s", seconds <= 1)
