"""What the tests of every reader ask: is the space right, and does an error's advice work?"""

import shlex
import warnings

import numpy as np
from numpy.testing import assert_array_equal

import dmw
from dmw._base.errors import Fix, OptionError, as_keyword
from dmw.cli import main
from dmw.cli.flags import as_flag


def between(space, first, second):
    """The distance between two nodes, by their names."""
    nodes = list(space.nodes)
    return float(space.distances(nodes.index(first), nodes.index(second)))


def first_row(space):
    return space.distances(0, np.arange(len(space))).tolist()


def follow_advice(path, options, error, taken=None):
    """The space under each suggested option, which the command line must give too.

    An option may raise the next question, but every answer must end in a space.
    """
    spaces = {}
    for entry in error.fixes if isinstance(error, OptionError) else ():
        if not isinstance(entry, Fix) or ... in entry.options.values():
            continue
        chosen = {**(taken or {}), **entry.options}
        assert chosen != taken, f"the advice goes round in a circle: {error}"
        outcome = attempt(path, options | chosen)
        if isinstance(outcome, dmw.Space):
            assert_the_command_agrees(path, options | chosen, outcome)
            spaces[", ".join(as_keyword(*option) for option in chosen.items())] = outcome
        else:
            further = follow_advice(path, options, outcome, chosen)
            assert further, f"{error}\nBut that advice ends in: {outcome}"
            spaces |= further
    return spaces


def attempt(path, options):
    """The space or the refusal. A reader's own reports are no fault here."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(left out|read as two nodes)")
        try:
            return dmw.read(path, **options)
        except ValueError as error:
            return error


def assert_the_command_agrees(path, options, space):
    flags = shlex.split(" ".join(as_flag(*option) for option in options.items()))
    saved = path.with_name("advised.dmw")
    saved.unlink(missing_ok=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*left out")
        assert main(["sketch", str(path), "-o", str(saved), "--method", "profile", *flags]) == 0
    assert_array_equal(dmw.load(saved).vectors, dmw.sketch([space], dmw.Profile()).vectors)
