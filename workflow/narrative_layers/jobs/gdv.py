"""One layer's GDV, for both factors, in the full space and in each projection."""

import math
from pathlib import Path

import numpy as np

from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import FACTORS, labels, read_corpus
from narrative_layers.formats.keys import LayerKey
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import read_points
from narrative_layers.geometry.gdv import gdv_each, why_undefined


class Score(LayerKey):
    """A row of gdv.csv."""

    space: str
    factor: str
    gdv: float | None
    note: str


def run(
    corpus: Path, layer: Path, points: list[Path], fits: list[Path], scores: Path, *, key: LayerKey
) -> None:
    texts = read_corpus(corpus)
    ids, embeddings = read_layer(layer, [text.id for text in texts])
    labelings = [labels(texts, factor) for factor in FACTORS]
    spaces: list[tuple[str, np.ndarray, str]] = [("full", embeddings, "")]
    for path, fit in zip(points, map(read_json, fits), strict=True):
        spaces.append((fit["space"], read_points(path, ids), fit["note"]))
    rows: list[Score] = []
    for space, vectors, caveat in spaces:
        values = gdv_each(vectors, labelings)
        for factor, labeling, value in zip(FACTORS, labelings, values, strict=True):
            reason = why_undefined(labeling)
            note = f"no GDV: {reason}" if reason else caveat
            gdv = None if math.isnan(value) else value
            rows.append({**key, "space": space, "factor": factor, "gdv": gdv, "note": note})
    write_json(scores, rows)
