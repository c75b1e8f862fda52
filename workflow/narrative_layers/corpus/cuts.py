"""The tally of the words that cleaning removes from a user's book, by reason, for cleaning.csv."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from narrative_layers.corpus.overlap import count_words
from narrative_layers.formats.origins import Reason

LARGE_CUT = 200  # words
OPENING_WORDS = 12

Span = tuple[int, int]  # where a part of a text starts and ends


@dataclass
class Cuts:
    """One row of cleaning.csv."""

    file: str = ""
    words_kept: int = 0
    words: Counter[Reason] = field(default_factory=Counter)  # those removed
    large: list[str] = field(default_factory=list)  # a description of each large cut

    def add(self, text: str, reason: Reason) -> None:
        count = count_words(text)
        self.words[reason] += count
        if count >= LARGE_CUT:
            opening = " ".join(text.split(maxsplit=OPENING_WORDS)[:OPENING_WORDS])
            self.large.append(f"{reason}, {count:,} words: {opening[:100]}…")

    def remove(self, text: str, spans: Iterable[Span], reason: Reason) -> str:
        """The text without these parts, which are in order and do not overlap."""
        kept, position = [], 0
        for start, end in spans:
            kept.append(text[position:start])
            self.add(text[start:end], reason)
            position = end
        return _rejoined([*kept, text[position:]]) if kept else text


def _rejoined(pieces: list[str]) -> str:
    """The text on both sides of each cut, with the larger of the two gaps between them.

    Keeping both gaps could make a new paragraph, and keeping neither could join two words.
    """
    joined: list[str] = []
    gap = ""  # the white space since the last words
    for piece in pieces:
        content = piece.strip()
        before, _, after = piece.partition(content) if content else (piece, "", "")
        if "\n" in before:
            gap = "\n" * (gap.count("\n") - before.count("\n")) + before
        elif "\n" not in gap:
            gap = " " if before or content[:1].isalnum() else gap * (content[:1] not in ".,;:!?")
        if content:
            joined += [gap, content]
            gap = after
    return "".join(joined)
