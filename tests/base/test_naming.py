"""Dicts and pandas Series are matched by name."""

import networkx as nx
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dmw
from dmw import Space

GRAPHS = {
    f"{make.__name__}{n}": make(n) for make in (nx.path_graph, nx.star_graph) for n in range(9, 15)
}
KINDS = pd.Series({name: name[:4] for name in GRAPHS}).sample(frac=1, random_state=0)


@pytest.mark.parametrize("prepare", [dict, dmw.sketch])
def test_groups_and_strata(prepare):
    sizes = pd.Series({name: name.partition("graph")[2] for name in sorted(GRAPHS)})
    expected = dmw.k_sample_test(prepare(GRAPHS), [n[:4] for n in GRAPHS], strata=[*range(6)] * 2)
    for form in pd.Series, dict:
        found = dmw.k_sample_test(prepare(GRAPHS), form(KINDS), strata=form(sizes))
        assert (found.statistic, found.pvalue) == (expected.statistic, expected.pvalue)


def test_a_series_that_holds_no_names_is_in_order():
    expected = dmw.k_sample_test(GRAPHS, KINDS).statistic
    for index in range(12), range(40, 16, -2):
        assert dmw.k_sample_test(GRAPHS, KINDS[list(GRAPHS)].set_axis(index)).statistic == expected


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (KINDS.drop("path_graph9"), "no entry for the space 'path_graph9'.*to_numpy"),
        (KINDS.add_prefix("sub-"), "no entry"),
        (pd.concat([KINDS, KINDS[:1]]), "a name twice"),
        ({}, "no entry"),
    ],
)
def test_names_that_do_not_match_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        dmw.k_sample_test(GRAPHS, groups)


@pytest.mark.parametrize("form", [pd.Series, dict])
@pytest.mark.parametrize("names", ["cab", [2, 0, 1]])
def test_masses_labels_and_attributes_follow_the_nodes(form, names):
    given = form(dict(sorted(zip(names, [5, 2, 3], strict=True))))
    features = {"measure": given, "labels": given, "attributes": given}
    frame = pd.DataFrame([[0, 1, 2], [1, 0, 1], [2, 1, 0]], list(names), list(names))
    for space in (
        Space.from_graph(nx.path_graph(list(names)), **features),
        Space.from_distances(frame, **features),
        Space.from_points(frame, **features),
        Space.from_similarities(frame, transform="inverse", **features),
    ):
        assert_allclose(space.measure, [0.5, 0.2, 0.3])
        assert space.labels.tolist() == space.attributes[:, 0].tolist() == [5, 2, 3]


def test_columns_of_one_shuffled_frame_stay_together():
    frame = pd.DataFrame({"x": [0, 1, 3], "mass": [1, 1, 2]}).iloc[::-1]
    for points in frame[["x"]], frame["x"].to_numpy():
        assert_allclose(Space.from_points(points, measure=frame["mass"]).measure, [0.5, 0.25, 0.25])


def test_a_series_of_spaces_has_names_and_numbers_match_their_text():
    graphs = {str(100 + i): nx.path_graph(5 + i % 2 * 20 + i // 2) for i in range(16)}
    groups = pd.Series({100 + i: i % 2 for i in range(16)}).sample(frac=1, random_state=0)
    expected = dmw.k_sample_test(graphs, [0, 1] * 8).pvalue
    assert dmw.k_sample_test(pd.Series(graphs, dtype=object), groups).pvalue == expected < 0.001
