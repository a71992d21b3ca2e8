import pytest

import dmw
from tests.readers.checks import follow_advice


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def refused(write):
    """Checks that a file is refused, by name and with a cause, and that all the advice works.

    It returns the space that each piece of advice gives, by the options as Python spells them.
    """

    def refused(name, content, message, **options):
        path = write(name, content)
        with pytest.raises(ValueError, match=f"{name}: .*({message})") as caught:
            dmw.read(path, **options)
        return follow_advice(path, options, caught.value)

    return refused
