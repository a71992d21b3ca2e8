"""Pajek networks. networkx would need a line for every vertex, and read only the first section."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from dmw._base.arrays import Floats, Indices
from dmw.readers.files import File
from dmw.readers.graphs import Graph
from dmw.readers.numbering import require_node_count
from dmw.readers.text import Lists, is_count
from dmw.readers.weights import EdgeList

_OF_EDGES = ("edges", "arcs", "edgeslist", "arcslist", "matrix")
# A heading, the number of a relation before an edge, and the times and styles after one.
_NOT_EDGES = re.compile(r'(?mi)^[ \t]*(\*.*|[0-9]+:)|[ \t](?!nan|inf)[a-z"\[].*')


class _Section(NamedTuple):
    """A heading such as ``*Vertices 9``, its line, and where it starts in the text."""

    name: str
    arguments: list[str]
    line: int
    offset: int


def parse_pajek(file: File) -> Graph:
    """Nodes are the numbers from 1. All relations make one graph, and a missing weight is 1."""
    text = file.text()
    sections = _sections(text)
    if sum(section.name == "network" for section in sections) > 1:
        raise ValueError("it holds several networks; save each in a file of its own")
    heading, *sections = [section for section in sections if section.name != "network"]
    counts = list(map(int, takewhile(is_count, heading.arguments)))
    if heading.name != "vertices" or not counts:
        raise ValueError("a line like '*Vertices NODES' must come first")
    # A project file goes on with partitions and vectors, which hold no edges.
    n_read = len(list(takewhile(lambda section: section.name in _OF_EDGES, sections)))
    if any(section.name in _OF_EDGES for section in sections[n_read:]):
        raise ValueError(f"line {sections[n_read].line}: this section cannot come before edges")
    require_node_count(counts[0], len(text))
    nodes = range(1, counts[0] + 1)

    rows = Lists.parse(_NOT_EDGES.sub("", text[: sections[n_read].offset]), sections[0].line, "%")
    rows = rows.select(rows.sizes > 0)
    bounds = np.searchsorted(rows.lines, [section.line for section in sections])
    edges, weights = [np.zeros((0, 2), np.uint32)], [np.zeros(0)]
    for index, section in enumerate(sections[:n_read]):
        own = rows.select(slice(bounds[index], bounds[index + 1]))
        if section.name == "matrix":
            found = _matrix(own, counts)
        else:
            found = _neighbours(own, nodes) if section.name.endswith("list") else _pairs(own, nodes)
        edges.append(found[0])
        weights.append(found[1])
    graph = EdgeList(nodes, np.concatenate(edges), np.concatenate(weights))
    return Graph(graph)


def _sections(text: str) -> list[_Section]:
    """The headings, and then one with no name at the end of the text."""
    sections, line, offset = [], 1, 0
    for match in re.finditer(r"(?m)^[ \t]*\*(\w+)(.*)", text):
        line, offset = line + text.count("\n", offset, match.start()), match.start()
        sections.append(_Section(match[1].lower(), match[2].split(), line, offset))
    return [*sections, _Section("", [], line + text.count("\n", offset) + 1, len(text))]


def _pairs(rows: Lists, nodes: range) -> tuple[Indices, Floats]:
    rows.require(rows.sizes >= 2, "an edge needs two vertices")
    twos, weights = np.full(len(rows.sizes), 2), np.ones(len(rows.sizes))
    weights[rows.sizes > 2] = rows.numbers[rows.starts[rows.sizes > 2] + 2]
    return rows.positions(rows.runs(0, twos), twos, nodes).reshape(-1, 2), weights


def _neighbours(rows: Lists, nodes: range) -> tuple[Indices, Floats]:
    degrees = rows.sizes - 1
    tails = rows.positions(rows.numbers[rows.starts], np.ones_like(degrees), nodes)
    heads = rows.positions(rows.runs(1, degrees), degrees, nodes)
    return np.column_stack([np.repeat(tails, degrees), heads]), np.ones(len(heads))


def _matrix(rows: Lists, counts: list[int]) -> tuple[Indices, Floats]:
    """A second count is the size of the first of two modes, whose vertices are the rows."""
    first_column = counts[1] if len(counts) > 1 else 0
    height, width = first_column or counts[0], counts[0] - first_column
    values = rows.runs(0, rows.sizes)
    if len(values) != height * width:
        raise ValueError(f"its matrix has {len(values)} entries, and not {height} by {width}")
    edges = np.argwhere(values.reshape(height, width)) + np.array([0, first_column])
    return edges.astype(np.uint32), values[values != 0]
