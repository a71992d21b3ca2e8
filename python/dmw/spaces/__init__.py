"""Metric measure spaces, and the conversion of other libraries' data into them."""

from dmw.spaces.metric import Disconnected
from dmw.spaces.space import Metric, Space, SpaceLike, as_space

__all__ = ["Disconnected", "Metric", "Space", "SpaceLike", "as_space"]
