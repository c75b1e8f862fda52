"""The same evidence from features that need no model."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from narrative_layers.evidence.measure import Settings, measure
from narrative_layers.evidence.probe import Features, Mask
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.overlap import words

MAX_TERMS = 2048
_COUNTERS: dict[str, dict[str, Any]] = {
    "words": {"analyzer": words},
    "characters": {"analyzer": "char", "ngram_range": (3, 3)},
}


def control_features(control: str, texts: list[str]) -> Features:
    if control == "length":
        lengths = np.log1p([(len(words(text)), len(text)) for text in texts])
        return lambda _: lengths
    # The extra text, dropped again, keeps the vocabulary from being empty.
    counts = CountVectorizer(**_COUNTERS[control]).fit_transform([*texts, "the"])[:-1]

    def tf_idf(train: Mask) -> NDArray[np.float32]:
        frequency = np.asarray((counts[train] > 0).sum(axis=0)).ravel()
        terms = np.argsort(-frequency, kind="stable")[
            : np.clip((frequency > 0).sum(), 1, MAX_TERMS)
        ]
        chosen = counts[:, terms].astype(np.float32)
        weighted: NDArray[np.float32] = (
            TfidfTransformer().fit(chosen[train]).transform(chosen).toarray()
        )
        return weighted

    return tf_idf


def weigh(corpus: Path, rows: Path, *, control: str, **settings: Any) -> None:
    texts = read_corpus(corpus)
    features = control_features(control, [text.text for text in texts])
    vectors = features(np.ones(len(texts), dtype=bool))
    measured = measure(vectors, texts, Settings(**settings), features)
    write_json(rows, [{"control": control} | row for row in measured])
