"""The evidence for one control that needs no model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from narrative_layers.evidence.controls import vectors_for_gdv
from narrative_layers.evidence.measure import measure_layer
from narrative_layers.evidence.probe import Features
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.measured import Family, write_measured


def run(
    corpus: Path,
    survey: Path,
    measured: Path,
    *,
    name: str,
    describe: Callable[[list[str]], Features],
    settings: dict[str, Any],
) -> None:
    texts = read_corpus(corpus)
    features, sample = describe([text.text for text in texts]), Sample.of(texts, read_json(survey))
    vectors = vectors_for_gdv(features, len(texts))
    factors = measure_layer(vectors, sample, Settings(**settings), features, control=True)
    write_measured(measured, Family(name), factors)
