"""Whatever happens to a file, reading it gives a space or an error that names it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmw
from tests.readers import samples
from tests.readers.checks import attempt

SAMPLES = [
    ("a.csv", samples.EDGES, {}),
    ("a.csv", samples.MATRIX, {}),
    ("a.csv", samples.MATRIX, {"kind": "similarities", "transform": "inverse"}),
    ("a.csv", samples.POINTS, {"kind": "points", "missing": "drop"}),
    ("a.csv", "id,x,y\n1,0.5,0\n2,3.5,4\n", {}),
    ("a.csv", ",a,b\na,0,1\nb,1,0\n", {"kind": "distances"}),
    ("a.csv", "a,1\nb,0.5,1\nc,0,0.5,1\n", {"transform": "correlation", "missing": "drop"}),
    ("a.txt", "# from to\na b x\nb c y\nc a z\n", {}),
    ("a.txt", "(0, 1) 2 {'w': 1.5}\n2 3 {'w': 2}\n", {"weight": True}),
    ("out.a", "% bip dynamic\n% 2 2 2\n1 1 +1 5\n2 1\n", {}),
    ("a.gr", samples.DIMACS, {}),
    ("a.mtx", samples.MTX, {"weight": True}),
    ("a.graph", samples.METIS, {}),
    ("a.graph", "3 2 011 2\n9 9 2 5\n9 9 1 5 3 2\n9 9 2 2\n", {"weight": True}),
    ("a.net", samples.PAJEK + "*Matrix\n0 1 0\n0 0 1\n0 0 0\n", {"transform": "inverse"}),
    ("a.gml", samples.GML, {}),
    ("a.off", samples.OFF, {"missing": "drop"}),
    ("a.obj", samples.OBJ + "l 1 3\n", {}),
    ("a.ply", samples.PLY, {}),
    ("a.ply", samples.PLY.replace("ascii", "binary_big_endian") + " " * 40 + "\3\0\0\0\0" * 9, {}),
    ("a.swc", samples.SWC, {}),
    ("a.xyz", samples.XYZ, {}),
]
NOISE = st.sampled_from([*'0123-.,;e/#%"({ \t\nfv', "", "9" * 30, "1e400", "nan", "²", "٣", "\x0c"])
NOISE |= st.text('019-e.,;"# \t\npé', max_size=4)


@pytest.mark.parametrize(("name", "content", "options"), SAMPLES, ids=range(len(SAMPLES)))
@settings(max_examples=150)
@given(data=st.data())
def test_a_mangled_file(tmp_path_factory, name, content, options, data):
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.integers(0, 9))
        content = content[:start] + data.draw(NOISE) + content[end:]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(content, encoding="utf-8")
    outcome = attempt(path, options)
    if isinstance(outcome, dmw.Space):
        assert 0 <= outcome.diameter < float("inf")
    else:
        assert str(outcome).startswith(str(path))
