"""One layer's PCA."""

from pathlib import Path
from typing import Any

from narrative_layers.files import write_json
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import write_points
from narrative_layers.geometry.pca import pca


def project(layer: Path, points: Path, rows: Path, *, keys: dict[str, Any]) -> None:
    ids, embeddings = read_layer(layer)
    scores, shares = pca(embeddings)
    write_points(points, ids, scores)
    write_json(rows, [keys | {"space": "pca", "variance_explained": sum(shares)}])
