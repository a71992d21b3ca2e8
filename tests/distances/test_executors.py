"""Executors give the same bits as one process."""

import multiprocessing
import os
import pickle
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import dmw
from dmw import Full, Fused, Sliced, Space
from tests.examples import assert_same_bits, cloud, neuron_files


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        yield request.getfixturevalue("client").get_executor()
        return
    spawn = multiprocessing.get_context("spawn")
    with (
        ThreadPoolExecutor(2)
        if request.param == "threads"
        else ProcessPoolExecutor(2, spawn) as pool
    ):
        yield pool


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("dmw.distances.matrix._BLOCK_BYTES", 100_000)


@pytest.mark.parametrize("method", [Sliced(), Fused(), Full(n_samples=16)])
def test_distances_and_neighbours(executor, method):
    spaces = [cloud(20, seed % 13) for seed in range(19)]
    for function, arguments in (
        (dmw.pdist, [spaces]),
        (dmw.cdist, [spaces[:9], spaces]),
        (dmw.nearest, [spaces[:9], spaces, 10]),
    ):
        assert_array_equal(
            function(*arguments, method, executor=executor), function(*arguments, method)
        )


def test_paths_generators_and_failures(executor, tmp_path):
    paths = neuron_files(tmp_path, 9)
    expected = dmw.sketch(paths)
    assert_same_bits(dmw.sketch(map(dmw.read, paths), executor=executor), expected)
    assert len(dmw.sketch(iter([]), executor=executor)) == 0
    paths[-1].write_text("broken")
    with pytest.raises(ValueError, match=paths[-1].name):
        dmw.sketch(paths, executor=executor)
    with pytest.warns(UserWarning, match="skipped 1 of 9"):
        found = dmw.sketch(paths, executor=executor, on_error="skip")
    assert found.names == expected.names[:-1]
    assert_same_bits(found, expected[:-1])


class Line:
    """An oracle that kills the first worker to call it."""

    def __init__(self, marker):
        self.marker, self.home = marker, os.getpid()

    def __call__(self, i, j):
        if os.getpid() != self.home and not Path(self.marker).exists():
            Path(self.marker).touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            time.sleep(60)
        return abs(i - j)


def test_a_killed_worker_changes_nothing(client, tmp_path):
    spaces = [cloud(30, seed) for seed in range(30)]
    spaces[17] = Space.from_oracle(50, Line(tmp_path / "killed"))
    found = dmw.pdist(spaces, executor=client.get_executor())
    assert (tmp_path / "killed").exists()
    assert_array_equal(found, dmw.pdist(spaces))


def test_pickles_survive_a_transport_that_misaligns_their_buffers():
    def sent(thing):
        buffers = []
        data = pickle.dumps(thing, 5, buffer_callback=buffers.append)
        return pickle.loads(data, buffers=[memoryview(b"." + bytes(b))[1:] for b in buffers])

    features = {"measure": [1, 2, 3], "labels": [4, 4, 5], "attributes": [0.5, 1, 2]}
    spaces = [
        Space.from_points([0, 1, 3], **features),
        Space.from_distances([1, 2, 2.5], **features),
        Space.from_edges([[0, 1], [1, 2]], lengths=[1, 2], **features),
    ]
    sketches = dmw.sketch(spaces, Fused(attribute_scale=1))
    assert_array_equal(dmw.cdist(sent(spaces), sent(sketches)), dmw.cdist(spaces, sketches))


def test_only_an_executor_will_do():
    with pytest.raises(TypeError, match="executor is a int"):
        dmw.sketch([cloud(3)], executor=4)
