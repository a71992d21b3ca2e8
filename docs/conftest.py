"""The examples on each page run in an empty folder."""

import matplotlib
import pytest

# Its examples are the docstrings', which run where they stand.
collect_ignore = ["api.md"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
