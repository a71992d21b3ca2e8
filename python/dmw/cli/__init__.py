"""The ``dmw`` command."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence

from dmw.cli import commands as _commands
from dmw.cli import options as _options
from dmw.cli import output as _output


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    options = _options.parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _output.note(f"warning: {message}")
            getattr(_commands, options.command)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        _output.note("interrupted")
        return 130
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        _output.note(f"error: {_options.as_flags(error)}")
        return 1
    return 0
