import pytest

from tests.readers.checks import first_row


@pytest.mark.parametrize(
    ("content", "options", "row"),
    [
        ("% sym unweighted\n1 2 1\n2 3 1\n", {}, [0, 1, 2]),
        ("% asym positive\n1\t2 1 1700000000\n2\t3 1 1700000900\n", {}, [0, 1, 2]),
        ("% bip unweighted\n% 4 2 2\n1 1\n1 2\n2 1\n2 2\n", {}, [0, 2, 1, 1]),
        ("\n% BIP unweighted, of 2009\n1 1\n2 1\n", {}, [0, 2, 1]),
        ("% sym unweighted\n% 1 3 3\n1 2\n", {"disconnected": "far"}, [0, 1, 2]),
        ("% sym positive\n1 2\n2 3 2\n3 4\n4 5\n", {"weight": None}, [0, 1, 2, 3, 4]),
        ("% sym positive\n1 2\n2 3 2\n3 4 4 99\n", {"transform": "inverse"}, [0, 1, 1.5, 1.75]),
        ("% sym dynamic\n3 1 -1 9\n1 2 +1 1\n2 3 +1 2\n1 3 +1 3\n", {"weight": None}, [0, 1, 2]),
        ("% asym dynamic\n1 2 +1 1\n2 3 +1 2\n1 3 +1 3\n3 1 +1 4\n3 1 -1 5\n", {}, [0, 1, 1]),
    ],
)
def test_distances_from_the_first_node(read, content, options, row):
    assert first_row(read("out.network", content, **options)) == row


def test_a_bad_file_is_named_with_the_cause(refused):
    refused("out.a", "% sym unweighted\n% 3 3 3\n1 2\n2 3\n", "announces 3 edges, but 2")
    refused("out.a", "% bip unweighted\n0 0\n", "numbered from 1")
    refused("out.a", "% sym dynamic\n1 2 +1 5\n", "adds and removes", weight=True)
    assert len(refused("out.a", "% sym positive\n1 2\n2 3 2\n", "vary")) == 3
