"""The estimators inside scikit-learn, whose own checks skip those that take no 2-D array."""

import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import dmw
from dmw import DMWEmbedding, DMWKernel, Full, Fused, Profile, Sliced

GRAPHS = [nx.watts_strogatz_graph(30, 4, p, seed) for p in (0.02, 0.6) for seed in range(9)]
CLASSES = [0] * 9 + [1] * 9


@pytest.mark.parametrize("method", [None, Sliced(p=1.5, sampling="iid"), Profile(p=2)])
@pytest.mark.parametrize("kind", [DMWEmbedding, DMWKernel])
def test_cloning_pickling_and_fit_transform(kind, method):
    estimator = clone(kind(method, n_jobs=-1))
    with pytest.raises(NotFittedError):
        estimator.transform(GRAPHS)
    expected = clone(estimator).fit_transform(iter(GRAPHS))
    fitted = pickle.loads(pickle.dumps(estimator.fit(GRAPHS)))
    assert_array_equal(fitted.transform(GRAPHS), expected)
    assert_array_equal(kind().fit_transform(dmw.sketch(GRAPHS, method)), expected)
    assert len(fitted.get_feature_names_out()) == expected.shape[1]


def test_the_bandwidth_comes_from_the_training_data():
    train, test = GRAPHS[::2], [nx.path_graph(99), GRAPHS[1]]
    expected = np.exp(-3 * dmw.cdist(test, train) / np.median(dmw.pdist(train)))
    assert_allclose(DMWKernel(gamma=3).fit(train).transform(test), expected)
    assert DMWKernel().fit(train[:1]).scale_ == 1
    assert DMWKernel().fit([test[0]] * 9 + [test[1]]).scale_ == pytest.approx(dmw.distance(*test))


@pytest.mark.parametrize(
    "prepare", [list, dmw.sketch, lambda graphs: list(map(dmw.Space.from_graph, graphs))]
)
def test_grid_search_in_processes(prepare):
    model = make_pipeline(DMWKernel(), SVC(kernel="precomputed"))
    search = GridSearchCV(
        model,
        {"dmwkernel__gamma": [0.5, 2], "svc__C": [1, 10]},
        cv=3,
        n_jobs=2,
        error_score="raise",
    )
    assert search.fit(prepare(GRAPHS), CLASSES).best_score_ > 0.9
    neighbours = make_pipeline(DMWEmbedding(), KNeighborsClassifier(1, metric="manhattan"))
    assert cross_val_score(neighbours, prepare(GRAPHS), CLASSES, cv=3).mean() > 0.9


def test_a_grid_reaches_the_parameters_of_the_method():
    model = make_pipeline(DMWKernel(Sliced()), SVC(kernel="precomputed"))
    assert model.get_params()["dmwkernel__method__n_samples"] == 2048
    grid = {"dmwkernel__method__n_samples": [64, 512]}
    search = GridSearchCV(model, grid, cv=3, error_score="raise").fit(GRAPHS, CLASSES)
    best = search.best_params_["dmwkernel__method__n_samples"]
    assert search.best_estimator_[0].method_ == Sliced(n_samples=best)
    assert model[0].method == Sliced()


def test_nested_parameters_are_checked_and_reach_an_inner_method():
    assert DMWEmbedding().set_params(method__p=2).method == Sliced(p=2)
    changes = {"method__structure__p": 2, "method__alpha": 0.1, "method": Fused(Sliced())}
    assert DMWKernel().set_params(**changes).method == Fused(Sliced(p=2), alpha=0.1)
    for name, message in ("p", "p is 0"), ("depth", "no parameter 'depth'"), ("p__p", "no param"):
        with pytest.raises(ValueError, match=message):
            DMWKernel().set_params(**{f"method__{name}": 0})


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (DMWKernel(Full()), "no sketch and no kernel"),
        (DMWEmbedding(Full()), "no sketch and no kernel"),
        (DMWKernel(Sliced(p=3)), "positive definite only up to 2"),
        (DMWKernel(gamma=0), "gamma is 0"),
    ],
)
def test_what_is_refused(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(GRAPHS)


def test_scikit_learn_is_needed_only_on_use():
    script = (
        "import sys; sys.modules['sklearn'] = None; from dmw import *; from dmw import DMWKernel"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr.strip().endswith("install dmw's extra 'sklearn'")
