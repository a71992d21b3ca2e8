"""scikit-learn transformers over lists of spaces, graphs or sketches."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dmw import _checks
from dmw._checks import Floats
from dmw._run import Run
from dmw.distances import cdist, pdist
from dmw.methods import Method, compiled, sketching
from dmw.permutation import median_scale
from dmw.sketches import Sketches, gather, sketched

try:
    from joblib import effective_n_jobs  # type: ignore[import-untyped, import-not-found, unused-ignore]
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError:
    raise ImportError("the estimators need scikit-learn; install dmw's extra 'sklearn'") from None


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _workers(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _sketch(self, X: Any, method: Method | None) -> Sketches:
        method, (items,) = gather(method, X=X)
        with Run(self._workers()) as run:
            return sketched(items, method, run, 1.0)


class DMWEmbedding(_Transformer):
    """Turn each space into its sketch. At p=1 the l1 distance between two rows is the distance.

    Parameters
    ----------
    method
        ``None`` means the sketches' own method, or else ``Sliced()``.
    n_jobs
        The number of threads. ``None`` uses all available cores, up to ``OMP_NUM_THREADS``.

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
        """Settle the method. Nothing is learnt from the data."""
        self.method_ = sketching(gather(self.method, X=X)[0])
        self._n_features_out = sum(compiled(self.method_).segments())
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row for each space."""
        check_is_fitted(self)
        return self._sketch(X, self.method_).vectors.copy()

    def fit_transform(self, X: Any, y: object = None) -> NDArray[np.float32]:
        """The same as ``fit(X).transform(X)``, but reads ``X`` once."""
        sketches = self._sketch(X, self.method)
        return self.fit(sketches).transform(sketches)


class DMWKernel(_Transformer):
    """The kernel ``exp(-gamma * d / scale_)`` against the training spaces.

    Follow it with an estimator that takes ``kernel="precomputed"``. To tune ``gamma`` or ``C``
    without sampling again, pass ready :class:`Sketches`.

    Parameters
    ----------
    method
        ``None`` means the sketches' own method, or else ``Sliced()``. The kernel is positive
        definite for a sketching method with p from 1 to 2, and any other is refused.
    gamma
        How fast the kernel falls off.
    n_jobs
        The number of threads. ``None`` uses all available cores, up to ``OMP_NUM_THREADS``.

    Attributes
    ----------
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
        sketches = self._sketch(X, self.sketches_.method)
        return self._kernel(cdist(sketches, self.sketches_, workers=self._workers()))

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """The same as ``fit(X).transform(X)``, with each distance computed once."""
        from scipy.spatial.distance import squareform

        return self._kernel(squareform(self._fit(X)))

    def _fit(self, X: Any) -> Floats:
        _checks.positive("gamma", self.gamma)
        method, (items,) = gather(self.method, X=X)
        if sketching(method).p > 2:
            raise ValueError(
                f"p is {method.p}; the kernel is known to be positive definite only up to 2"
            )
        if not len(items):
            raise ValueError("X is empty; the kernel needs at least one training space")
        self.sketches_ = self._sketch(items, method)
        distances = pdist(self.sketches_, workers=self._workers())
        self.scale_, self._n_features_out = median_scale(distances), len(items)
        return distances

    def _kernel(self, distances: Floats) -> Floats:
        distances *= -_checks.positive("gamma", self.gamma) / self.scale_
        return np.exp(distances, out=distances)
