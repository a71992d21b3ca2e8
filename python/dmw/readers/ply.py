"""PLY meshes and clouds, as text or binary.

trimesh takes every binary face to be as long as the first, rounds text to single precision, and
passes over triangle strips.
"""

from __future__ import annotations

import io
import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dmw._base import arrays, checks
from dmw._base.arrays import Integers
from dmw.readers.files import File
from dmw.readers.meshes import Mesh
from dmw.readers.text import Lists, is_count, is_whole
from dmw.spaces.shapes import Polygons

# Each type's code, which is the same in NumPy and in the struct module.
_TYPES = {
    name: code
    for code, names in {
        "b": "char int8",
        "B": "uchar uint8",
        "h": "short int16",
        "H": "ushort uint16",
        "i": "int int32",
        "I": "uint uint32",
        "q": "int64",
        "Q": "uint64",
        "e": "float16",
        "f": "float float32",
        "d": "double float64",
    }.items()
    for name in names.split()
}
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_USED = ("vertex", "face", "tristrips", "edge")


class _Property(NamedTuple):
    """The types are codes with a byte order. Only a list has a type for its size."""

    name: str
    type: str
    size_type: str | None


class _Element(NamedTuple):
    name: str
    n_rows: int
    properties: list[_Property]


class _Values(NamedTuple):
    """One property of every row, and how many values each row has of it."""

    values: NDArray[Any]
    sizes: Integers


_Table: TypeAlias = dict[str, _Values]


def parse_ply(file: File) -> Mesh:
    """Beside faces, each ``edge`` is a polygon with two corners and no area."""
    data = file.data()
    end = re.search(rb"(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\r|\n|\Z)", data)
    if end is None or b"ply" not in data[:8].lower():
        raise ValueError("it is truncated, or not PLY: it has no header from ply to end_header")
    header = data[: end.end()].decode("latin-1")
    elements, is_binary = _parse_header(header)
    if is_binary:
        tables = _binary_tables(data, end.end(), elements)
    else:
        text = io.TextIOWrapper(io.BytesIO(data), "latin-1").read()
        tables = _text_tables(text, len(data[: end.end()].splitlines()) + 1, elements)
    # Whatever follows the last element that is used is never read, and so can do no harm.
    used = [index for index, element in enumerate(elements) if element.name in _USED]
    read = zip(elements[: max(used, default=-1) + 1], tables, strict=False)
    mesh = _mesh({element.name: table for element, table in read if element.n_rows})
    joints = [e.name for e in elements if e.n_rows and e.name in ("edge", "range_grid")]
    return mesh._replace(doubt=f"it has no faces, but {joints[0]!r} joins it") if joints else mesh


def _parse_header(header: str) -> tuple[list[_Element], bool]:
    elements: list[_Element] = []
    order = None
    for line in re.split(r"[\r\n]+", header):
        match line.split():
            case ["format", name, _] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, count] if is_count(count):
                elements.append(_Element(name, int(count), []))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append(_Property(name, f"{order}{_TYPES[kind]}", None))
            case ["property", "list", size, kind, name] if elements and {size, kind} <= {*_TYPES}:
                types = f"{order}{_TYPES[kind]}", f"{order}{_TYPES[size]}"
                elements[-1].properties.append(_Property(name, *types))
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"its header has the line {line[:60]!r}, which is not valid PLY")
        if order is None and elements:
            raise ValueError("its header does not start with a format")
    # An element without properties takes no room, however many it claims to be.
    return [element for element in elements if element.properties], bool(order)


def _truncated(element: _Element) -> ValueError:
    return ValueError(f"it is truncated: its header announces {element.n_rows} of {element.name!r}")


def _text_tables(text: str, first_line: int, elements: list[_Element]) -> Iterator[_Table]:
    """A line for each row."""
    rest = Lists.parse(text, first_line, "#")
    rest = rest.select(rest.sizes > 0)
    for element in elements:
        rows, rest = rest.select(slice(element.n_rows)), rest.select(slice(element.n_rows, None))
        if len(rows.sizes) < element.n_rows:
            raise _truncated(element)
        if element is elements[-1] and len(rest.sizes):
            raise ValueError(f"line {rest.lines[0]}: it has more rows than its header announces")
        rule = f"it is truncated, or its numbers do not make one {element.name!r}"
        table, starts, ends = {}, rows.starts, rows.starts + rows.sizes
        for name, _, size_type in element.properties:
            rows.require(starts < ends, rule)
            sizes = np.ones(element.n_rows, np.int64)
            if size_type:
                claims, starts = rows.numbers[starts], starts + 1
                rows.require((claims >= 0) & (claims <= ends - starts) & is_whole(claims), rule)
                sizes = claims.astype(np.int64)
            positions = arrays.ragged_positions(starts, sizes) if size_type else starts
            table[name], starts = _Values(rows.numbers[positions], sizes), starts + sizes
        yield table


def _binary_tables(data: bytes, offset: int, elements: list[_Element]) -> Iterator[_Table]:
    for element in elements:
        sizes, end = _walk(data, offset, element, min(element.n_rows, 1))
        table = _even_table(data, offset, element, sizes.ravel().tolist(), end - offset)
        if table is None:
            sizes, end = _walk(data, offset, element, element.n_rows)
            table, offset = _ragged_table(data, offset, element, sizes), end
        else:
            offset += element.n_rows * (end - offset)
        yield table


def _walk(data: bytes, offset: int, element: _Element, count: int) -> tuple[Integers, int]:
    """How many values each property has in each of ``count`` rows, and where those rows end."""
    steps = [
        (struct.calcsize(kind), struct.Struct(size_type) if size_type else None)
        for _, kind, size_type in element.properties
    ]
    sizes = []
    for _ in range(count):
        for width, counter in steps:
            size = 1
            if counter:
                if offset + counter.size > len(data):
                    raise _truncated(element)
                (size,), offset = counter.unpack_from(data, offset), offset + counter.size
            if not 0 <= size * width <= len(data) - offset:
                raise _truncated(element)
            sizes.append(size)
            offset += int(size) * width
    return np.array(sizes, np.int64).reshape(count, len(steps)), offset


def _even_table(
    data: bytes, offset: int, element: _Element, sizes: list[int], width: int
) -> _Table | None:
    """The table, if every row has the ``sizes`` and so the ``width`` of the first."""
    if offset + element.n_rows * width > len(data):
        if any(entry.size_type for entry in element.properties):
            return None
        raise _truncated(element)
    table = {}
    for (name, kind, size_type), size in zip(element.properties, sizes, strict=False):
        if size_type:
            if (np.ndarray(element.n_rows, size_type, data, offset, (width,)) != size).any():
                return None
            offset += struct.calcsize(size_type)
        step = struct.calcsize(kind)
        values: NDArray[Any] = np.ndarray((element.n_rows, size), kind, data, offset, (width, step))
        if size > 1:  # Copying each row as one item is several times faster than value by value.
            values = values.view(f"V{size * step}").copy().view(kind)
        table[name] = _Values(values, np.broadcast_to(size, element.n_rows))
        offset += size * step
    return table


def _ragged_table(data: bytes, offset: int, element: _Element, sizes: Integers) -> _Table:
    lengths = sizes * np.array([struct.calcsize(entry.type) for entry in element.properties])
    counters = [struct.calcsize(entry.size_type or "") for entry in element.properties]
    starts: Integers = offset + np.cumsum(lengths + counters).reshape(sizes.shape) - lengths
    table = {}
    for index, (name, kind, _) in enumerate(element.properties):
        positions = arrays.ragged_positions(starts[:, index], lengths[:, index])
        table[name] = _Values(np.frombuffer(data, np.uint8)[positions].view(kind), sizes[:, index])
    return table


def _mesh(tables: dict[str, _Table]) -> Mesh:
    def values(element: str, *names: str) -> _Values:
        for name in names:
            if name in tables.get(element, ()):
                return tables[element][name]
        raise ValueError(f"it has no {element} with the property {names[0]!r}")

    axes = "xyz" if "z" in tables.get("vertex", ()) else "xy"
    columns = [values("vertex", axis).values.reshape(-1) for axis in axes]
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN would warn.
        vertices = np.stack(columns, axis=1, dtype=np.float64)
    parts = []
    if "face" in tables:
        parts.append(values("face", "vertex_indices", "vertex_index"))
        if parts[0].sizes.min() < 3:
            raise ValueError(f"face {parts[0].sizes.argmin()} has fewer than three corners")
    if "tristrips" in tables:
        parts.append(_triangles(values("tristrips", "vertex_indices", "vertex_index")))
    if parts and {"vertex1", "vertex2"} <= {*tables.get("edge", ())}:
        ends = np.column_stack([values("edge", end).values for end in ("vertex1", "vertex2")])
        parts.append(_Values(ends, np.full(len(ends), 2)))
    corners, sizes = parts[0] if parts else (np.zeros(0), np.zeros(0, np.int64))
    for more in parts[1:]:
        corners, sizes = np.append(corners, more.values), np.append(sizes, more.sizes)
    positions = checks.indices("corners", corners.ravel(), len(vertices), "vertices")
    return Mesh(vertices, Polygons(positions, sizes))


def _triangles(strips: _Values) -> _Values:
    """Any three indices in a row make a triangle, and -1 ends a strip."""
    indices = np.insert(strips.values.ravel().astype(np.float64), np.cumsum(strips.sizes), -1)
    triples = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    # A repeated index joins two strips, and the triangles that it makes are not in the surface.
    is_triangle = (triples != -1).all(axis=1) & (triples != np.roll(triples, 1, axis=1)).all(axis=1)
    if not is_triangle.any():
        raise ValueError("its strips hold no triangle")
    return _Values(triples[is_triangle], np.full(is_triangle.sum(), 3))
