"""What sketches record about their spaces, so that those of different sorts are kept apart."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dmw.spaces.features import FeatureKind, require_alike

# The read options that change what a file's distances mean, whatever its format.
_MEANINGS = ("metric", "measure", "transform")


@dataclass(frozen=True)
class Provenance:
    features: FeatureKind | None = None  # If the method reads them.
    read_options: Mapping[str, Any] | None = None  # If the spaces came from files.
    title: str = field(default="", compare=False)  # How errors refer to these sketches.

    def titled(self, title: str) -> Provenance:
        return replace(self, title=title)

    def merged(self, other: Provenance) -> Provenance:
        """The provenance of both sets of sketches together, if they may be compared."""
        if self.features and other.features:
            require_alike([self.features, other.features], [self.title, other.title])
        first, second = self.read_options, other.read_options
        if first is not None and second is not None:
            for name in _MEANINGS:
                if first.get(name, "auto") != second.get(name, "auto"):
                    these, those = (
                        f"{name}={x[name]!r}" if name in x else "the default"
                        for x in (second, first)
                    )
                    files = f"the files of {other.title} were read with {these}"
                    warnings.warn(f"{files}, but others with {those}", stacklevel=4)
        return Provenance(
            self.features or other.features,
            second if first is None else first,
            self.title or other.title,
        )
