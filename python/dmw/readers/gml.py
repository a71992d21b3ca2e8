"""GML: keys and values, of which some are lists of the same.

networkx would refuse bare words such as Inf and parallel edges, and take igraph's 1e-05 for 1.
"""

from __future__ import annotations

import html
import re
from typing import Any, TypeAlias

from dmw import _core
from dmw.readers.files import File, parsing_as
from dmw.readers.markup import Markup

_Entries: TypeAlias = list[tuple[str, Any]]

# A comment, the end of a list, a key with its value, or else something that does not belong.
_TOKEN = re.compile(r'#.*|(\])|([A-Za-z_]\w*+)\s*+("[^"]*+"|\[|[^\s\[\]"]++)|(\S)')
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
# GML spells other characters as HTML does, but always with the semicolon.
_ENTITY = re.compile(r"&#?\w+;")


def parse_gml(file: File) -> Markup:
    graphs = _lists(_parse_entries(file.text()), "graph")
    if len(graphs) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, and not one")
    nodes, edges = (list(map(_record, _lists(graphs[0], key))) for key in ("node", "edge"))
    with parsing_as("GML"):
        markup = Markup(
            {node.pop("id"): node for node in nodes},
            [(edge.pop("source"), edge.pop("target"), edge) for edge in edges],
        )
        unknown = {end for edge in markup.edges for end in edge[:2]} - markup.nodes.keys()
    if len(markup.nodes) < len(nodes):
        raise ValueError("two of its nodes have the same id")
    if unknown:
        raise ValueError(f"an edge ends at {unknown.pop()!r}, which is the id of no node")
    return markup


def _parse_entries(text: str) -> _Entries:
    open_lists: list[_Entries] = [[]]
    for token in _TOKEN.finditer(text):
        closing, key, value, stray = token.groups()
        if value == "[":
            open_lists.append([])
            open_lists[-2].append((key, open_lists[-1]))
        elif key:
            open_lists[-1].append((key, _value(value)))
        elif closing and len(open_lists) > 1:
            open_lists.pop()
        elif closing or stray:
            line = text.count("\n", 0, token.start()) + 1
            raise ValueError(f"line {line} is not valid GML: a key and its value must come here")
    if len(open_lists) > 1:
        raise ValueError("it is truncated, or not valid GML: a list is not closed")
    return open_lists[0]


def _value(text: str) -> object:
    if text.startswith('"'):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text[1:-1])
    if _INTEGER.fullmatch(text):
        return int(text)
    number = _core.number(text) if not text.isalpha() else None
    return text if number is None else number


def _lists(entries: _Entries, key: str) -> list[_Entries]:
    return [value for name, value in entries if name == key and isinstance(value, list)]


def _record(entries: _Entries) -> dict[str, Any]:
    """The attributes, but for nested lists. A key that is repeated gives a vector."""
    values: dict[str, list[Any]] = {}
    for key, value in entries:
        if not isinstance(value, list):
            values.setdefault(key, []).append(value)
    return {key: found[0] if len(found) == 1 else found for key, found in values.items()}
