"""The same evidence from features that need no model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from narrative_layers.evidence.probe import Features, Mask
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


def word_features(texts: list[str]) -> Features:
    return control_features("words", texts)


def character_features(texts: list[str]) -> Features:
    return control_features("characters", texts)


def length_features(texts: list[str]) -> Features:
    return control_features("length", texts)
