"""The ``dmw`` command."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence

from dmw.cli import commands, flags, output


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    options = flags.parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: output.note(f"warning: {message}")
            getattr(commands, options.command)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        output.note("interrupted")
        return 130
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        output.note(f"error: {flags.as_flags(error)}")
        return 1
    return 0
