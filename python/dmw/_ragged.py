"""Lists of unequal lengths that are stored in one flat array."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def positions(starts: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ``sizes[i]`` positions from each ``starts[i]`` on, one run after another."""
    found: NDArray[np.int64] = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    found += np.arange(len(found))
    return found
