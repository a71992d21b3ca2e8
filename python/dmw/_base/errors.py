"""Errors that suggest options. The options are data, so each interface spells them its own way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Fix(NamedTuple):
    """Options to pass together, and when they are the right ones."""

    options: Mapping[str, object]
    when: str


class Computed(NamedTuple):
    """The value of an option that some Python code computes. The command line calls it auto."""

    code: str

    def __repr__(self) -> str:
        return self.code


def fix(when: str = "", /, **options: object) -> Fix:
    """A suggestion. The value ``...`` stands for one that only the user knows."""
    return Fix(options, when)


def as_keyword(name: str, value: object) -> str:
    """An option as it is written in Python."""
    return f"{name}=" if value is ... else f"{name}={value!r}"


class OptionError(ValueError):
    """A refusal that options can settle. Each fix is an alternative: options, or plain words.

    >>> print(OptionError("the weights vary", fix("to count hops", weight=None), "delete them"))
    the weights vary; pass weight=None to count hops, or delete them
    """

    def __init__(self, cause: str, *fixes: Fix | str) -> None:
        super().__init__(cause, *fixes)
        self.cause, self.fixes = cause, fixes

    def __str__(self) -> str:
        return self.message(as_keyword)

    def message(self, spell: Callable[[str, object], str]) -> str:
        """The cause and the fixes, with each option written by ``spell``."""
        phrases, verb = [], "pass "
        for entry in self.fixes:
            if isinstance(entry, str):
                phrases.append(entry)
                verb = "pass "
            else:
                options = " with ".join(spell(*option) for option in entry.options.items())
                phrases.append(f"{verb}{options} {entry.when}".rstrip())
                verb = ""
        return f"{self.cause}; {', or '.join(phrases)}"


def prefixed(title: object, error: ValueError | TypeError | MemoryError) -> Exception:
    """The same error, with the title of the file or the space that caused it in front."""
    if isinstance(error, OptionError):
        return OptionError(f"{title}: {error.cause}", *error.fixes)
    kind = next(kind for kind in (ValueError, TypeError, MemoryError) if isinstance(error, kind))
    return kind(f"{title}: {error}")
