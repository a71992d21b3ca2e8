import numpy as np
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "dmw",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("dmw")


@pytest.fixture
def rng():
    return np.random.default_rng(0)
