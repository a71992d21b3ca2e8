"""GML, which networkx parses once the habits of other writers are respelled."""

from __future__ import annotations

import re

from dmw.readers.files import File, parsing_as
from dmw.readers.markup import Markup

# A comment, or a key with its value, which is a string, a word or the start of a list.
_ENTRY = re.compile(r'#.*|(?<![^\s\[\]"])([A-Za-z_]\w*)(\s*)("[^"]*"|\[|(?<=\s)[^\s\[\]"]+)')
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+|[0-9]*\.[0-9]+([eE][-+]?[0-9]+)?)")


def parse_gml(file: File) -> Markup:
    import networkx as nx

    text = _ENTRY.sub(_respelled, file.text())
    with parsing_as("GML"):
        graph = nx.parse_gml(text.split("\n"), label="id")
    return Markup(dict(graph.nodes(data=True)), list(graph.edges(data=True)))


def _respelled(entry: re.Match[str]) -> str:
    key, gap, value = entry.groups()
    if key is None:
        return ""
    if key in ("multigraph", "key") or key.startswith("_"):
        return f"unused{gap}{_quoted(value)}"
    # networkx refuses parallel edges unless the file declares them, which few writers do.
    if key == "graph" and value == "[":
        return f"{entry[0]} multigraph 1 "
    return key + gap + _quoted(value)


def _quoted(value: str) -> str:
    """networkx would refuse a bare word such as Inf, and take igraph's 1e-05 for 1."""
    if value == "[" or _PLAIN_NUMBER.fullmatch(value):
        return value
    return '"' + " ".join(value.strip('"').split("\n")) + '"' + "\n" * value.count("\n")
