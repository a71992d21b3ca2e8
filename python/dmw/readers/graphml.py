"""GraphML, which networkx parses."""

from __future__ import annotations

import io
import re
from typing import Any

from dmw.readers.files import File, parsing_as


def parse_graphml(file: File) -> Any:
    import networkx as nx

    data = file.data()
    if re.search(rb"</graph>\s*<graph[\s>]", data):
        raise ValueError("it holds several graphs; save each in a file of its own")
    with parsing_as("GraphML"):
        return nx.read_graphml(io.BytesIO(data))
