"""The explorer's numbers for one encoder and pooling."""

from collections import defaultdict
from pathlib import Path

from narrative_layers.files import write_json
from narrative_layers.formats.keys import ViewKey
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import read_points
from narrative_layers.report.explorer import nearest_neighbours, pack


def run(layers: list[Path], points: list[Path], data: Path, *, view: ViewKey) -> None:
    neighbours = []
    for path in layers:
        ids, embeddings = read_layer(path)
        neighbours.append(nearest_neighbours(embeddings))
    by_space = defaultdict(list)
    for path in points:
        by_space[path.parent.name].append(read_points(path, ids))
    packed = {
        "spaces": {space: pack(each, "<f4") for space, each in by_space.items()},
        "neighbours": pack(neighbours, "<u2"),  # 16 bits suffice below limits.MAX_TEXTS
    }
    write_json(data, {**view, **packed})
