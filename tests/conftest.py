import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import dmw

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


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return dmw.read(tmp_path / name, **options)

    return write_and_read
