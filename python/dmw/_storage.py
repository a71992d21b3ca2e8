"""The file format of saved sketches, which ``docs/formats.md`` specifies."""

from __future__ import annotations

import json
import math
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from dmw import _core
from dmw._contents import Contents
from dmw._rows import DTYPES, Rows
from dmw.methods import Fused, Profile, Sketching, Sliced, compiled
from dmw.spaces.features import Kind

MAGIC = b"\x89DMW\r\n\x1a\n"
FORMAT_VERSION = 1

# Raise this with any change to the tuples that are drawn, or to how colours are hashed.
SAMPLER_VERSION = 1

# The magic, the format's version, the checksum of all that follows this prefix, the header's size.
_PREFIX = struct.Struct("<8sIIQ")
_ALIGNMENT = 64
_PIECE = 1 << 24
_DTYPES = DTYPES | {"is_invariant": np.bool_, "directions": np.float64}
_METHODS = {kind.__name__: kind for kind in (Sliced, Profile, Fused)}


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    method, options = contents.method, contents.read_options
    arrays = contents.rows.arrays()
    arrays |= {"is_invariant": contents.is_invariant, "directions": method._directions()}
    header = {
        "written_by": f"dmw {_core.__version__}",
        "sampler_version": SAMPLER_VERSION,
        "method": method,
        "segments": _segments(method),
        "names": contents.names,
        "features": contents.kind and contents.kind._asdict(),
        "read_options": None if options is None else list(options.items()),
        "skipped": list(contents.skipped.items()),
        "shapes": {name: arrays[name].shape for name in _DTYPES},
    }
    text = json.dumps(header, default=_encode).encode()
    with replacing(path) as file:
        file.write(bytes(_PREFIX.size) + text)
        checksum = zlib.crc32(text)
        for name, dtype in _DTYPES.items():
            data = np.ascontiguousarray(arrays[name], _stored(dtype)).reshape(-1).view(np.uint8)
            for piece in [np.zeros(-file.tell() % _ALIGNMENT, np.uint8), *_pieces(data)]:
                file.write(piece.data)
                checksum = zlib.crc32(piece.data, checksum)
        file.seek(0)
        file.write(_PREFIX.pack(MAGIC, FORMAT_VERSION, checksum, len(text)))


def is_saved(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as saved sketches do."""
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read(path: str | os.PathLike[str], mmap: bool) -> Contents:
    if not is_saved(path):
        raise ValueError(f"{path}: it is not a file of dmw sketches")
    data = np.asarray(np.memmap(path, mode="r") if mmap else np.fromfile(path, np.uint8))
    if len(data) < _PREFIX.size:
        raise ValueError(f"{path}: it is truncated")
    _, version, expected, header_size = _PREFIX.unpack_from(data.data)
    _require_known(path, "format", version, FORMAT_VERSION)
    checksum = 0
    for piece in _pieces(data[_PREFIX.size :]):
        checksum = zlib.crc32(piece.data, checksum)
    if checksum != expected:
        raise ValueError(f"{path}: it is truncated or damaged; its checksum does not match")

    with _malformed(path):
        header = json.loads(data[_PREFIX.size :][:header_size].tobytes())
        sampler_version = int(header["sampler_version"])
    _require_known(path, "sampler", sampler_version, SAMPLER_VERSION)
    with _malformed(path):
        arrays, end = {}, _PREFIX.size + header_size
        for name, dtype in _DTYPES.items():
            shape, start = header["shapes"][name], end + -end % _ALIGNMENT
            end = start + math.prod(shape) * np.dtype(dtype).itemsize
            stored = data[start:end].view(_stored(dtype)).reshape(shape)
            arrays[name] = stored.astype(dtype, copy=False)
        contents = Contents(
            Rows(*(arrays[name] for name in DTYPES)),
            _decode(header["method"]),
            _decode(header["names"]),
            arrays["is_invariant"],
            header["features"] and Kind(**header["features"]),
            dict(_decode(header["skipped"])),
            None if header["read_options"] is None else dict(_decode(header["read_options"])),
        )
        _require_consistent(contents, header["segments"], arrays["directions"])
    return contents


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A new file that takes the place of ``path`` once it is whole and on the disk."""
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _stored(dtype: Any) -> np.dtype[Any]:
    return np.dtype(dtype).newbyteorder("<")  # type: ignore[no-any-return]


def _pieces(data: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """Parts short enough that Ctrl-C is seen between them."""
    return [data[start : start + _PIECE] for start in range(0, len(data), _PIECE)]


def _segments(method: Sketching) -> list[dict[str, Any]]:
    sizes = zip(method._parts(), compiled(method).segments(), method._blocks(), strict=False)
    return [{"part": part, "length": length, "blocks": blocks} for part, length, blocks in sizes]


def _encode(value: Any) -> Any:
    """What JSON has no type for. It writes tuples as lists, and no name can be a list."""
    if isinstance(value, Sliced | Profile | Fused):
        parameters = {entry.name: getattr(value, entry.name) for entry in fields(value)}
        return {type(value).__name__: parameters}
    if isinstance(value, PurePath):
        return {"Path": value.as_posix()}
    if isinstance(value, np.integer | np.bool_ | np.float32 | np.float16):
        return value.item()
    raise TypeError(
        f"the name {value!r} cannot be saved; names must be strings, numbers, paths, None or "
        "tuples of those"
    )


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decode, value))
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "Path":
        return Path(content)
    return _METHODS[kind](**{name: _decode(entry) for name, entry in content.items()})


def _require_known(path: object, what: str, version: int, newest: int) -> None:
    if not 1 <= version <= newest:
        raise ValueError(
            f"{path}: it has {what} version {version}, but dmw {_core.__version__} reads up to "
            f"{newest}; upgrade dmw"
        )


@contextmanager
def _malformed(path: object) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise ValueError(f"{path}: it is malformed ({error})") from None


def _require_consistent(contents: Contents, segments: Any, directions: NDArray[Any]) -> None:
    """New sketches must be comparable with these, and the core must be able to trust the arrays."""
    rows, method, count = contents.rows.checked(), contents.method, len(contents.rows)
    own = method._directions()
    if segments != _segments(method) or not (
        own.shape == directions.shape and np.allclose(own, directions, rtol=0, atol=1e-6)
    ):
        raise ValueError("its directions or its blocks are not those of its method")
    if (
        rows.dense.shape != (count, sum(compiled(method).segments()))
        or rows.starts.shape != ((count + 1) * isinstance(method, Fused),)
        or contents.is_invariant.shape != (count,)
        or (contents.names is not None and len(contents.names) != count)
    ):
        raise ValueError("the sizes of its arrays do not agree")
