"""Methods: the only place where parameters live."""

from __future__ import annotations

from typing import TypeAlias

from dmw import _core
from dmw.methods import _fields
from dmw.methods._fields import Normalize
from dmw.methods._fused import Fused
from dmw.methods._profile import Profile
from dmw.methods._tuples import Full, Sliced

__all__ = ["Full", "Fused", "Method", "Normalize", "Profile", "Sketching", "Sliced"]

Sketching: TypeAlias = Sliced | Profile | Fused
Method: TypeAlias = Sketching | Full


def checked(method: Method | None) -> Method:
    """The method itself, or the default for ``None``."""
    if not isinstance(method, Method | None):
        raise TypeError(
            f"method is {method!r}; it must be an instance such as Sliced() or Profile()"
        )
    return Sliced() if method is None else method


def sketching(method: Method | None) -> Sketching:
    """Like :func:`checked`, where a sketch is needed."""
    method = checked(method)
    if isinstance(method, Full):
        raise ValueError(
            "Full has no sketch and no kernel: it solves a transport problem for each pair, and "
            "the result is not known to be positive definite; use Sliced, Profile or Fused"
        )
    return method


def has_sketch(method: Method) -> bool:
    """Whether each space has a vector of fixed length. If not, pairs are compared one by one."""
    if isinstance(method, Sliced):
        return (method.n_quantiles, method.n_samples) != (None, "all")
    return not isinstance(method, Full)


def compiled(method: Method, boost: int = 1) -> _core.Method | _core.Fused:
    """A sketching method in the core's terms, drawing ``boost`` times its tuples."""
    core: _core.Method | _core.Fused = _fields.core(sketching(method), boost)
    return core
