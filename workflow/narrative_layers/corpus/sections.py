"""Split a plain text book into sections: headings, and the paragraphs under them. With no markup to
go by, a heading is known by its words, its capitals, its length and the blank lines above it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low

import regex

from narrative_layers.corpus.headings import NUMBERED, is_stock_heading

# In characters.
SHORTEST_WRAPPED_LINE = 50
LONGEST_WRAPPED_LINE = 120
LONGEST_TITLE = 80
LONGEST_HEADING = 300
LONGEST_USUAL_PARAGRAPH = 50  # in lines

COPYRIGHT = re.compile(r"(?i)\s*(?:©|copyright\W{1,5}(?:\d{4}|by\b|c\)))")
_LAST_MARKS = ".!?\"'\u2019”»«)]"
_BYLINE = re.compile(r"[Bb]y [A-Z]")
_UNSPACED = r"[\p{Han}\p{Line_Break=Complex_Context}\u3001-\u30ff\uff01-\uff1f]"
_WRAP_WITHOUT_SPACE = regex.compile(rf"\n(?<={_UNSPACED}\n)\s*")
_WRAP_AT_HYPHEN = re.compile(r"-\n(?<=\w-\n)\s*")
# A line of dialogue, which opens with a quotation mark or a dash, and is never a heading.
_SPEECH = regex.compile(r"""(?:[\p{Pi}\p{Pf}„「"'\u2013\u2014]|- |--).*\p{P}$""")


@dataclass
class Paragraph:
    lines: list[str]
    blank_lines_above: int

    @cached_property
    def text(self) -> str:
        return unwrapped(_WRAP_AT_HYPHEN.sub("-", "\n".join(self.lines)))

    @property
    def indent(self) -> int:
        return min(len(line) - len(line.lstrip()) for line in self.lines)


@dataclass
class Section:
    headings: list[str] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    is_major: bool = False  # it is set off by at least two more blank lines than a paragraph is

    @property
    def body(self) -> str:
        return "\n".join(line for paragraph in self.paragraphs for line in paragraph.lines)

    @property
    def size(self) -> int:
        return sum(len(line) for paragraph in self.paragraphs for line in paragraph.lines)


def unwrapped(paragraph: str) -> str:
    return " ".join(_WRAP_WITHOUT_SPACE.sub("", paragraph).split())


def _is_in_capitals(line: str) -> bool:
    """`isupper` alone would also accept a line of Korean with "TV" in it."""
    return line.isupper() and 2 * sum(map(str.isupper, line)) > sum(map(str.isalpha, line))


def _stands_alone(line: str) -> bool:
    """Whether a line is a paragraph of its own, though no blank line sets it off."""
    if len(line) <= LONGEST_TITLE and (_is_in_capitals(line) or COPYRIGHT.match(line)):
        return True
    return len(line) < SHORTEST_WRAPPED_LINE and bool(NUMBERED.match(line) or _BYLINE.match(line))


def _paragraphs(text: str) -> Iterator[Paragraph]:
    lines = text.split("\n")
    in_long_lines = sum(len(line) for line in lines if len(line) > LONGEST_WRAPPED_LINE)
    is_wrapped = in_long_lines < len(text) / 2
    lacks_blank_lines = lines.count("") < len(lines) / LONGEST_USUAL_PARAGRAPH
    paragraph, blank_lines = Paragraph([], 0), 0
    # These three describe the line above.
    ends_paragraph, ends_sentence, is_mid_sentence = True, True, False
    for line in lines:
        if not (content := line.strip(" \t*-_=~")):  # a row of stars or dashes counts as blank
            blank_lines += 1
            continue
        is_apart = ends_paragraph or blank_lines > 0
        is_alone = not is_wrapped or ((is_apart or ends_sentence) and _stands_alone(content))
        # A page break or an inserted note can put blank lines in the middle of a sentence.
        if (is_mid_sentence and content[0].islower()) or not (is_apart or is_alone):
            paragraph.lines.append(line)
        else:
            yield from [paragraph] if paragraph.lines else []
            paragraph = Paragraph([line], blank_lines)
        blank_lines, ends_sentence = 0, line[-1] in _LAST_MARKS
        is_mid_sentence = not is_alone and (line[-1].islower() or line[-1] == ",")
        stops_short = len(line) < SHORTEST_WRAPPED_LINE and not is_mid_sentence
        ends_paragraph = is_alone or (lacks_blank_lines and stops_short)
    yield from [paragraph] if paragraph.lines else []


def _is_usual(trait: Callable[[str], bool], paragraphs: list[Paragraph]) -> bool:
    """A trait sets a heading apart only in a book whose text mostly lacks it."""
    sizes = [(sum(map(len, each.lines)), trait(each.lines[-1])) for each in paragraphs]
    return 2 * sum(size for size, has_it in sizes if has_it) > sum(size for size, _ in sizes)


def _is_unfinished(line: str) -> bool:
    return line.rstrip("_*")[-1:].isalnum()


def _is_in_title_case(line: str) -> bool:
    long_words = [word for word in line.split() if len(word) > 3]
    return bool(long_words) and all(word.lstrip("_*")[:1].isupper() for word in long_words)


def find_sections(text: str) -> list[Section]:
    """A section starts at a heading, or after more blank lines than paragraphs have."""
    paragraphs = list(_paragraphs(text))
    usual_gap = max(1, median_low([0, *(each.blank_lines_above for each in paragraphs)]))
    all_capitals = _is_usual(_is_in_capitals, paragraphs)
    unpunctuated = _is_usual(_is_unfinished, paragraphs)

    def is_heading(paragraph: Paragraph, is_set_off: bool) -> bool:
        if sum(map(len, paragraph.lines)) > LONGEST_HEADING:
            return False
        if _SPEECH.match(line := paragraph.text) or line.endswith(("!", "?")):
            return False
        if (_is_in_capitals(line) and not all_capitals) or is_stock_heading(line):
            return True
        if len(line) > LONGEST_TITLE or len(paragraph.lines) > 1:
            return False
        if _is_unfinished(line):
            return not unpunctuated and (is_set_off or _is_in_title_case(line))
        return is_set_off and line.endswith(".") and _is_in_title_case(line)

    sections = [Section()]
    for paragraph in paragraphs:
        is_far_below = paragraph.blank_lines_above > usual_gap
        is_major = paragraph.blank_lines_above > usual_gap + 1
        is_first = not sections[-1].paragraphs
        if is_heading(paragraph, is_far_below or is_first):
            # Headings in a row share a section, unless a wide gap parts them, as it does below a
            # table of contents.
            if is_major or not is_first:
                sections.append(Section(is_major=is_major))
            sections[-1].headings.append(paragraph.text)
            continue
        if is_major and not is_first:
            sections.append(Section(is_major=True))
        sections[-1].paragraphs.append(paragraph)
    # If every paragraph looked like a heading, the file is just a very short text.
    return sections if any(each.paragraphs for each in sections) else [Section([], paragraphs)]
