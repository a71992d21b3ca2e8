import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import dmw
from dmw.cli import main

TU = {
    "A": "1, 2\n2, 1\n1, 2\n2, 3\n4, 5\n",
    "graph_indicator": "1\n1\n1\n2\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0\n1\n0\n2\n2\n5\n",
    "node_attributes": "".join(f" {i}.5,100.25\n" for i in range(6)),
}


def write_tu(folder, **changes):
    for part, text in (TU | changes).items():
        (folder / f"DS_{part}.txt").write_text(text)
    return folder


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        for part, text in TU.items():
            archive.writestr(f"DS/DS_{part}.txt", text.replace("\n", "\r\n"))
            archive.writestr(f"__MACOSX/DS/._DS_{part}.txt", "junk")
    return path


def test_a_set_reads_from_a_folder_or_a_zip(tmp_path):
    for path in write_zip(tmp_path / "DS.zip"), write_tu(tmp_path):
        dataset = dmw.read_tu(path, disconnected="far")
        first, second = dataset.spaces
        assert (dataset.name, dataset.targets.tolist()) == ("DS", [-1, 1])
        assert first.distance_matrix()[0].tolist() == [0, 1, 2]
        assert second.distance_matrix()[2].tolist() == [2, 2, 0]
        assert second.labels.tolist() == [2, 2, 5]
        assert second.attributes[0].tolist() == [3.5, 100.25]


def test_an_empty_graph_is_left_out_and_reported(tmp_path):
    write_tu(tmp_path, graph_indicator="1\n1\n1\n3\n3\n3\n", graph_labels="7\n8\n9\n")
    with pytest.warns(UserWarning, match="left out 1 of 3 graphs, which have no nodes: 2"):
        dataset, spaces = dmw.read_tu(tmp_path), dmw.read_collection(tmp_path)
    assert (dataset.targets.tolist(), dataset.numbers, list(spaces)) == ([7, 9], [1, 3], ["1", "3"])


@pytest.mark.parametrize(
    ("option", "text"),
    [("labels", "0, 0\n0, 0, 45, 1\n" * 3), ("labels", "0\n"), ("attributes", "nan\n" * 6)],
)
def test_bad_features_can_be_left_out(tmp_path, capsys, option, text):
    write_tu(tmp_path, **{f"node_{option}": text})
    with pytest.raises(ValueError, match=f"DS_node_{option}.txt: .*pass {option}=False"):
        dmw.read_tu(tmp_path)
    assert getattr(dmw.read_tu(tmp_path, **{option: False}).spaces[0], option) is None
    assert main(["matrix", str(tmp_path)]) == 1
    assert f"pass --{option} false" in capsys.readouterr().err
    assert main(["matrix", str(tmp_path), f"--{option}", "false"]) == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 7\n"}, r"edge \[1, 7\]"),
        ({"A": "3, 4\n"}, "joins two different graphs"),
        ({"A": "1, 2\n2, x\n"}, "DS_A.txt: line 2"),
        ({"graph_labels": "0\n"}, "calls for 2"),
    ],
)
def test_a_bad_set_is_named_with_the_cause(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        dmw.read_tu(write_tu(tmp_path, **changes))


def damaged(data):
    """A zip whose directory is sound, but not the checksum of one member."""
    return data.replace(b"4, 5", b"4, 6")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on loopback with a data set, a damaged one and a page; and the paths asked of it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("DMW_CACHE", str(tmp_path / "cache"))
    (root := tmp_path / "site").mkdir()
    (root / "PAGE.zip").write_text("<html>moved</html>")
    (root / "BAD.zip").write_bytes(damaged(write_zip(root / "TOY.zip").read_bytes()))
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_fetching_downloads_once_and_caches_nothing_bad(site, tmp_path):
    url, asked = site
    for _ in range(2):
        assert dmw.fetch_tu("TOY", url=url).targets.tolist() == [-1, 1]
    assert asked == ["/TOY.zip"]
    for name, cause in ("PAGE", "zip file"), ("BAD", "intact"), ("GONE", "404"):
        with pytest.raises(OSError, match=f"cannot fetch {name}.*{cause}"):
            dmw.fetch_tu(name, url=url)
    with pytest.raises(ValueError, match="name is"):
        dmw.fetch_tu("../TOY", url=url)
    with pytest.raises(ValueError, match="disconnected"):
        dmw.fetch_tu("TOY", url=url, disconnected="raise")
    assert [file.name for file in (tmp_path / "cache").iterdir()] == ["TOY.zip"]
    assert asked.count("/TOY.zip") == 1


@pytest.mark.parametrize("damage", [damaged, lambda data: data[:-30]])
def test_a_file_that_is_damaged_in_the_cache_is_fetched_again(site, tmp_path, damage):
    url, asked = site
    dmw.fetch_tu("TOY", url=url)
    cached = tmp_path / "cache" / "TOY.zip"
    cached.write_bytes(damage(cached.read_bytes()))
    assert (len(dmw.fetch_tu("TOY", url=url)), len(asked)) == (2, 2)
