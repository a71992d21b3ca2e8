"""Registering, timing and reporting."""

import inspect
import subprocess
import sys
import time

BENCHMARKS = {}


def benchmark(function):
    """Register a benchmark. One with a parameter gets the data folder."""
    BENCHMARKS[function.__name__] = function, bool(inspect.signature(function).parameters)
    return function


def timed(function, *arguments):
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def best(function, seconds=1.0):
    """The fastest of the calls that fit in about ``seconds``, and of at least two."""
    time.sleep(0.2)  # BLAS threads keep spinning after a peer has finished.
    times = [timed(function)[0]]
    while sum(times) < seconds or len(times) < 2:
        times.append(timed(function)[0])
    return min(times)


def duration(seconds):
    return f"{float(f'{seconds:.3g}'):g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def race(work, ours, peer, theirs, target=None):
    """Print our time, the peer's and the ratio."""
    verdict = (
        f"  (target {target}x{'' if theirs / ours >= target else ', MISSED'})" if target else ""
    )
    line = f"  {work:<44} dmw {duration(ours):>9}   {peer} {duration(theirs):>9}"
    print(f"{line}   {theirs / ours:.1f}x{verdict}", flush=True)


def figure(work, value, target=None, met=True):
    """Print a measurement that is not a race."""
    verdict = f"  (target {target}{'' if met else ', MISSED'})" if target else ""
    print(f"  {work:<44} {value}{verdict}", flush=True)


_MEMORY_SCRIPT = """
import pathlib, re, time
import numpy as np
import dmw
{setup}
def kilobytes(field):
    return int(re.search(field + r":\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
pathlib.Path("/proc/self/clear_refs").write_text("5")
before, start = kilobytes("VmRSS"), time.perf_counter()
{work}
print((kilobytes("VmHWM") - before) * 1024 / 1e6, time.perf_counter() - start)
"""


def peak_memory(setup, work):
    """The peak megabytes that ``work`` adds to a fresh process, and its seconds. Linux only."""
    script = _MEMORY_SCRIPT.format(setup=setup, work=work)
    output = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE)
    return tuple(map(float, output.stdout.split()))
