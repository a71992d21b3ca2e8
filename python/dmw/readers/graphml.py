"""GraphML. networkx would drop nested graphs and some defaults, and refuse unknown types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dmw.readers.files import File, parsing_as
from dmw.readers.markup import Markup, parse_xml, typed

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse_graphml(file: File) -> Markup:
    """A graph inside a node is part of the whole, as the specification has it."""
    root, graph, prefix = parse_xml(file, "GraphML")
    for tag in "hyperedge", "locator":
        if next(graph.iter(prefix + tag), None) is not None:
            raise ValueError(f"it has a <{tag}>, which cannot be read")

    keys: dict[str | None, tuple[str, str | None]] = {}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    for key in root.findall(f"{prefix}key"):
        name, kind = key.get("attr.name") or key.get("id", ""), key.get("attr.type")
        keys[key.get("id")] = name, kind
        default = key.findtext(f"{prefix}default")
        for owner, record in defaults.items():
            if default is not None and key.get("for", "all") in (owner, "all"):
                record[name] = typed(default, kind)

    def attributes(element: Element, owner: str) -> dict[str, Any]:
        record = defaults[owner].copy()
        for data in element.findall(f"{prefix}data") if len(element) else ():
            if len(data):
                record |= _drawn_by_yed(data)
            else:
                name, kind = keys.get(data.get("key")) or (data.get("key", ""), None)
                record[name] = typed(data.text or "", kind)
        return record

    with parsing_as("GraphML"):
        return Markup(
            {node.attrib["id"]: attributes(node, "node") for node in graph.iter(f"{prefix}node")},
            [
                (edge.attrib["source"], edge.attrib["target"], attributes(edge, "edge"))
                for edge in graph.iter(f"{prefix}edge")
            ],
        )


def _drawn_by_yed(data: Element) -> dict[str, Any]:
    """yEd keeps a node's label and place in its drawing."""
    box, label = data.find(".//{*}Geometry"), data.findtext(".//{*}NodeLabel")
    place = {} if box is None else {axis: box.get(axis) for axis in "xy"}
    return place if label is None else {**place, "label": label}
