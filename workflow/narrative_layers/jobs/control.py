"""The evidence for one control that needs no model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from narrative_layers.evidence.controls import vectors_for_gdv
from narrative_layers.evidence.groups import measure_groups
from narrative_layers.evidence.probe import Features, features_at
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.measured import Family, write_measured


def run(
    corpus: Path,
    statistics: Path,
    measured: Path,
    *,
    name: str,
    describe: Callable[[list[str]], Features],
    settings: dict[str, Any],
) -> None:
    texts = read_corpus(corpus)
    features, sample = (
        describe([text.text for text in texts]),
        Sample.of(texts, read_json(statistics)),
    )

    def vectors_at(rows: np.ndarray) -> np.ndarray:
        return vectors_for_gdv(features_at(features, rows), len(rows))

    found = measure_groups(Family(name), vectors_at, sample, Settings(**settings), features)
    write_measured(measured, found)
