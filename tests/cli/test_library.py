"""``dmw sketch`` loses no work, and saved sketches keep their meaning on the command line."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import dmw
from tests.examples import assert_same_bits, neuron_files


@pytest.fixture
def reads(monkeypatch):
    """The files read so far. One named ``stop`` stands for Ctrl-C."""
    paths = []

    def read(path, **options):
        if Path(path).stem == "stop":
            raise KeyboardInterrupt
        paths.append(str(path))
        return dmw.read(path, **options)

    monkeypatch.setattr("dmw.sketches.collection.read", read)
    return paths


@pytest.mark.parametrize("line", ["sketch small gone.swc -o a.dmw", "sketch small -o locked.dmw"])
def test_inputs_and_output_are_checked_first(run, reads, line):
    Path("locked.dmw").touch(0o444)
    assert re.search("gone.swc: No such file|locked.dmw: it is read-only", run(line, 1).err)
    assert reads == []


@pytest.mark.parametrize(("name", "status"), [("stop", 130), ("broken", 1)])
def test_finished_sketches_are_kept_and_the_advice_resumes(run, reads, name, status):
    Path(f"small/{name}.swc").write_text("1 2\n")
    err = run("sketch small large -o all.dmw --metric geodesic --p 2 --workers 1", status).err
    assert len(dmw.load("all.partial.dmw")) == 5
    Path(f"small/{name}.swc").unlink()
    reads.clear()
    run(re.search("to resume, run: dmw (.*)", err)[1])
    assert sorted(reads) == sorted(map(str, Path("large").iterdir()))
    found = dmw.load("all.dmw")
    expected = dmw.sketch(found.names, dmw.Sliced(p=2), read_options={"metric": "geodesic"})
    assert_same_bits(found, expected)
    assert (len(found), Path("all.partial.dmw").exists()) == (10, False)


def test_a_library_is_updated_in_place(run, reads):
    run("sketch small -o lib.dmw")
    Path("small/1.swc").write_text(Path("large/1.swc").read_text())
    Path("small/5.swc").write_text(Path("large/2.swc").read_text())
    reads.clear()
    run("sketch lib.dmw small -o lib.dmw")
    assert sorted(Path(path).stem for path in reads) == ["1", "5"]
    assert_same_bits(dmw.load("lib.dmw"), dmw.sketch(sorted(Path("small").iterdir())))
    run(f"sketch lib.dmw {Path('small').resolve().as_posix()} -o lib.dmw")
    assert len(dmw.load("lib.dmw")) == 6


def test_a_library_is_updated_from_any_folder(run, reads, monkeypatch):
    run(f"sketch small {Path('small').resolve().as_posix()} -o lib.dmw")
    Path("small/1.swc").write_text(Path("large/1.swc").read_text())
    monkeypatch.chdir("large")
    reads.clear()
    run("sketch ../lib.dmw ../small -o ../lib.dmw")
    assert [Path(path).stem for path in reads] == ["1"]
    assert_same_bits(dmw.load("../lib.dmw"), dmw.sketch(sorted(Path("../small").iterdir())))


def test_another_file_of_the_same_name_replaces_nothing(run, monkeypatch):
    run("sketch small -o lib.dmw")
    neuron_files(Path("large/small"), 2, step=4)
    monkeypatch.chdir("large")
    assert "from the folder above" in run("sketch ../lib.dmw small -o ../lib.dmw", 1).err
    monkeypatch.chdir("..")
    run("sketch lib.dmw large/small -o lib.dmw")
    assert len(dmw.load("lib.dmw")) == 7


def test_a_file_that_has_gone_bad_loses_its_old_sketch(run):
    run("sketch small -o lib.dmw")
    Path("small/1.swc").write_text("nothing")
    run("sketch lib.dmw small -o lib.dmw --skip-failing")
    assert (len(dmw.load("lib.dmw")), len(dmw.load("lib.dmw").skipped)) == (4, 1)


def test_a_learnt_scale_skips_bad_files_and_respects_saved_sketches(run):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: 0, 1: 5, 2: 9}, "charge")
    nx.write_gml(graph, "a.gml")
    Path("b.gml").write_text("graph [")
    flags = "--method fused --attributes charge --attribute-scale"
    run(f"sketch a.gml b.gml -o used.dmw {flags} auto --skip-failing")
    assert dmw.load("used.dmw").method.attribute_scale == pytest.approx([np.std([0, 5, 9])])
    run(f"sketch a.gml -o bare.dmw {flags} none")
    assert "without attributes" in run(f"nearest a.gml --in bare.dmw {flags} auto", 1).err


def test_a_library_from_python_is_updated_too(run):
    dmw.sketch(neuron_files(Path("small"), 3)).save("lib.dmw")
    run("sketch lib.dmw small -o lib.dmw")
    assert len(dmw.load("lib.dmw")) == 5


@pytest.mark.parametrize("saved", ["", "lib.dmw"])
def test_skipping_covers_features_that_do_not_fit(run, saved):
    Path("a.xyz").write_text("0 0 0\n1 1 1\n")
    run("sketch large -o lib.dmw --method fused")
    out, err = run(f"sketch {saved} a.xyz small -o b.dmw --method fused --skip-failing --json")
    assert list(json.loads(out)["skipped"]) == ["a.xyz"]
    assert "no labels" in err


@pytest.mark.parametrize("others", ["", "large"])
@pytest.mark.parametrize("flag", ["--metric euclidean", "--measure none", "--disconnected far"])
def test_a_flag_that_contradicts_saved_sketches_is_refused(run, flag, others):
    run("sketch small -o lib.dmw --metric geodesic --disconnected largest")
    assert "lib.dmw was read with" in run(f"matrix lib.dmw {others} {flag}", 1).err
    run(f"matrix lib.dmw {others} --metric geodesic --measure length --encoding ascii")


def test_attributes_are_used_or_left_out_as_asked(run):
    for name, charges in ("a", [0, 1, 2]), ("b", [0, 5, 9]):
        graph = nx.path_graph(3)
        nx.set_node_attributes(graph, dict(enumerate(charges)), "charge")
        nx.write_gml(graph, f"{name}.gml")
    line = "compare a.gml b.gml --method fused --attributes charge --json"
    assert re.search("--attribute-scale auto .* --attribute-scale none", run(line, 1).err)
    spaces = [dmw.read(f"{name}.gml", attributes="charge") for name in "ab"]
    expected = dmw.distance(*spaces, dmw.Fused(attribute_scale=dmw.attribute_scale(spaces)))
    for choice, distance in ("auto", expected), ("none", 0):
        assert json.loads(run(f"{line} --attribute-scale {choice}").out)["distance"] == distance


def test_compare_describes_both_spaces(run):
    Path("a.txt").write_text("1 2\n2 3\n4 5\n3 1\n")
    out = run("compare a.txt small/0.swc").out
    assert "5 nodes and 4 edges, distances in hops, 48% of pairs unreachable" in out
    assert "30 points, euclidean distances" in out


@pytest.mark.skipif(sys.platform == "win32", reason="closes a descriptor between fork and exec")
def test_a_closed_stdout_is_no_traceback(run):
    def closed(*line):
        command = [sys.executable, "-m", "dmw", *line]
        return subprocess.run(
            command, preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE, text=True
        )

    refused, saved = closed("matrix", "small"), closed("sketch", "small", "-o", "a.dmw")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert (saved.returncode, saved.stderr, len(dmw.load("a.dmw"))) == (0, "", 5)
