"""Writing a file without ever leaving half of one, and without changing what kind of file it is."""

from __future__ import annotations

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def require_writable(path: PathLike) -> None:
    """Raise the error that :func:`replacing` would, before any work is done."""
    with _naming(path):
        old = _writable_status(path)
        if old is None or stat.S_ISREG(old.st_mode):
            tempfile.TemporaryFile(dir=Path(path).resolve().parent).close()


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A new file whose content becomes that of ``path`` once it is whole.

    An old file keeps its permissions and its owner. A pipe or a device is written to.
    """
    with _naming(path):
        old = _writable_status(path)
        if old is not None and not stat.S_ISREG(old.st_mode):
            with tempfile.TemporaryFile() as file:
                yield file
                _copy_into(file, path)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{os.urandom(6).hex()}.part")
        try:
            with draft.open("x+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if old is not None and not _takes_over(draft, old):
                    _copy_into(file, target)
                    return
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _writable_status(path: PathLike) -> os.stat_result | None:
    """The status of a file that may be written, or ``None`` if there is none yet."""
    try:
        status = Path(path).stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    # The superuser has access to everything, so the file's own bits are looked at as well.
    if not (os.access(path, os.W_OK) and status.st_mode & 0o222):
        raise PermissionError(errno.EACCES, "it is read-only")
    return status


def _takes_over(draft: Path, old: os.stat_result) -> bool:
    """Give a draft the owner and the permissions of the old file, if this user may."""
    own = draft.stat()
    if (own.st_uid, own.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            return False
    draft.chmod(stat.S_IMODE(old.st_mode))
    return True


def _copy_into(file: IO[bytes], path: PathLike) -> None:
    file.seek(0)
    with Path(path).open("wb") as target:
        shutil.copyfileobj(file, target)


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    """Make errors name the user's path, and not a draft."""
    try:
        yield
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
