"""Find a Project Gutenberg book's front and back matter: prefaces, contents, notes and the like.

Such a section is called an addition here. Two signs give one away: its heading, and how often it
names the author, as an editor does and a novelist does not. `find_work` puts them together.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from narrative_layers.corpus.headings import (
    ESSAY,
    LIKE_AN_ESSAY,
    LIST,
    NUMBERED,
    NUMERAL,
    THE_END,
)
from narrative_layers.corpus.overlap import words
from narrative_layers.corpus.sections import Section

# As shares of the book.
LARGEST_ESSAY = 0.25  # unless it names the author, a longer one is the work itself
LARGEST_INTERRUPTION = 0.1  # this much ordinary text ends the search for front or back matter
LARGEST_AFTERWORD = 0.05  # after "The End"
LARGEST_TITLE_PAGES = 0.02
# In characters.
LONGEST_SCRAP = 500  # a section of a title page
LONGEST_LIST = 4_000
SHORTEST_CHAPTER = 1_000
CHARACTERS_A_MENTION = 3_000  # an essay on the author gives the name at least this often
MORE_MENTIONS = 4  # and this many times as often as the work does


@dataclass(frozen=True)
class Signs:
    """What suggests that one section was added to the work."""

    size: int
    mentions: int  # of the author, by name
    is_about_author: bool
    is_chapter: bool
    is_addition: bool  # its heading says so plainly
    may_be_addition: bool  # its heading hints at it


def _is_numbered(heading: str) -> bool:
    return bool(NUMBERED.match(heading) or NUMERAL.fullmatch(heading))


def _names_of_section(headings: list[str], title: str) -> list[str]:
    """The last three headings above a section, other than the book's title.

    A heading that follows a number is left out, because a chapter may be called "Introduction".
    Three or more numbers in a row are a table of contents, though, and number no chapter here.
    """
    is_list = sum(map(_is_numbered, headings)) > 2
    return [
        heading
        for above, heading in list(pairwise(["", *headings]))[-3:]
        if (is_list or not _is_numbered(above)) and words(heading) != words(title)
    ]


def _signs(section: Section, book_size: int, surname: re.Pattern[str], title: str) -> Signs:
    size, names = section.size, _names_of_section(section.headings, title)
    mentions = len(surname.findall(section.body))
    is_about_author = mentions >= max(2, size / CHARACTERS_A_MENTION)
    may_be_essay = is_about_author or size <= LARGEST_ESSAY * book_size
    has_hint = any(
        LIKE_AN_ESSAY.match(name) or (mentions and surname.search(name)) for name in names
    )
    is_chapter = any(map(NUMBERED.match, section.headings[-2:])) and not any(
        map(ESSAY.fullmatch, names[-1:])
    )
    is_list = size <= LONGEST_LIST and any(map(LIST.fullmatch, names[-1:]))
    is_essay = may_be_essay and not is_chapter and any(map(ESSAY.fullmatch, names))
    return Signs(
        size=size,
        mentions=mentions,
        is_about_author=is_about_author,
        is_chapter=is_chapter and size >= SHORTEST_CHAPTER,
        is_addition=is_list or is_essay,
        may_be_addition=is_list or (may_be_essay and has_hint),
    )


def _mark_subsections(sections: list[Section], signs: list[Signs], book_size: int) -> None:
    """If a major heading such as "Notes" marks an addition, its subsections are additions too."""
    majors = [index for index, section in enumerate(sections) if section.is_major]
    for start, end in pairwise([*majors, len(sections)]):
        parts = signs[start:end]
        is_essay = parts[0].is_addition and any(map(ESSAY.fullmatch, sections[start].headings))
        is_small = sum(part.size for part in parts) <= LARGEST_ESSAY * book_size
        if is_essay and is_small and not any(part.is_chapter for part in parts):
            signs[start:end] = [replace(p, is_addition=True, may_be_addition=True) for p in parts]


def _count_added(signs: Iterable[Signs], book_size: int, from_front: bool, by_name: bool) -> int:
    """How many sections at one end of the book are front or back matter.

    We walk inwards, adding the length of each section that seems added and subtracting that of
    the others. The cut is where this sum, `lead`, is highest.
    """
    lead = best = reach = 0
    # With `by_name`, naming the author often is a sign too, but only below a heading such as
    # "Notes". From the back we meet that heading last, so the name has to count from the start.
    name_counts = by_name and not from_front
    for count, section in enumerate(signs, 1):
        if from_front and section.is_chapter:
            break
        name_counts |= by_name and section.may_be_addition
        is_added = section.may_be_addition or (name_counts and section.is_about_author)
        # A section that is plainly added goes anyway. Its weight is capped, so that a long index
        # cannot pull a real chapter into the cut.
        weight = min(section.size, LONGEST_LIST) if section.is_addition else section.size
        lead += weight if is_added else -weight
        if lead >= best and (is_added if from_front else section.may_be_addition):
            best, reach = lead, count
        if best - lead > LARGEST_INTERRUPTION * book_size:
            break
    return reach


def _rate_of_mentions(signs: Sequence[Signs]) -> float:
    return sum(each.mentions for each in signs) / max(1, sum(each.size for each in signs))


def _surname(authors: Iterable[str]) -> re.Pattern[str]:
    """Matches any author's surname, from "Jane Austen" or "Austen, Jane (1775-1817)"."""
    surnames = {
        found[-1].capitalize()
        for author in authors
        if (found := re.findall(r"[^\W\d_]{3,}", re.split(r"[,(]", author)[0]))
    }
    spellings = "|".join(sorted(surnames | {name.upper() for name in surnames}))
    return re.compile(rf"(?:{spellings or '(?!)'})\b")


def find_work(sections: list[Section], authors: list[str], title: str) -> tuple[range, set[int]]:
    """The sections between the front and the back matter, and the additions that are among them."""
    book_size, name = sum(section.size for section in sections), _surname(authors)
    signs = [_signs(section, book_size, name, title) for section in sections]
    _mark_subsections(sections, signs, book_size)
    for by_name in (True, False):
        start = _count_added(signs, book_size, True, by_name)
        end = len(signs) - _count_added(reversed(signs[start:]), book_size, False, by_name)
        work, rest = signs[start:end], signs[:start] + signs[end:]
        # In a memoir the work itself names its author, so we try again without that sign.
        if work and _rate_of_mentions(rest) >= MORE_MENTIONS * _rate_of_mentions(work):
            break
    if not any(section.size for section in work):
        start, end = 0, len(signs)
    # A title page is a few scraps of text before the first section of any length.
    scraps = 0
    for index in range(start, end):
        size = 0 if signs[index].is_addition else signs[index].size
        scraps += size
        if size > LONGEST_SCRAP or scraps > LARGEST_TITLE_PAGES * book_size:
            start = index
            break
    # A little text after "The End" is the publisher's.
    after = 0
    for index in reversed(range(start, end)):
        if (after := after + signs[index].size) > LARGEST_AFTERWORD * book_size:
            break
        if any(map(THE_END.fullmatch, sections[index].headings[:1])):
            end = index
    return range(start, end), {index for index in range(start, end) if signs[index].is_addition}
