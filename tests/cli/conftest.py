import shlex
from pathlib import Path

import pytest

from dmw.cli import main
from tests.examples import neuron_files


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside the folders ``small`` and ``large``, of five neurons each."""
    monkeypatch.chdir(tmp_path)
    neuron_files(Path("small"), 5)
    neuron_files(Path("large"), 5, step=9)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    return run
