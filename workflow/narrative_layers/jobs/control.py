"""One control's evidence."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from narrative_layers.evidence.measure import Settings, measure
from narrative_layers.evidence.probe import Features
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import read_corpus


def run(
    corpus: Path,
    measured: Path,
    *,
    name: str,
    describe: Callable[[list[str]], Features],
    settings: dict[str, Any],
) -> None:
    texts = read_corpus(corpus)
    features = describe([text.text for text in texts])
    vectors = features(np.ones(len(texts), dtype=bool))
    rows = measure(vectors, texts, Settings(**settings), features)
    write_json(measured, [{"control": name} | row for row in rows])
