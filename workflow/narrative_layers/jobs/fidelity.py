"""How far the imitations resemble the real works, at one layer or for the character control."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from narrative_layers.evidence.design import Design
from narrative_layers.evidence.fidelity import imitations_among, resemblance
from narrative_layers.evidence.probe import Features, features_at
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import groups_of, labels, read_corpus
from narrative_layers.formats.keys import LayerKey
from narrative_layers.formats.layers import read_layer
from narrative_layers.geometry.arrays import standardise


def run(
    corpus: Path,
    reference: Path,
    statistics: Path,
    measured: Path,
    layer: Path | None = None,
    real_layer: Path | None = None,
    *,
    settings: dict[str, Any],
    key: LayerKey | None = None,
    describe: Callable[[list[str]], Features] | None = None,
) -> None:
    """It reads either the two layers, or the texts through `describe`."""
    texts, real = read_corpus(corpus), read_corpus(reference)
    rows = imitations_among(texts, real)
    imitations = [texts[row] for row in rows]
    if describe:
        features = describe([text.text for text in real + imitations])
    else:
        assert layer and real_layer
        _, vectors = read_layer(layer, [text.id for text in texts])
        _, real_vectors = read_layer(real_layer, [text.id for text in real])
        both = standardise(np.vstack([real_vectors, vectors[rows]]))

        def features(train: np.ndarray) -> np.ndarray:
            return both

    works, parts = Sample.of(real, read_json(statistics)), []
    for group, own in groups_of(imitations).items():
        chosen_texts = [imitations[row] for row in own]
        imitated = Design(
            *(labels(chosen_texts, name) for name in ("narrative", "author", "within"))
        )
        if not imitated.of_cell["author"].any():  # a group with one author has no one to compare
            continue
        chosen = features_at(features, np.append(np.arange(len(real)), np.add(own, len(real))))
        found = resemblance(chosen, works, imitated, Settings(**settings))
        parts.append({"key": {**(key or {}), "group": group}, **asdict(found)})
    write_json(measured, parts)
