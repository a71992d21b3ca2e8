"""Benchmarks against peers. Run ``python -m benches --help``."""
