"""The fields that methods share."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Literal, TypeAlias

from dmw._base import checks

Normalize: TypeAlias = Literal["diameter", "mean"] | None

MAX_SAMPLES = 10**8


def settle(method: Any, **fields: Any) -> None:
    """Check the fields of a method that samples, and store those and ``fields``."""
    checks.choice("normalize", method.normalize, None, "diameter", "mean")
    fields["p"] = checks.exponent(method.p)
    fields["seed"] = checks.whole("seed", method.seed, 0, 2**64 - 1)
    if not (isinstance(method.n_samples, str) and method.n_samples == "all"):
        fields["n_samples"] = checks.whole(
            "n_samples", method.n_samples, 1, MAX_SAMPLES, ", or 'all'"
        )
    store(method, **fields)


def store(method: object, **fields: Any) -> None:
    """Replace fields of a frozen dataclass by their plain, checked values."""
    for name, value in fields.items():
        object.__setattr__(method, name, value)


@lru_cache(maxsize=32)
def core(method: Any, boost: int) -> Any:
    """The method in the core's terms. Equal methods share it, and so draw their directions once."""
    return method._compile(boost)


def count(n_samples: int | Literal["all"], boost: int) -> int | None:
    """``boost`` times ``n_samples``, as the core takes it."""
    return None if n_samples == "all" else min(boost * n_samples, MAX_SAMPLES)
