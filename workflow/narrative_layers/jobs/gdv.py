"""One layer's GDV, for both factors, in the full space and in each projection."""

import math
from itertools import product
from pathlib import Path

import numpy as np

from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import FACTORS, groups_of, labels, read_corpus
from narrative_layers.formats.keys import LayerKey
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import read_points
from narrative_layers.geometry.gdv import gdv_each, why_undefined


class Score(LayerKey):
    """What a later job makes into a row of gdv.csv."""

    group: str
    space: str
    factor: str
    gdv: float | None
    note: str


def run(
    corpus: Path, layer: Path, points: list[Path], fits: list[Path], scores: Path, *, key: LayerKey
) -> None:
    """For each projection, `points` has its coordinates, and `fits` its name and any warning."""
    texts = read_corpus(corpus)
    ids, embeddings = read_layer(layer, [text.id for text in texts])
    spaces: list[tuple[str, np.ndarray, str]] = [("full", embeddings, "")]
    for path, fit in zip(points, map(read_json, fits), strict=True):
        spaces.append((fit["space"], read_points(path, ids), fit["note"]))
    rows: list[Score] = []
    for (group, own), (space, vectors, caveat) in product(groups_of(texts).items(), spaces):
        labelings = [labels([texts[row] for row in own], factor) for factor in FACTORS]
        values = gdv_each(vectors[own], labelings)
        for factor, labeling, value in zip(FACTORS, labelings, values, strict=True):
            reason = why_undefined(labeling)
            note = f"no GDV by {factor}: {reason}" if reason else caveat
            gdv = None if math.isnan(value) else value
            rows.append(
                {**key, "group": group, "space": space, "factor": factor, "gdv": gdv, "note": note}
            )
    write_json(scores, rows)
