"""scikit-learn transformers over lists of spaces, graphs or sketches."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

import numpy as np

from dmw import _checks, _pairs
from dmw._checks import Floats
from dmw._collection import Collection, gather
from dmw._run import Run
from dmw._streaming import sketched
from dmw.collection import attribute_scale, sketch
from dmw.distances import cdist, pdist
from dmw.methods import Fused, Method, Sketching, sketching
from dmw.permutation import median_scale
from dmw.sketches import Sketches, common_kind

try:
    from joblib import effective_n_jobs  # type: ignore[import-untyped, import-not-found, unused-ignore]
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError:
    raise ImportError("the estimators need scikit-learn; install dmw's extra 'sklearn'") from None


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    method: Method | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _workers(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _learn_method(self, X: Any) -> Any:
        """Set ``method_``, and return ``X`` in a form that can still be read."""
        method, (items,) = gather(self.method, X=X)
        X = items if isinstance(items, Sketches) else X
        if isinstance(method, Fused) and isinstance(items, Collection):
            X = items.batch().spaces
            if method.attribute_scale is None:
                method = replace(method, attribute_scale=attribute_scale(X))
        self.method_: Sketching = sketching(method)
        # It has no rows, but later input must have the same features and be read alike.
        first = X[:1] if isinstance(method, Fused) or isinstance(X, Sketches) else []
        self._model: Sketches = (first if isinstance(first, Sketches) else sketch(first, method))[
            :0
        ]
        return X

    def _sketch(self, X: Any) -> Sketches:
        method, (_, items) = gather(self.method_, model=self._model, X=X)
        with Run(self._workers()) as run:
            sketches = sketched(items, method, run)
        common_kind({"the training data": self._model, "X": sketches})
        return sketches


class DMWEmbedding(_Transformer):
    """Turn each space into its sketch. At p=1 the l1 distance between two rows is the distance.

    Parameters
    ----------
    method
        ``None`` means the sketches' own method, or else ``Sliced()``. ``Fused`` gives a sparse
        array, and a missing ``attribute_scale`` is learnt from the training spaces.
    n_jobs
        The number of threads. ``None`` uses all available cores, up to ``OMP_NUM_THREADS``.

    Attributes
    ----------
    method_
        The method, with anything that was learnt.

    Examples
    --------
    >>> import networkx as nx
    >>> DMWEmbedding().fit_transform([nx.path_graph(5), nx.star_graph(4)]).shape
    (2, 3328)
    """

    def __init__(self, method: Method | None = None, *, n_jobs: int | None = None) -> None:
        self.method = method
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None) -> Self:
        """Settle the method."""
        self._learn_method(X)
        return self

    def transform(self, X: Any) -> Any:
        """A row for each space."""
        check_is_fitted(self)
        return self._sketch(X).vectors.copy()

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """The same as ``fit(X).transform(X)``, but reads ``X`` once."""
        return self.transform(self._learn_method(X))

    @property
    def _n_features_out(self) -> int:
        return int(self._model.vectors.shape[1])


class DMWKernel(_Transformer):
    """The kernel ``exp(-gamma * d / scale_)`` against the training spaces.

    Follow it with an estimator that takes ``kernel="precomputed"``. To tune ``gamma`` or ``C``
    without sampling again, pass ready :class:`Sketches`.

    Parameters
    ----------
    method
        ``None`` means the sketches' own method, or else ``Sliced()``. The kernel is positive
        definite for a sketching method with p from 1 to 2, and any other is refused. A missing
        ``attribute_scale`` of ``Fused`` is learnt from the training spaces.
    gamma
        How fast the kernel falls off.
    n_jobs
        The number of threads. ``None`` uses all available cores, up to ``OMP_NUM_THREADS``.

    Attributes
    ----------
    method_
        The method, with anything that was learnt.
    sketches_
        The training sketches.
    scale_
        The median distance between them, or that of the positive distances if most are 0.

    Examples
    --------
    >>> import networkx as nx
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import SVC
    >>> graphs = [make(n) for make in (nx.path_graph, nx.star_graph) for n in (8, 10, 12)]
    >>> model = make_pipeline(DMWKernel(), SVC(kernel="precomputed"))
    >>> model.fit(graphs, ["path"] * 3 + ["star"] * 3).predict([nx.star_graph(9)]).tolist()
    ['star']
    """

    def __init__(
        self, method: Method | None = None, gamma: float = 1.0, *, n_jobs: int | None = None
    ) -> None:
        self.method = method
        self.gamma = gamma
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None) -> Self:
        """Sketch the training spaces, and learn the scale from them."""
        self._fit(X)
        return self

    def transform(self, X: Any) -> Floats:
        """A row for each space, and a column for each training space."""
        check_is_fitted(self)
        sketches = self._sketch(X)
        return self._kernel(cdist(sketches, self.sketches_, workers=self._workers()))

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """The same as ``fit(X).transform(X)``, with each distance computed once."""
        return self._kernel(_pairs.square(self._fit(X), len(self.sketches_)))

    def _fit(self, X: Any) -> Floats:
        _checks.positive("gamma", self.gamma)
        X = self._learn_method(X)
        if self.method_.p > 2:
            raise ValueError(
                f"p is {self.method_.p}; the kernel is known to be positive definite only up to 2"
            )
        self.sketches_ = self._sketch(X)
        if not len(self.sketches_):
            raise ValueError("X is empty; the kernel needs at least one training space")
        distances = pdist(self.sketches_, workers=self._workers())
        self.scale_, self._n_features_out = median_scale(distances), len(self.sketches_)
        return distances

    def _kernel(self, distances: Floats) -> Floats:
        distances *= -_checks.positive("gamma", self.gamma) / self.scale_
        return np.exp(distances, out=distances)
