"""Trying out the options that an error suggests, so that none leads nowhere."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from dmw._base.errors import Fix, OptionError

# The options that say how a text is divided into rows and fields.
TEXT_OPTIONS = ("separator", "decimal", "comments", "header")

# How many more questions a suggested option may lead to.
_MOST_QUESTIONS = 3


def vetted(error: OptionError, attempt: Callable[[Mapping[str, Any]], object]) -> ValueError:
    """The error, without the guesses under which ``attempt`` cannot read the table either.

    A kind is listed with each answer to the questions that it raises. Other options, such as what
    the weights mean, are known to work and are not tried.
    """
    fixes: list[Fix | str] = []
    failures: list[str] = []

    def working(way: Fix, questions: int) -> list[Fix]:
        try:
            attempt(way.options)
        except OptionError as question:
            failures.append(question.cause)
            answers = [
                Fix({**way.options, **answer.options}, answer.when or way.when)
                for answer in question.fixes
                if questions and isinstance(answer, Fix) and _goes_on_from(way, answer)
            ]
            return [found for answer in answers for found in working(answer, questions - 1)]
        except ValueError as failure:
            failures.append(str(failure))
            return []
        except TypeError:  # The caller's other options do not go with this one.
            return []
        return [way]

    for entry in error.fixes:
        if isinstance(entry, str) or entry.options.keys().isdisjoint({"kind", *TEXT_OPTIONS}):
            fixes.append(entry)
        elif found := working(entry, _MOST_QUESTIONS):
            fixes += found if "kind" in entry.options else [entry]
    if fixes:
        return OptionError(error.cause, *fixes)
    reason = f" ({failures[0]})" if failures else ""
    return ValueError(f"{error.cause}, and no option makes it readable{reason}")


def _goes_on_from(way: Fix, answer: Fix) -> bool:
    """Whether an answer can be tried, and keeps the kind that raised the question."""
    return ... not in answer.options.values() and not (
        "kind" in way.options and "kind" in answer.options
    )
