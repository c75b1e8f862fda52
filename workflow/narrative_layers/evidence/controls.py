"""Features that need no model, as a stylometrist would make them.

`Features` is a function from the training rows to every text's features, so that a probe's
vocabulary never comes from the texts that it is tested on.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from narrative_layers.corpus.overlap import words
from narrative_layers.evidence.probe import Features
from narrative_layers.evidence.surface import log_lengths
from narrative_layers.geometry.arrays import Floats, Ints, standardise

MIN_TEXTS_OF_A_TERM = 3
SMALL_CORPUS = 100  # with fewer training texts, every term is kept
GDV_TERMS = 2048


def word_counts(texts: Sequence[str]) -> csr_array:
    """Texts x words, in alphabetical order."""
    found = [words(text) for text in texts]
    column = {word: number for number, word in enumerate(sorted(set().union(*found)))}
    return _counted([np.array([column[word] for word in own], dtype=np.intp) for own in found])


def character_run_counts(texts: Sequence[str]) -> csr_array:
    """Texts x runs of two to four characters. Several spaces in a row count as one."""
    texts = [re.sub(r"\s\s+", " ", text) for text in texts]
    alphabet = {letter: number for number, letter in enumerate(sorted(set().union(*texts)), 1)}
    runs = []
    for text in texts:
        # A run is one number with four digits, its letters. Zeros fill the end of a shorter run.
        letters = np.array([alphabet[letter] for letter in text], dtype=np.uint64)
        base = len(alphabet) + 1
        two = letters[:-1] * base + letters[1:]
        three = two[:-1] * base + letters[2:]
        runs.append(np.concatenate([two * base**2, three * base, three[:-1] * base + letters[3:]]))
    return _counted(runs)


def _counted(terms: Sequence[np.ndarray]) -> csr_array:
    """`terms` has each text's terms, as numbers. Each number that occurs gets a column."""
    distinct, counts = zip(*(np.unique(own, return_counts=True) for own in terms), strict=True)
    vocabulary, columns = np.unique(np.concatenate(distinct), return_inverse=True)
    starts = np.cumsum([0, *map(len, distinct)])
    table = (
        np.concatenate(counts, dtype=np.float32),
        columns.astype(np.int32),
        starts.astype(np.int32),
    )
    return csr_array(table, shape=(len(terms), max(1, len(vocabulary))))


def _tf_idf(counts: csr_array) -> Features:
    """As scikit-learn's TfidfVectorizer with `sublinear_tf`, but the texts are read only once."""
    counts.data = 1 + np.log(counts.data)

    def features(train: Ints) -> csr_array:
        found_in = np.bincount(counts[train].indices, minlength=counts.shape[1])
        needed = MIN_TEXTS_OF_A_TERM if len(train) >= SMALL_CORPUS else 1
        kept = np.flatnonzero(found_in >= min(needed, int(found_in.max())))
        weighted, rarity = counts[:, kept], 1 + np.log((1 + len(train)) / (1 + found_in[kept]))
        weighted.data *= rarity.astype(np.float32)[weighted.indices]
        lengths = np.sqrt(weighted.power(2).sum(axis=1))
        weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
        return weighted

    return features


def word_features(texts: Sequence[str]) -> Features:
    return _tf_idf(word_counts(texts))


def character_features(texts: Sequence[str]) -> Features:
    return _tf_idf(character_run_counts(texts))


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
