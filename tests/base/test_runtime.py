"""Threads, signals, forks and memory. Each risky case runs in a process of its own."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

import dmw
from benches import limits
from benches.harness import peak_memory
from tests.examples import cloud

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, forks or sends signals")

PRELUDE = """
import itertools, os, signal, tempfile, threading, time
import numpy as np
import dmw
from benches import inputs
from dmw import Profile, Sliced, Space
x, y = map(Space.from_points, np.random.default_rng(0).random((2, 500, 3)))
"""


def run(script, **environment):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | environment
    )
    assert result.returncode == 0, result.stderr
    return result


@on_linux
def test_a_forked_child_can_use_threads():
    script = """
    def job():
        fused = dmw.nearest([x] * 9, [x, y] * 99, 150, dmw.Fused(Sliced()), workers=3)[0]
        return dmw.pdist([x, y] * 50, workers=3).sum() + fused.sum()
    before = job()
    if os.fork() == 0:
        print(job() == before, flush=True)
        os._exit(0)
    os.wait()
    print(job() == before)
    """
    assert run(script).stdout.split() == ["True", "True"]


@on_linux
@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "dmw.distance(x, y, Sliced(n_samples=10**7, n_projections=4096, n_quantiles=None))"),
        ("", "dmw.sketch([x] * 100, Sliced(n_samples=10**6, n_projections=999), workers=1)"),
        ("", "dmw.pdist([x, y] * 99, dmw.Full(n_samples=3000))"),
        ("s = dmw.Sketches(np.random.rand(9000, 3328), Sliced(p=1.7))", "dmw.pdist(s)"),
        ("s = dmw.Sketches(np.random.rand(9000, 3328), Sliced(p=1.7))", "dmw.nearest(s, s, 9)"),
        ("", "dmw.sketch(itertools.repeat(x), dmw.Fused())"),
        (
            "np.savetxt(path := tempfile.mktemp('.xyz'), np.random.rand(99, 3))",
            "dmw.sketch([path] * 99, Sliced(n_samples=10**6, n_projections=999), workers=2)",
        ),
        (
            "g = Space.from_edges(inputs.lattice(90, 90, 90))",
            "dmw.distance(g, x, Sliced(32, n_samples=10**5))",
        ),
        (
            "g = Space.from_edges(inputs.lattice(90, 90, 90))",
            "dmw.sketch([g], Profile(n_samples=50_000))",
        ),
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_many_minutes(setup, call):
    """The signal comes from a Python thread, so this also shows that the GIL is released."""
    script = f"""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    {setup}
    before = dmw.distance(x, y)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        {call}
    except KeyboardInterrupt:
        print(dmw.distance(x, y) == before)
    """
    assert run(script).stdout.split() == ["True"]


@on_linux
def test_omp_num_threads_caps_the_default_only():
    script = """
    for workers in None, 3:
        before = len(os.listdir("/proc/self/task"))
        dmw.sketch([x] * 100, workers=workers)
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run(script, OMP_NUM_THREADS="1").stdout.split() == ["0", "2"]


@pytest.mark.parametrize("method", [dmw.Sliced(), dmw.Fused()])
def test_calls_from_several_threads_agree(method):
    spaces = [cloud(300, seed) for seed in range(20)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(dmw.pdist, [spaces] * 8, [method] * 8))
    expected = dmw.pdist([cloud(300, seed) for seed in range(20)], method)
    for result in results:
        assert_array_equal(result, expected)


def test_the_bar_shows_when_asked_and_not_in_a_pipe():
    assert "100%" in run("dmw.pdist([x, y], progress=True)").stderr
    slow = "dmw.distance(x, Space.from_oracle(9, lambda i, j: time.sleep(1.2) or abs(i - j)))"
    assert run(slow).stderr == ""
    assert "dmw: " in run(f"import sys; sys.stderr.isatty = lambda: True; {slow}").stderr


@on_linux
def test_memory_does_not_grow_with_the_directions():
    setup = "x, y = map(dmw.Space.from_points, np.random.default_rng(0).random((2, 99, 3)))"
    method = "dmw.Sliced(4, n_samples=10**6, n_projections={}, n_quantiles=None)"
    work = f"dmw.distance(x, y, {method}, workers=2)"
    few, many = (peak_memory(setup, work.format(count))[0] for count in (16, 96))
    assert many < few + 20 < 300


@on_linux
def test_oversized_requests_are_refused_under_a_memory_cap():
    outcomes = [outcome for outcome, _ in limits.attempt_all()]
    assert len(outcomes) == len(limits.REQUESTS)
    for (request, (error, words)), outcome in zip(limits.REQUESTS.items(), outcomes, strict=True):
        assert outcome.startswith(error.__name__), request
        assert words in outcome, request
