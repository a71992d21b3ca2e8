"""Registering, timing and reporting."""

import inspect
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

BENCHMARKS = {}


def benchmark(function):
    """Register a benchmark. One with a parameter gets the data folder."""
    BENCHMARKS[function.__name__] = function, bool(inspect.signature(function).parameters)
    return function


def cpu_name():
    """The processor's name, and how many cores it has."""
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    model = re.search(r"model name\s*: (.*)", text)
    name = model[1] if model else platform.processor() or platform.machine()
    return f"{name}{', AVX-512' if 'avx512f' in text else ''}, {os.cpu_count()} cores"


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


def _numbers_printed_by(script, **variables):
    """Run a script in a fresh process, with these environment variables added."""
    command, environment = [sys.executable, "-c", script], os.environ | variables
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment)
    return tuple(map(float, output.stdout.split()))


_TIMING_SCRIPT = """
import time
import numpy as np
import dmw
from benches import inputs
{setup}
_work, _times = compile({work!r}, "work", "exec"), []
while not _times or sum(_times) < {seconds}:
    _start = time.perf_counter()
    exec(_work)
    _times.append(time.perf_counter() - _start)
print(min(_times))
"""


def in_this_build(setup, work, seconds=1.0):
    """The fastest of the runs of the snippet ``work`` that fit in ``seconds``, in a fresh process.

    ``setup`` runs once, untimed. Both snippets see ``np``, ``dmw`` and ``inputs``. With
    ``seconds=0`` the work runs once, so it finds cold any space that ``setup`` built.
    """
    return _numbers_printed_by(_TIMING_SCRIPT.format(setup=setup, work=work, seconds=seconds))[0]


def in_release(setup, work, seconds=1.0):
    """The same for the build in the folder that ``DMW_RELEASE`` names, or None without one."""
    folder = os.environ.get("DMW_RELEASE")
    if not folder:
        return None
    if not Path(folder, "dmw").is_dir():
        raise FileNotFoundError(f"DMW_RELEASE is {folder!r}, which holds no package dmw")
    script = _TIMING_SCRIPT.format(setup=setup, work=work, seconds=seconds)
    return _numbers_printed_by(script, PYTHONPATH=folder)[0]


def race_release(name, setup, work, target=None, seconds=1.0):
    """Print the time of a snippet in this build beside the release's, and return the former."""
    ours, theirs = in_this_build(setup, work, seconds), in_release(setup, work, seconds)
    if theirs is None:
        figure(name, f"dmw {duration(ours):>9}   (set DMW_RELEASE to compare with the release)")
    else:
        race(name, ours, "the release", theirs, target)
    return ours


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
    return _numbers_printed_by(_MEMORY_SCRIPT.format(setup=setup, work=work))
