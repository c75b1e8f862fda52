"""One layer's evidence."""

from pathlib import Path
from typing import Any

from narrative_layers.evidence.measure import Settings, measure
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.layers import read_layer


def run(
    corpus: Path,
    layer: Path,
    measured: Path,
    *,
    key: dict[str, Any],
    control: str | None,
    settings: dict[str, Any],
) -> None:
    texts = read_corpus(corpus)
    _, embeddings = read_layer(layer, [text.id for text in texts])
    key |= {"control": control} if control else {}
    write_json(measured, [key | row for row in measure(embeddings, texts, Settings(**settings))])
