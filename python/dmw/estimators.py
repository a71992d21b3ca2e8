"""scikit-learn transformers over lists of spaces, graphs or sketches."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

import numpy as np

from dmw import _pairs
from dmw._base import checks
from dmw._base.arrays import Floats
from dmw._base.run import Run
from dmw._items import gather
from dmw._streaming import sketched
from dmw.distances import cdist, pdist
from dmw.methods import Fused, Method, checked
from dmw.sketches import Sketches, common_method, require_comparable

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

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_empty")

    def _workers(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _fit_sketches(self, X: Any) -> Sketches:
        """Settle the method, and sketch the training data with it."""
        own, (items,) = gather(None, X=X)
        method = own if self.method is None else checked(self.method)
        with Run(self._workers()) as run:
            if isinstance(method, Fused) and method.attribute_scale is None:
                if not isinstance(items, Sketches):
                    batch = items.batch()
                    return batch.sketch(
                        replace(method, attribute_scale=batch.attribute_scale()), run
                    )
                method = replace(method, attribute_scale=getattr(own, "attribute_scale", None))
            if isinstance(items, Sketches):
                common_method([method, own])
            return sketched(items, method, run)

    def _keep(self, training: Sketches) -> None:
        # It has no rows, but later input must have the same features and be read alike.
        self.method_, self._empty = training.method, training[np.arange(0)]

    def _sketch(self, X: Any) -> Sketches:
        check_is_fitted(self)
        method, (_, items) = gather(None, training=self._empty, X=X)
        with Run(self._workers()) as run:
            sketches = sketched(items, method, run)
        require_comparable({"the training data": self._empty, "X": sketches})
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
        """Settle the method, and check the spaces by sketching them."""
        self._keep(self._fit_sketches(X))
        return self

    def transform(self, X: Any) -> Any:
        """A row for each space."""
        return self._sketch(X).vectors.copy()

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """The same as ``fit(X).transform(X)``, but sketches ``X`` once."""
        sketches = self._fit_sketches(X)
        return self.fit(sketches).transform(sketches)

    @property
    def _n_features_out(self) -> int:
        return int(self._empty.vectors.shape[1])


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
        sketches = self._sketch(X)
        return self._kernel(cdist(sketches, self.sketches_, workers=self._workers()))

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """The same as ``fit(X).transform(X)``, with each distance computed once."""
        return self._kernel(_pairs.square(self._fit(X), len(self.sketches_)))

    def _fit(self, X: Any) -> Floats:
        checks.positive("gamma", self.gamma)
        sketches = self._fit_sketches(X)
        if (p := sketches.method.p) > 2:
            raise ValueError(f"p is {p}; the kernel is known to be positive definite only up to 2")
        if not len(sketches):
            raise ValueError("X is empty; the kernel needs at least one training space")
        distances = pdist(sketches, workers=self._workers())
        self.sketches_, self.scale_ = sketches, _pairs.median_scale(distances)
        self._n_features_out = len(sketches)
        self._keep(sketches)
        return distances

    def _kernel(self, distances: Floats) -> Floats:
        distances *= -checks.positive("gamma", self.gamma) / self.scale_
        return np.exp(distances, out=distances)
