import pytest

from tests.readers.checks import first_row
from tests.readers.samples import XYZ

EXTENDED = "3\nProperties=mass:R:1:pos:R:3:species:S:1\n16 0 0 0 O\n1 3 0 0 H\n1 3 4 0 H\n"


@pytest.mark.parametrize(
    "content",
    [
        XYZ,
        XYZ.replace("water", ""),
        XYZ.replace("water", '# -76.4, "relaxed').lower() + "\n\n",
        XYZ.replace(" 0\n", "\t0\t-0.5\n") + "1341.3 1341.4 3151.6 3151.7\nO O\n",
        XYZ.replace("water", 'Lattice="9 0 0 0 9 0 0 0 9" pbc="F F F"'),
        EXTENDED,
        EXTENDED.replace("\n16 ", "\n15.99 "),
    ],
)
def test_a_molecule_has_its_elements_as_labels(read, content):
    space = read("a.xyz", content)
    assert (first_row(space), space.labels.tolist()) == ([0, 3, 5], ["O", "H", "H"])


def test_elements_may_be_atomic_numbers(read):
    assert read("a.xyz", XYZ.replace("O", "8").replace("H", "1")).labels.tolist() == [8, 1, 1]


@pytest.mark.parametrize(
    "content",
    [
        "0 0 0 255 0 0\n0 3 4 0 9 0\n",
        "//X Y Z R\n0 0 0 255\n0 3 4 0\n",
        "2\n0 0 0 -9\n0 3 4 -7\n",
        "2\n\n0.5 0 0 -9\n0.5 3 4 -7\n",
    ],
)
@pytest.mark.parametrize("name", ["a.xyz", "a.pts"])
def test_any_other_file_is_a_cloud(read, name, content):
    space = read(name, content)
    assert (first_row(space), space.labels) == ([0, 5], None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (XYZ * 2, "2 frames"),
        (XYZ[:-8], "announces 3 atoms, but 2"),
        (XYZ + "H 1 1 1\n", "more follow"),
        (XYZ.replace("water", 'Lattice="9 0 0 0 9 0 0 0 9"'), "cell repeats"),
        (EXTENDED.replace("pos", "forces"), "lack"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(refused, content, message):
    refused("a.xyz", content, message)
