"""Features that need no model, as a stylometrist would make them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from narrative_layers.corpus.overlap import words
from narrative_layers.evidence.probe import Features
from narrative_layers.evidence.surface import log_lengths
from narrative_layers.geometry.arrays import Floats, Ints, standardise

MIN_TEXTS_OF_A_TERM = 3
SMALL_CORPUS = 100  # with fewer training texts, every term is kept
GDV_TERMS = 2048


def count_terms(texts: Sequence[str], **counting: Any) -> csr_array:
    # Imported here because it is slow, and the report imports this module for its constants.
    from sklearn.feature_extraction.text import CountVectorizer

    # The extra text, which is dropped again, keeps the vocabulary from being empty.
    counter = CountVectorizer(dtype=np.float32, **counting)
    return csr_array(counter.fit_transform([*texts, "the"])[:-1])


def _tf_idf(texts: Sequence[str], **counting: Any) -> Features:
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = count_terms(texts, **counting)

    def features(train: Ints) -> csr_array:
        found_in = np.bincount(counts[train].indices, minlength=counts.shape[1])
        needed = MIN_TEXTS_OF_A_TERM if len(train) >= SMALL_CORPUS else 1
        kept = counts[:, np.flatnonzero(found_in >= min(needed, int(found_in.max())))]
        weighting = TfidfTransformer(sublinear_tf=True).fit(kept[train])
        return csr_array(weighting.transform(kept, copy=False))

    return features


def word_features(texts: Sequence[str]) -> Features:
    return _tf_idf(texts, analyzer=words)


def character_features(texts: Sequence[str]) -> Features:
    return _tf_idf(texts, analyzer="char", ngram_range=(2, 4), lowercase=False)


def length_features(texts: Sequence[str]) -> Features:
    lengths = standardise(log_lengths(texts))  # or every cosine would be nearly 1
    return lambda train: lengths


def vectors_for_gdv(features: Features, texts: int) -> Floats:
    """The GDV gives every dimension the same weight, so it gets only the commonest terms."""
    everything = features(np.arange(texts))
    if isinstance(everything, np.ndarray):
        return everything
    commonest = np.argsort(-np.bincount(everything.indices, minlength=1), kind="stable")[:GDV_TERMS]
    return np.asarray(everything[:, commonest].toarray())
