"""Separate the books in a Project Gutenberg file from the licence text around them. Lines such as
"*** START OF THE PROJECT GUTENBERG EBOOK" mark each book, or volume; a file may join several."""

import re
from dataclasses import dataclass
from itertools import pairwise

# In characters.
LONGEST_LICENCE = 25_000
LONGEST_GAP = 4_000  # within a licence, between two mentions of the project

# Today's markers, and those of the 1990s, whose small print may come first or last.
_MARKER = re.compile(
    r"""\n[ ]{0,80}
    (?: (?P<start> \*{3}[ ]?START\ OF\ TH\w+\ PROJECT\ GUTENBERG (?:[^*]{0,300}\*{3})?
                 | \*END\W{0,3}THE\ SMALL\ PRINT )
      | (?P<end> [* ]{0,9}(?:The\ )?Ende?\ (?:of|dieses)\ (?:th\w+\ )?Proje[ck]t\ Gutenberg )
    ).*""",
    re.IGNORECASE | re.VERBOSE,
)
_MENTION = re.compile(
    r"(?i)proje[ck]t\s+gutenberg|gutenberg\.(?:org|net)|\be-?texts?\b|small print"
)
_FIELD = re.compile(r"\n(Title|Author): +(.+)")


@dataclass(frozen=True)
class Volume:
    start: int
    end: int
    header: dict[str, str]  # "Title" and "Author", where the file states them
    is_edition: bool = True  # False for a file without Project Gutenberg's markers


def _length_of_licence(mentions: list[int]) -> int:
    """A licence keeps mentioning the project, so it ends at the first long gap in `mentions`, which
    are distances from its start."""
    reach = 0
    for mention in mentions:
        if mention - reach > LONGEST_GAP:
            break
        reach = mention
    return reach


def _after_licence(text: str, start: int, end: int) -> int:
    mentions = [mention.end() - start for mention in _MENTION.finditer(text, start, end)]
    if not (length := _length_of_licence(mentions)):
        return start
    paragraph_end = text.find("\n\n", start + length, end)
    return paragraph_end if paragraph_end >= 0 else start + length


def _before_licence(text: str, start: int, end: int) -> int:
    mentions = [end - mention.start() for mention in _MENTION.finditer(text, start, end)]
    length = _length_of_licence(mentions[::-1])
    return max(start, text.rfind("\n", start, end - length)) if length else end


def _is_marked_as_outside(text: str, start: int, end: int, below: str | None) -> bool:
    """Whether a marker puts this short text outside the book. A text that mentions the project is
    not judged here, because the caller can trim the licence from it and keep the rest."""
    is_marked = below == "start" or text.endswith("***", 0, start)
    return is_marked and end - start <= LONGEST_LICENCE and not _MENTION.search(text, start, end)


def find_volumes(text: str) -> list[Volume]:
    """The parts of the text that lie outside the licences, in order. There is at least one."""
    # A marker follows a line break. One is added for the first line, which shifts each place by 1.
    markers = [
        (m.lastgroup, max(0, m.start() - 1), m.end() - 1) for m in _MARKER.finditer(f"\n{text}")
    ]
    if not markers:
        return [Volume(0, len(text), {}, is_edition=False)]
    volumes, header_start = [], 0
    # Each stretch between two markers is judged by the kinds of marker above and below it.
    edges = [(None, 0, 0), *markers, (None, len(text), len(text))]
    for (above, _, start), (below, end, _) in pairwise(edges):
        is_outside = above != "start" and below != "end"
        if is_outside and _is_marked_as_outside(text, start, end, below):
            continue
        # The owner may have joined other text to an edition, with only the licence between them.
        if above != "start":
            start = _after_licence(text, start, end)
        if below == "start":
            end = _before_licence(text, start, end)
        if len(text[start:end].strip()) > (LONGEST_GAP if is_outside else 0):
            volumes.append(Volume(start, end, dict(_FIELD.findall(text, header_start, start))))
            header_start = end
    return volumes or [Volume(0, 0, {})]
