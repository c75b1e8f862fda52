"""One layer's evidence."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from narrative_layers.evidence.measure import measure_layer
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.keys import LayerKey
from narrative_layers.formats.layers import read_layer


def run(
    corpus: Path,
    survey: Path,
    layer: Path,
    measured: Path,
    *,
    key: LayerKey,
    control: str | None,
    settings: dict[str, Any],
) -> None:
    texts = read_corpus(corpus)
    _, embeddings = read_layer(layer, [text.id for text in texts])
    factors = measure_layer(embeddings, Sample.of(texts, read_json(survey)), Settings(**settings))
    for each in factors:
        each.row.layer = key["layer"]
    family = [control, key["encoder"], key["pooling"]]
    write_json(measured, {"family": family, "factors": [asdict(each) for each in factors]})
