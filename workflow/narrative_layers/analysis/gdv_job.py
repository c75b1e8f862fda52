"""One layer's GDV, for both factors, in the full space and in both projections."""

from pathlib import Path
from typing import Any

from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import FACTORS, labels, read_corpus
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import read_points
from narrative_layers.formats.tables import defined
from narrative_layers.geometry.gdv import gdv_each, why_undefined


def score(
    corpus: Path,
    layer: Path,
    pca: Path,
    mds: Path,
    mds_fit: Path,
    rows: Path,
    *,
    keys: dict[str, Any],
) -> None:
    texts = read_corpus(corpus)
    ids, embeddings = read_layer(layer, [text.id for text in texts])
    labelings = [labels(texts, factor) for factor in FACTORS]
    spaces: dict[str, Any] = {
        "full": embeddings,
        "pca": read_points(pca, ids),
        "mds": read_points(mds, ids),
    }
    caveats = {"mds": read_json(mds_fit)[0]["note"]}
    scored = []
    for space, points in spaces.items():
        values = gdv_each(points, labelings)
        for factor, labeling, value in zip(FACTORS, labelings, values, strict=True):
            reason = why_undefined(labeling)
            note = f"no GDV: {reason}" if reason else caveats.get(space)
            row = {"space": space, "factor": factor, "gdv": defined(value), "note": note}
            scored.append(keys | row)
    write_json(rows, scored)
