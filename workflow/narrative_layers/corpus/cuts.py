"""The account of what is removed from a file. Every removal goes through it."""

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
    words: Counter[Reason] = field(default_factory=Counter)
    large: list[str] = field(default_factory=list)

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
        return _closed_up([*kept, text[position:]]) if kept else text


def _closed_up(pieces: list[str]) -> str:
    """Where two pieces meet, the larger break stands, so that a cut makes no paragraph of its own
    and joins no two words."""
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
