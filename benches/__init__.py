"""Benchmarks against peers. Run ``python -m benches --help``."""

import os

# These would hold NumPy's BLAS below its full strength. It reads them once, on import.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
