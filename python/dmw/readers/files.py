"""Opening files, and naming them in errors."""

from __future__ import annotations

import gzip
import inspect
import lzma
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zipfile import BadZipFile

from dmw._base.errors import OptionError, fix, prefixed

T = TypeVar("T")

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


def plain_name(path: Path) -> str:
    """The file's name in lower case, without the suffix of a compression."""
    return (path.stem if path.suffix.lower() in _OPENERS else path.name).lower()


class File(NamedTuple):
    """A file that may be compressed."""

    path: Path
    encoding: str

    def text(self) -> str:
        """The text, with every line ending in a newline character."""
        with self._open("rt", encoding=self.encoding) as file:
            text: str = file.read()
        if "\0" in text:
            raise OptionError(
                f"it is binary, or its text is not {self.encoding}", fix(encoding=...)
            )
        return text

    def data(self) -> bytes:
        with self._open("rb") as file:
            data: bytes = file.read()
        return data

    def _open(self, mode: str, **options: str) -> Any:
        return _OPENERS.get(self.path.suffix.lower(), open)(self.path, mode, **options)


@contextmanager
def parsing_as(name: str) -> Iterator[None]:
    """Around another library's parser, which may raise nearly anything on a bad file."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"it is truncated, or not valid {name} ({cause})") from None


@contextmanager
def blaming(file: object) -> Iterator[None]:
    """Turn a fault in the file's content into an error that starts with its name."""
    try:
        yield
    except UnicodeError as error:
        raise OptionError(
            f"{file}: its text cannot be decoded ({error})", fix(encoding=...)
        ) from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, BadZipFile) as error:
        raise ValueError(f"{file}: it is truncated or damaged ({error})") from None
    except (ValueError, TypeError, MemoryError) as error:
        raise prefixed(file, error) from None


_signature = cache(inspect.getfullargspec)


def call(reader: Callable[..., T], source: object, options: Mapping[str, Any]) -> T:
    """A reader's result. An option that it does not have is refused, with those that it has."""
    signature = _signature(reader)
    unknown = [option for option in options if option not in signature.kwonlyargs]
    if unknown and not signature.varkw:
        raise TypeError(
            f"it takes no option {unknown[0]!r}, only {', '.join(signature.kwonlyargs)}"
        )
    return reader(source, **options)
