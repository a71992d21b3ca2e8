"""From files to answers."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

import dmw
from benches import inputs
from benches.harness import benchmark, best, figure, peak_memory, race, race_release, timed
from benches.sliced import clouds


def jittered_neurons(data, folder, count):
    """Copies of the real files in which each coordinate's last digit is random."""
    rng, originals = np.random.default_rng(0), []
    for path in sorted(data.glob("neurons/swc/*.swc")):
        text = np.frombuffer(path.read_bytes(), np.uint8)
        start = path.read_bytes().index(b"\n1 ") + 1
        spaces = start + np.flatnonzero(text[start:] == ord(" ")).reshape(-1, 6)
        originals.append((text, spaces[:, 2:5].ravel() - 1))
    for index in range(count):
        text, digits = originals[index % len(originals)]
        text = text.copy()
        text[digits] = ord("0") + rng.integers(10, size=len(digits))
        (folder / f"{index}.swc").write_bytes(text)
    return sorted(folder.iterdir())


@benchmark
def neurons(data):
    """10,000 SWC files to their 15 nearest neighbours"""
    with tempfile.TemporaryDirectory() as folder:
        paths = jittered_neurons(data, Path(folder), 10_000)
        theirs = timed(lambda: [np.loadtxt(path).shape for path in paths])[0]
        race("reading and sketching", timed(dmw.sketch, paths)[0], "np.loadtxt", theirs, 1)
        megabytes, seconds = peak_memory(
            f"paths = sorted(pathlib.Path({folder!r}).iterdir())",
            "sketches = dmw.sketch(paths); dmw.nearest(sketches, sketches, 15)",
        )
        result = f"{megabytes:.0f} MB, {seconds:.1f} s"
        figure("files to neighbours", result, "2 GB", megabytes < 2000)
        figure("dmw nearest FOLDER -k 15", f"{command('nearest', folder, '-k15', '--csv'):.1f} s")


@benchmark
def search():
    """1,000 queries in 100,000 default sketches, k=10"""
    import faiss

    shapes = dmw.sketch(map(dmw.Space.from_points, clouds(101_000, 30)))
    noise = np.random.default_rng(0).random(shapes.vectors.shape, np.float32)
    queries, collection = np.split(shapes.vectors, [1000])

    def by_faiss():
        # It scans the collection once for each query, so it is given pieces that stay in cache.
        heap = faiss.ResultHeap(len(queries), 10)
        for first in range(0, len(collection), 64):
            piece = collection[first : first + 64]
            distances, positions = faiss.knn(queries, piece, 10, faiss.METRIC_L1)
            heap.add_result(distances, positions + first)
        heap.finalize()
        return heap.D

    theirs, expected = timed(by_faiss)
    ours, (found, _) = timed(dmw.nearest, shapes[:1000], shapes[1000:], 10)
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    race("sketches of clouds", ours, "faiss", theirs)
    noise = dmw.Sketches(noise, shapes.method)
    ours = timed(dmw.nearest, noise[:1000], noise[1000:], 10)[0]
    race("random vectors, where nothing is pruned", ours, "faiss", theirs)
    with tempfile.TemporaryDirectory() as folder:
        figure("saving them, 1.3 GB", f"{timed(shapes.save, path := f'{folder}/all.dmw')[0]:.2f} s")
        figure(
            "opening them with mmap=True", f"{timed(lambda: dmw.load(path, mmap=True))[0]:.2f} s"
        )
        megabytes, _ = peak_memory(f"s = dmw.load({path!r})", "dmw.nearest(s[:1000], s[1000:], 10)")
    figure("memory above the sketches", f"{megabytes:.0f} MB", "200 MB", megabytes < 200)


def numbered_by_pyarrow(path, separator):
    """Parse an edge list and number its nodes. Unlike dmw, this builds no adjacency lists."""
    import pyarrow
    from pyarrow import csv

    titles = csv.ReadOptions(column_names=["source", "target"])
    table = csv.read_csv(path, titles, csv.ParseOptions(delimiter=separator))
    return pyarrow.chunked_array([*table[0].chunks, *table[1].chunks]).dictionary_encode()


@benchmark
def edge_list():
    """a list of 5M edges, from the file to a Space"""
    edges = inputs.preferential(1_000_000).tolist()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for names, row, kind in ("integers", "{}\t{}\n", int), ("strings", "user{} user{}\n", None):
            path.write_text("".join(row.format(*edge) for edge in edges))
            ours = best(lambda: dmw.read(path, header=False))
            theirs = timed(lambda kind=kind: nx.read_edgelist(path, nodetype=kind))[0]
            race(f"named by {names}", ours, "networkx", theirs, 10)
            separator = row[row.index("}") + 1]
            race("", ours, "pyarrow", best(lambda s=separator: numbered_by_pyarrow(path, s)))


def sample_files(folder):
    """One large file of each common format, with the options that read it."""
    import igraph
    import scipy.io
    import trimesh

    rng, mesh = np.random.default_rng(0), trimesh.creation.icosphere(7)
    edges = inputs.preferential(200_000)
    adjacency, small = inputs.adjacency(edges), igraph.Graph(inputs.preferential(10_000).tolist())
    weighted = adjacency.astype(float)
    weighted.data = rng.random(weighted.nnz)
    neighbours = "".join(
        " ".join(map(str, np.add(row, 1))) + "\n" for row in adjacency.tolil().rows
    )

    def rows(pattern):
        return lambda path: path.write_text("".join(pattern.format(*e) for e in edges.tolist()))

    writers = {
        **{f"mesh.{kind}": (mesh.export, {}) for kind in ("off", "obj", "ply", "stl")},
        "text.ply": (lambda path: mesh.export(path, encoding="ascii"), {}),
        "ones.mtx": (lambda path: scipy.io.mmwrite(path, adjacency), {}),
        "reals.mtx": (lambda path: scipy.io.mmwrite(path, weighted), {"weight": True}),
        "metis.graph": (lambda p: p.write_text(f"200000 {adjacency.nnz // 2}\n{neighbours}"), {}),
        "snap.txt": (rows("{}\t{}\n"), {}),
        "names.txt": (rows("user{} user{}\n"), {"header": False}),
        "quoted.csv": (rows('"user {}","user {}",2.5\n'), {"weight": True}),
        "points.xyz": (lambda path: np.savetxt(path, rng.random((1_000_000, 3))), {}),
        "correlations.csv": (
            lambda path: np.savetxt(path, np.corrcoef(rng.random((1000, 50))), delimiter=","),
            {"transform": "correlation"},
        ),
        "strengths.txt": (
            lambda path: np.savetxt(path, (half := rng.poisson(0.2, (1000, 1000))) + half.T, "%d"),
            {"transform": "inverse"},
        ),
        "igraph.graphml": (lambda path: small.write_graphml(str(path)), {}),
        "igraph.gml": (lambda path: small.write_gml(str(path)), {}),
    }
    for name, (write, options) in writers.items():
        write(path := Path(folder, name))
        yield path, options


@benchmark
def reading():
    """from a file to a Space, against the release"""
    with tempfile.TemporaryDirectory() as folder:
        for path, options in sample_files(folder):
            race_release(path.name, "", f"dmw.read({str(path)!r}, **{options})", 1)


@benchmark
def parsing():
    """from a file to arrays, against libraries that do only that"""
    import scipy.io
    import trimesh

    from dmw.readers.files import File
    from dmw.readers.matrix_market import parse_matrix_market
    from dmw.readers.ply import parse_ply

    parsers = {
        ".mtx": (parse_matrix_market, "SciPy", scipy.io.mmread),
        ".ply": (parse_ply, "trimesh", lambda path: trimesh.load(path, process=False)),
    }
    with tempfile.TemporaryDirectory() as folder:
        for path, _ in sample_files(folder):
            if path.suffix in parsers:
                parse, peer, load = parsers[path.suffix]
                ours = best(partial(parse, File(path, "utf-8-sig")))
                race(path.name, ours, peer, best(partial(load, path)), 1)


def command(*arguments, module=("-m", "dmw")):
    """The seconds that a fresh interpreter takes."""
    line = [sys.executable, *module, *arguments]
    return timed(lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL))[0]


@benchmark
def startup():
    """seconds more than importing NumPy, the best of 20"""
    lines = ("-c", "import numpy"), ("-c", "import dmw"), ("-m", "dmw", "--help")
    numpy, *ours = np.min([[command(module=line) for line in lines] for _ in range(20)], axis=0)
    for name, seconds in zip(("import dmw", "dmw --help"), ours, strict=True):
        figure(name, f"{seconds - numpy:.3f} s", "0.15 s", seconds - numpy <= 0.15)
