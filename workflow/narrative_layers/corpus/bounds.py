"""Find where to start and stop reading a book. The user may quote its first and last words in the
columns `start` and `end` of the metadata table."""

import re
from dataclasses import dataclass
from itertools import islice

from narrative_layers.corpus.cuts import Span


def _is_whole(found: re.Match[str]) -> bool:
    """Whether the match cuts no word in two. Chinese has no spaces between words, so only a digit
    or a letter that has a case counts as part of the same word."""
    start, end = found.span()
    neighbours = found.string[max(0, start - 1) : start] + found.string[end : end + 1]
    return neighbours.lower() == neighbours.upper() and not re.search(r"\d", neighbours)


def _find(phrase: str, column: str, text: str, after: int) -> Span:
    """Line breaks and punctuation need not be the same, since they change when words are copied."""
    if not (words := re.findall(r"[^\W_]+", phrase)):
        raise ValueError(f"its {column} {phrase!r} holds no word. Mend the metadata")
    pattern = re.compile(r"[\W_]*+".join(map(re.escape, words)))
    match list(islice(filter(_is_whole, pattern.finditer(text, after)), 2)):
        case [found]:
            return found.span()
        case []:
            where = " after its start" if after else ""
            raise ValueError(
                f"its {column} {phrase!r} is not in the text{where}. Copy the words from the file "
                "into the metadata, with the same capitals"
            )
    raise ValueError(
        f"its {column} {phrase!r} is in the text more than once. Give more words in the metadata"
    )


@dataclass(frozen=True)
class Bounds:
    start: str = ""
    end: str = ""

    def find(self, text: str) -> Span:
        """The part to read. It includes both phrases, and up to nine marks that touch each."""
        first, last = 0, len(text)
        if self.start:
            first = _find(self.start, "start", text, 0)[0]
            first -= _count_leading_marks(text[max(0, first - 9) : first][::-1])
        if self.end:
            last = _find(self.end, "end", text, first)[1]
            last += _count_leading_marks(text[last : last + 9])
        return first, last


def _count_leading_marks(text: str) -> int:
    """How many characters at the start are punctuation."""
    return len(text) - len(re.sub(r"^[^\w\s]+", "", text))
