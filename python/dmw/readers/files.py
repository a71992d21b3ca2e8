"""Opening files, and naming them in errors."""

from __future__ import annotations

import bz2
import gzip
import inspect
import io
import lzma
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any, AnyStr, NamedTuple, TypeVar
from zipfile import BadZipFile, ZipFile

from dmw import _core
from dmw._base.errors import OptionError, fix, prefixed

T = TypeVar("T")

# What the decompressors raise on a bad stream.
DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, BadZipFile)

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}

# How much is read between two looks at the free memory. The allocator reuses blocks of this size.
_CHUNK = 1 << 20


def plain_name(path: Path) -> str:
    """The file's name in lower case, without the suffix of a compression."""
    return (path.stem if path.suffix.lower() in _OPENERS else path.name).lower()


class File(NamedTuple):
    """A file that may be compressed."""

    path: Path
    encoding: str

    def text(self) -> str:
        """The text, with every line ending in a newline character.

        A byte that cannot be decoded does no harm in a comment. It becomes U+FFFD, which
        :func:`require_decoded` refuses in a name.
        """
        with self._open_text() as stream:
            return "".join(map(self._require_text, self._chunks(stream)))

    def blocks(self) -> Generator[str, None, None]:
        """The same text in blocks of whole lines, which is quicker than holding all of it."""
        with self._open_text() as stream:
            for chunk in self._chunks(stream, _CHUNK):
                yield self._require_text(chunk + stream.readline(_CHUNK))

    def start(self, size: int) -> str:
        """The first ``size`` characters."""
        with self._open_text() as stream:
            return stream.read(size)

    def data(self) -> bytes:
        with self._open() as stream:
            return b"".join(self._chunks(stream))

    def _open(self) -> IO[bytes]:
        stream: IO[bytes] = _OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb")
        return stream

    def _open_text(self) -> IO[str]:
        return io.TextIOWrapper(self._open(), self.encoding, errors="replace")

    def _chunks(self, stream: IO[AnyStr], size: int = -1) -> Iterator[AnyStr]:
        """The content, all at once by default. A compressed file can be larger than it looks."""
        is_compressed = self.path.suffix.lower() in _OPENERS
        total = 0
        while chunk := stream.read(_CHUNK if is_compressed else size):
            total += len(chunk)
            if is_compressed:
                _require_room(total)
            yield chunk

    def _require_text(self, text: str) -> str:
        if "\0" not in text:
            return text
        cause = f"it is binary, or its text is not {self.encoding}"
        raise OptionError(cause, fix("if Windows saved it as Unicode text", encoding="utf-16"))


def require_decoded(names: Sequence[str]) -> None:
    """Refuse names that lost a letter in decoding, since two of them could have become one."""
    if "\ufffd" in "".join(names):
        damaged = next(name for name in names if "\ufffd" in name)
        raise OptionError(
            f"the name {damaged!r} cannot be decoded",
            fix("if it is from Windows in a Western language", encoding="cp1252"),
            "name its encoding",
        )


def require_room_to_unzip(archive: ZipFile, names: Iterable[str]) -> None:
    """``zipfile`` reads no more than a member's entry announces, so the entries can be trusted."""
    _require_room(sum(archive.getinfo(name).file_size for name in names))


def _require_room(size: int) -> None:
    # A byte of text takes about four once it is joined and parsed, which is the unit of this call.
    try:
        _core.require_room(size, 1)
    except MemoryError:
        raise MemoryError(
            f"it expands to at least {size / 1e9:.2g} GB, too much to read in the free memory"
        ) from None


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
        cause = f"{file}: its text cannot be decoded ({error})"
        raise OptionError(cause, fix(encoding=...)) from None
    except (*DAMAGE, OSError) as error:
        # The system's own errors have a number. The one that bz2 raises on a bad stream has none.
        if isinstance(error, OSError) and error.errno is not None:
            raise
        raise ValueError(f"{file}: it is truncated or damaged ({error})") from None
    except (ValueError, TypeError, MemoryError) as error:
        raise prefixed(file, error) from None


_signature = cache(inspect.getfullargspec)


def call(reader: Callable[..., T], source: object, options: Mapping[str, Any]) -> T:
    """A reader's result. An option that it does not have is refused, with those that it has."""
    signature = _signature(reader)
    unknown = [option for option in options if option not in signature.kwonlyargs]
    if unknown and not signature.varkw:
        known = ", ".join(signature.kwonlyargs)
        raise TypeError(f"it takes no option {unknown[0]!r}, only {known}")
    return reader(source, **options)
