"""A text's surface: its length and punctuation, which can pass for style."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from narrative_layers.corpus.overlap import words
from narrative_layers.geometry.arrays import Floats, Ints

# The marks of other scripts count as the Latin mark that does the same job.
_MARKS = {
    "comma": ",\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}",
    "full stop": ".\N{IDEOGRAPHIC FULL STOP}\N{DEVANAGARI DANDA}\N{ARABIC FULL STOP}",
    "semicolon": ";\N{ARABIC SEMICOLON}",
    "colon": ":",
    "exclamation mark": "!",
    "question mark": "?\N{ARABIC QUESTION MARK}",
    "apostrophe": "'\u2018\u2019",
    "quotation mark": '"\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d\u300e\u300f',
    "dash": "-\u2010\u2012\u2013\u2014\u2015",
    "line break": "\n",
}
KINDS = (*_MARKS, "other mark")
# An encoder's response to length is curved, so it is fitted by a line with bends.
MAX_BENDS = 9
TEXTS_FOR_A_BEND = 20


@cache
def _kind(character: str) -> str | None:
    plain = unicodedata.normalize("NFKC", character)[0]
    other = KINDS[-1] if unicodedata.category(plain).startswith("P") else None
    return next((kind for kind, marks in _MARKS.items() if plain in marks), other)


def log_lengths(texts: Sequence[str]) -> Floats:
    return np.log1p([(len(words(text)), len(text)) for text in texts])


def surface_features(texts: Sequence[str]) -> Floats:
    """Each text's log length in words and characters, and each kind of mark per character."""
    rates = np.zeros((len(texts), len(KINDS)))
    for row, text in zip(rates, texts, strict=True):
        for character, count in Counter(text).items():
            if kind := _kind(character):
                row[KINDS.index(kind)] += count / len(text)
    lengths, count = log_lengths(texts), min(MAX_BENDS, len(texts) // TEXTS_FOR_A_BEND)
    bends = np.quantile(lengths[:, 0], (np.arange(count) + 0.5) / max(1, count))
    return np.hstack([lengths, (lengths[:, :1] - bends).clip(0), rates])


def most_telling(between: Floats, within: Floats, count: int) -> Ints:
    """The features that differ most between authors, for a study too small to fit them all."""
    ratio = between.var(axis=0) / within.var(axis=0).clip(1e-30)
    return np.sort(np.argsort(-ratio, kind="stable")[: max(1, count)])


def least_squares(centred: Floats) -> Floats:
    """Features x texts: times the vectors, it gives the slopes. A constant feature's are 0."""
    deviation = centred.std(axis=0)
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
    return np.asarray(scale[:, None] * np.linalg.pinv(centred * scale, rcond=1e-6))
