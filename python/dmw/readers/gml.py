"""GML, which networkx parses."""

from __future__ import annotations

import re
from typing import Any

from dmw.readers.files import File, parsing_as


def parse_gml(file: File) -> Any:
    import networkx as nx

    # networkx refuses parallel edges unless the file declares them, which few writers do.
    declared = re.sub(
        r"(?m)^\s*multigraph\s+\d", lambda match: "\n" * match[0].count("\n"), file.text()
    )
    declared = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", declared, count=1)
    # It would also read 1e-05, as igraph writes it, as 1 and a key "e".
    declared = re.sub(
        r'"[^"]*"|(?<![\w.])(\d+)([eE][-+]?\d+)',
        lambda match: f"{match[1]}.0{match[2]}" if match[1] else match[0],
        declared,
    )
    with parsing_as("GML"):
        return nx.parse_gml(declared, label="id")
