"""Cutting a work into passages, and choosing some from across it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from narrative_layers.corpus.overlap import count_words

LONGEST_SENTENCE = 300  # in words; more than this means that the text does not mark its sentences
SHORTEST_STRETCH = 0.75  # of a passage's size; a shorter chapter or stanza joins the next

# Missing the end of a sentence does no harm, so doubtful ends are passed over, as in "Capt. Hook"
# and '"Why?" I asked.'
_SENTENCE_END = r"""
      (?: \. (?<!\b(?:\p{Lu}\p{Ll}{0,3}|MRS?|DR|ST|Messrs|viz|\p{L})\.) [\p{Pf}\p{Pi}"')_]*
        | [!?] (?:[\p{Pf}\p{Pi}"')_]+ (?=\s+[\p{Pi}\p{Ps}"']))?
      ) \s+ (?=[\p{Pi}\p{Pf}\p{Ps}"'_¿¡-]*[\p{Lu}\p{Lo}])
    | [\p{Sentence_Terminal}--\p{ASCII}]+ (?:[\p{Pf}\p{Pe}]|["'](?=\s))* \s*
"""
# Where to cut, best first: a sentence's end, a clause's, a space, and anywhere.
_ENDS = [
    regex.compile(pattern, regex.VERBOSE | regex.VERSION1)
    for pattern in (_SENTENCE_END, r"[.!?;:][^\s.!?;:]*+\s+", r"\s+", r"\X")
]

Piece = tuple[str, int]  # some text, and its length in words


def _sentences(text: str, ends: Sequence[regex.Pattern[str]] = _ENDS) -> Iterator[Piece]:
    cuts = [0, *(end.end() for end in ends[0].finditer(text)), len(text)]
    for start, stop in pairwise(cuts):
        sentence = text[start:stop]
        length = count_words(sentence)
        if length > LONGEST_SENTENCE and ends[1:]:
            yield from _sentences(sentence, ends[1:])
        else:
            yield sentence, length


def _length(pieces: Sequence[Piece]) -> int:
    return sum(length for _, length in pieces)


def _cut(sentences: Sequence[Piece], size: int) -> Iterator[Piece]:
    """Passages of about equal length, which leave no scrap at the end."""
    passage, length, left = "", 0, _length(sentences)
    for sentence, more in sentences:
        target = left / max(1, round(left / size))
        is_nearest = length + more / 2 > target
        if is_nearest and min(length, left - length) >= size / 2:
            yield passage.strip(), length
            passage, length, left = "", 0, left - length
        passage, length = passage + sentence, length + more
    yield passage.strip(), length


def cut_passages(stretches: Sequence[str], size: int) -> list[Piece]:
    """All the passages of about `size` words in one text.

    A stretch is unbroken text, such as a chapter, and a passage stays within one. But a stretch
    that is too short for a passage, such as a stanza, runs on into the next.
    """
    runs: list[list[Piece]] = []
    length = size  # of the last run
    for stretch in stretches:
        if length >= SHORTEST_STRETCH * size:
            runs.append([])
            length = 0
        sentences = list(_sentences(f"{stretch} "))
        runs[-1] += sentences
        length += _length(sentences)
    if length < SHORTEST_STRETCH * size and len(runs) > 1:
        runs[-2:] = [runs[-2] + runs[-1]]
    return [passage for run in runs for passage in _cut(run, size)]


def evenly_spaced[Passage](passages: Sequence[Passage], count: int) -> list[Passage]:
    count = min(count, len(passages))
    return [passages[(2 * i + 1) * len(passages) // (2 * count)] for i in range(count)]
