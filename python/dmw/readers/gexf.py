"""GEXF, as Gephi writes it. networkx would refuse edges of mixed direction, and unknown types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dmw.readers.files import File, parsing_as
from dmw.readers.markup import Markup, parse_xml, typed

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse_gexf(file: File) -> Markup:
    """A graph that changes over time is read with every node and edge that it ever has."""
    _, graph, prefix = parse_xml(file, "GEXF")
    declared: dict[tuple[str, str | None], tuple[str, str | None]] = {}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    for owner, record in defaults.items():
        for entry in graph.findall(f"{prefix}attributes[@class='{owner}']/{prefix}attribute"):
            name, kind = entry.get("title") or entry.get("id", ""), entry.get("type")
            declared[owner, entry.get("id")] = name, kind
            if (default := entry.findtext(f"{prefix}default")) is not None:
                record[name] = typed(default, kind)

    def attributes(element: Element, owner: str) -> dict[str, Any]:
        own: dict[str, Any] = {k: v for k, v in element.items() if k in ("label", "weight")}
        for entry in element.findall(f"{prefix}attvalues/{prefix}attvalue"):
            key = entry.get("for") or entry.get("id", "")
            name, kind = declared.get((owner, key)) or (key, None)
            value = typed(entry.get("value", ""), kind)
            # A value that changes over time is no one number, and is refused if it is used.
            is_timed = not entry.attrib.keys().isdisjoint({"start", "end", "timestamp"})
            own[name] = None if is_timed and own.get(name, value) != value else value
        return defaults[owner] | own

    with parsing_as("GEXF"):
        markup = Markup(
            {node.attrib["id"]: attributes(node, "node") for node in graph.iter(f"{prefix}node")},
            [
                (edge.attrib["source"], edge.attrib["target"], attributes(edge, "edge"))
                for edge in graph.iter(f"{prefix}edge")
            ],
        )
    # Gephi leaves out a weight of 1, which is the default.
    if any("weight" in record for *_, record in markup.edges):
        for *_, record in markup.edges:
            record.setdefault("weight", 1.0)
    return markup
