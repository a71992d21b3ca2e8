"""Opening files, and naming them in errors."""

from __future__ import annotations

import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


def plain_name(path: Path) -> str:
    """The file's name in lower case, without the suffix of a compression."""
    return (path.stem if path.suffix.lower() in _OPENERS else path.name).lower()


def read_text(path: Path, encoding: str) -> str:
    """The decompressed text, with every line ending in a newline character."""
    with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=encoding) as file:
        text: str = file.read()
    if "\0" in text:
        raise ValueError(f"it is binary, or its text is not {encoding}; pass encoding=")
    return text


@contextmanager
def blaming(file: object) -> Iterator[None]:
    """Turn a fault in the file's content into a ``ValueError`` that starts with its name."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(f"{file}: its text cannot be decoded ({error}); pass encoding=") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, BadZipFile) as error:
        raise ValueError(f"{file}: it is truncated or damaged ({error})") from None
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
