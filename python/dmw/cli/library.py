"""Which saved sketch belongs to which file, so that a library can be updated."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from dmw.sketches.sketches import Sketches
from dmw.spaces import Space

# A stamp's high bytes say where a file is, and its low ones which version of it that is.
_PLACE_BYTES, _VERSION_BYTES = 5, 3


def identity(name: Hashable) -> Hashable:
    """What is the same for every way to spell a file's name. Two links to one file stay two."""
    if not isinstance(name, str | Path):
        return name
    return Path(os.path.realpath(Path(name).parent), Path(name).name)


def distinct(paths: Iterable[Path]) -> list[Path]:
    """Each file once, as it was first spelled."""
    first: dict[Hashable, Path] = {}
    for path in paths:
        first.setdefault(identity(path), path)
    return list(first.values())


def stamp(item: Path | Space) -> int:
    """A number that changes whenever a file does; 0 for anything else, such as a pipe."""
    with suppress(OSError):
        if isinstance(item, Path) and item.is_file():
            status = item.stat()
            version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            return int.from_bytes(
                _digest(str(identity(item)), _PLACE_BYTES) + _digest(version, _VERSION_BYTES)
            )
    return 0


def renamed_like(saved: Sketches, items: Mapping[str, Path | Space]) -> Sketches:
    """The sketches, with those of the given files under the names that the files have now."""
    places = {name: place for name, item in items.items() if (place := _place(stamp(item)))}
    by_place = {(place, Path(name).name): name for name, place in places.items()}
    taken, names = set(map(identity, places)), []
    for name, place in zip(saved._keys, map(_place, saved._rows.stamps.tolist()), strict=True):
        current = by_place.get((place, Path(str(name)).name))
        if place and current is None and identity(name) in taken:
            raise ValueError(
                f"{saved._provenance.title} holds a {name} from another folder; to keep both, run "
                "this from the folder above, or else sketch the files to a new library"
            )
        names.append(name if current is None or identity(current) == identity(name) else current)
    return saved._with(keys=tuple(names))


def without(sketches: Sketches, identities: set[Hashable]) -> Sketches:
    """The sketches, less the rows and the skipped entries of some files."""
    kept = [identity(name) not in identities for name in sketches._keys]
    skipped = {
        name: why for name, why in sketches._skipped.items() if identity(name) not in identities
    }
    return (sketches if all(kept) else sketches[kept])._with(skipped=skipped)


def _place(stamp: int) -> int:
    return stamp >> 8 * _VERSION_BYTES


def _digest(text: str, size: int) -> bytes:
    return blake2b(os.fsencode(text), digest_size=size).digest()
