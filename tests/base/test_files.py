"""Saving never changes what kind of file a path is, nor whose."""

import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import dmw
from tests.examples import assert_same_bits, cloud

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses pipes and owners")


@pytest.fixture
def sketches():
    return dmw.sketch([cloud(9)])


def test_a_pipe_is_written_to(tmp_path, sketches):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        sketches.save(pipe)
        (tmp_path / "copy").write_bytes(received.result())
    assert pipe.is_fifo()
    assert_same_bits(dmw.load(tmp_path / "copy"), sketches)


def test_a_read_only_file_is_refused(tmp_path, sketches):
    (path := tmp_path / "a").write_text("precious")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        sketches.save(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_file_keeps_its_owner_and_its_permissions(tmp_path, monkeypatch, sketches, may_give_away):
    if os.geteuid():
        pytest.skip("only the superuser can make a file that is someone else's")
    (path := tmp_path / "a").touch()
    path.chmod(0o640)
    os.chown(path, 1234, 4321)

    def refuse(*_):
        raise PermissionError

    if not may_give_away:
        monkeypatch.setattr("os.chown", refuse)
    sketches.save(path)
    status = path.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 4321, 0o640)
    assert list(tmp_path.iterdir()) == [path]
    assert_same_bits(dmw.load(path), sketches)
