"""Clean a plain text book down to the author's own prose, and count each removal in `cuts`.

A file with Project Gutenberg's markers is called an edition here: it is a whole published book,
with an editor's prefaces and notes. Any other file has usually been cleaned by its owner, and loses
far less. In both, prose stays unless there is good evidence against it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from narrative_layers.corpus.bounds import Bounds
from narrative_layers.corpus.cuts import Cuts
from narrative_layers.corpus.gutenberg import Volume, find_volumes
from narrative_layers.corpus.headings import SUMMARY
from narrative_layers.corpus.insertions import NOTE_MARK, without_insertions, without_note_marks
from narrative_layers.corpus.matter import find_work
from narrative_layers.corpus.pages import rejoin_words, without_running_heads
from narrative_layers.corpus.sections import COPYRIGHT, Paragraph, Section, find_sections
from narrative_layers.files import tidy
from narrative_layers.formats.origins import Reason

LONGEST_ASIDE = 1_000  # the most characters in a credit or an epigraph

_CREDIT = re.compile(
    r"(?i)project gutenberg|\be-?text\b|proofreading team|transcriber\W?s? note|all rights reserved"
    r"|^(?:produced|transcribed) (?:by|from)\b"
)
_NOTE = re.compile(rf"({NOTE_MARK})\s")

Stretch = list[str]  # paragraphs that follow one another, with no heading between them


def _is_credit(text: str, is_edition: bool) -> bool:
    is_short = len(text) <= LONGEST_ASIDE
    return is_short and bool(COPYRIGHT.match(text) or (is_edition and _CREDIT.search(text)))


def _lacks_one_bracket(text: str) -> bool:
    """An editor's note, from which the transcriber dropped the opening or the closing bracket."""
    return (text[0] == "[" and "]" not in text) or (text[-1] == "]" and "[" not in text)


def _length_of_epigraph(paragraphs: list[Paragraph]) -> int:
    """How many indented paragraphs open the section, if far more unindented text follows them."""
    size = 0
    for count, paragraph in enumerate(paragraphs):
        if not paragraph.indent:
            return count if sum(len(each.text) for each in paragraphs[count:]) > 3 * size else 0
        size += len(paragraph.text)
        # A single indented line at the start may just be a paragraph with its first-line indent.
        if (count == 0 and len(paragraph.lines) == 1) or size > LONGEST_ASIDE:
            break
    return 0


def _prose(section: Section, marks: set[str], is_edition: bool, cuts: Cuts) -> Iterator[str]:
    for heading in section.headings:
        cuts.add(heading, Reason.HEADINGS)
    opening = 0
    if is_edition and section.headings:
        has_summary = any(map(SUMMARY.fullmatch, section.headings)) and section.paragraphs[1:]
        opening = 1 if has_summary else _length_of_epigraph(section.paragraphs)
        cuts.add("\n".join(each.text for each in section.paragraphs[:opening]), Reason.EPIGRAPHS)
    prose_indent, in_note = 0, False
    for paragraph in section.paragraphs[opening:]:
        text, indent = paragraph.text, paragraph.indent
        # A note opens with a mark that the text refers to. Indented paragraphs carry it on.
        mark = _NOTE.match(text)
        in_note = bool(mark and mark[1] in marks) or (in_note and indent > prose_indent)
        if in_note or (is_edition and _lacks_one_bracket(text)):
            cuts.add(text, Reason.NOTES)
        elif _is_credit(text, is_edition):
            cuts.add(text, Reason.LICENCE)
        else:
            prose_indent = indent
            yield text


def _read_volume(
    text: str, volume: Volume, author: str, bounds: Bounds, cuts: Cuts
) -> Iterator[Stretch]:
    text = without_insertions(rejoin_words(text), volume.is_edition, cuts)
    text, marks = without_note_marks(text, cuts)
    sections = find_sections(text)
    start, end, additions = 0, len(sections), set[int]()
    if volume.is_edition:
        authors = [author, volume.header.get("Author", "")]
        work, additions = find_work(sections, authors, volume.header.get("Title", ""))
        # Where the user has said where the text starts or ends, no rule moves that.
        start, end = start if bounds.start else work.start, end if bounds.end else work.stop

    def cut(removed: list[Section], reason: Reason) -> None:
        cuts.add("\n".join(line for s in removed for line in (*s.headings, s.body)), reason)

    cut(sections[:start], Reason.FRONT_MATTER)
    for index, section in enumerate(sections[start:end], start):
        if index in additions:
            cut([section], Reason.NOTES)
        elif prose := list(_prose(section, marks, volume.is_edition, cuts)):
            yield prose
    cut(sections[end:], Reason.BACK_MATTER)


def read_book(book: str, author: str, bounds: Bounds, cuts: Cuts) -> list[Stretch]:
    text = tidy(without_running_heads(book, cuts))
    first, last = bounds.find(text)
    volumes = find_volumes(text)
    # The user's start and end hold even where they lie outside Gutenberg's markers.
    if bounds.start:
        volumes[0] = replace(volumes[0], start=min(volumes[0].start, first))
    if bounds.end:
        volumes[-1] = replace(volumes[-1], end=max(volumes[-1].end, last))
    stretches: list[Stretch] = []
    position = 0
    for volume in volumes:
        start, end = volume.start, volume.end
        cuts.add(text[position:start], Reason.LICENCE)
        position = end
        own_start, own_end = (min(max(start, place), end) for place in (first, last))
        cuts.add(text[start:own_start], Reason.OUTSIDE_BOUNDS)
        stretches += _read_volume(text[own_start:own_end], volume, author, bounds, cuts)
        cuts.add(text[own_end:end], Reason.OUTSIDE_BOUNDS)
    cuts.add(text[position:], Reason.LICENCE)
    return stretches
