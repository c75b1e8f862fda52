"""One layer's evidence."""

from pathlib import Path
from typing import Any

from narrative_layers.evidence.measure import Settings, measure
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.layers import read_layer


def weigh(corpus: Path, layer: Path, rows: Path, *, keys: dict[str, Any], **settings: Any) -> None:
    texts = read_corpus(corpus)
    _, embeddings = read_layer(layer, [text.id for text in texts])
    write_json(rows, [keys | row for row in measure(embeddings, texts, Settings(**settings))])
