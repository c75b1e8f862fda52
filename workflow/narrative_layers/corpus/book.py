"""The author's own words in a book: no licence, title page, contents, heading or note."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

import regex

from narrative_layers.corpus.overlap import words

LONGEST_WRAPPED_LINE = 120  # in characters
LONGEST_TITLE = 80
LARGEST_PREFACE = 0.25  # of the book; a longer one is the work, under a heading that misleads

# Project Gutenberg's markers, of today and of the 1990s.
_START = regex.compile(
    r"(?im)^ *(?:\*{3} ?START OF TH\w+ PROJECT GUTENBERG(?:[^*]{0,300}\*{3})?"
    r"|\*END\W*THE SMALL PRINT).*"
)
_END = regex.compile(r"(?im)^[* ]*(?:The )?End of (?:th\w+ )?Project Gutenberg")
_CREDIT = regex.compile(
    r"(?i)project gutenberg|\be-?text\b|proofreading team|transcriber\S* note|all rights reserved"
    r"|^(?:(?:produced|transcribed) (?:by|from)|copyright|author of)\b"
)
# Illustrations, footnotes and their marks, and stage directions. A translator's [the] stays.
_INSERTION = regex.compile(
    r"""  \[(?=_?\p{Lu}[^\]]*[.:]) (?:[^\[\]]|\[[^\[\]]*\]){1,5000}+ \]
        | \[(?<=^[ ]*\[) [^\[\]]{1,5000}+ \]$
        | (?<=\S) (?: \[(?:\d+|\p{Lu}|\*)\] | [ ]?\{\*?\w{1,5}\} | \s?\(\*\d+\) )
    """,
    regex.VERBOSE | regex.MULTILINE,
)
# A footnote, a bracket that is never closed, or a row of stars.
_NOT_PROSE = regex.compile(r"\[\w{1,3}\]\s+\P{Ll}|\{\*?\w{1,5}\}|\(\*\d+\)|\[[^\]]*$|~~|[\W_]*$")
_SPEAKER = regex.compile(
    r"""^(?: (?:[\d\p{Lu}]\p{L}*[ ]){0,2} \p{Lu}\p{L}*[.:] \n
           | (?!MRS?\.|DR\.|ST\.|[IVXLC]+\.) (?:\p{Lu}+[ ]){0,2} \p{Lu}{2,}[.:] [ ]
         ) (?=.*\p{Ll})
    """,
    regex.VERBOSE | regex.DOTALL,
)
_NUMBERED = regex.compile(
    r"""\s*(?: (?i:chapter|book|part|volume|act|scene|canto|letter|chapitre|kapitel|cap[ií]t[uo]lo
                  |глава|अध्याय) \s+ (?:[IVXLC]+|\d+) (?:[.:]|$|\s+\P{Ll})
             | 第\w{1,6}[章回卷] (?:\s|$) )
    """,
    regex.VERBOSE,
)
_CHAPTER_LINE = regex.compile(r"(?m)^CHAPTER [IVXLC\d]+\b[^\p{Ll}\n]*$")
_LIST_ENTRY = regex.compile(r"^\s*(?:[IVXLC]+|\d+)\.\s|[ .]{2}\d+$")
_NOT_THE_WORK = regex.compile(
    r"""(?i)[\W_]*(?:(?:the|an?|table\ of|list\ of|\w+['\u2019]s)\ )?
        (?: contents|illustrations|preface|foreword|introduction|dedication|acknowledge?ments?
          | (?:foot|end)?notes?|index|glossary|bibliography|appendix|errata|end
          | dramatis\ person\w+|persons\ represented|characters )
        (?:[\W_]*|\ (?:by|to\ the\ \w+\ edition)\b.*)""",
    regex.VERBOSE,
)
_BYLINE = regex.compile(r"(?:BY|[Bb]y) \p{Lu}")
_UNSPACED = r"[\p{Han}\p{Line_Break=Complex_Context}\u3001-\u30ff\uff01-\uff1f]"
_WRAP_WITHOUT_SPACE = regex.compile(rf"\n(?:(?<={_UNSPACED}\n)|(?<=\w-\n))\s*")
_BROKEN_SENTENCE = regex.compile(r"\n(?<=[\p{Ll},]\n)\s*\n(?=\p{Ll})")
_SPEECH = regex.compile(r"""\s*[\p{Pi}\p{Pf}„「"'\u2014].*[\p{P}]$""", regex.DOTALL)


@dataclass
class _Section:
    headings: list[str] = field(default_factory=list)
    stretches: list[list[str]] = field(default_factory=list)  # each is a run of paragraphs


def _without_licence(text: str) -> str:
    return str(_END.split(_START.split(text, maxsplit=1)[-1], maxsplit=1)[0])


def _paragraphs(text: str) -> Iterator[str]:
    in_long_lines = sum(len(line) for line in text.split("\n") if len(line) > LONGEST_WRAPPED_LINE)
    is_wrapped = in_long_lines < len(text) / 2
    text = _BROKEN_SENTENCE.sub("\n", _INSERTION.sub("", text))
    text = _CHAPTER_LINE.sub(r"\n\g<0>\n", text)  # some lack the blank line before or after
    for block in regex.split(r"\n\s*\n", text):
        block = block.strip("\n").rstrip()
        for paragraph in [block] if is_wrapped else block.split("\n"):
            yield paragraph if _NUMBERED.match(paragraph) else _SPEAKER.sub("", paragraph)


def unwrapped(paragraph: str) -> str:
    return " ".join(_WRAP_WITHOUT_SPACE.sub("", paragraph).split())


def _if_unusual(trait: Callable[[str], bool], paragraphs: list[str]) -> Callable[[str], bool]:
    """A trait sets a paragraph apart only in a book whose text mostly lacks it."""
    is_usual = 2 * sum(len(p) for p in paragraphs if trait(p)) > sum(map(len, paragraphs))
    return (lambda _: False) if is_usual else trait


def _is_list(paragraph: str) -> bool:
    lines = paragraph.split("\n")
    entries = sum(bool(_NUMBERED.match(line) or _LIST_ENTRY.search(line)) for line in lines)
    return entries > len(lines) / 2 and max(map(len, lines)) <= LONGEST_TITLE


def _looks_like_a_title(line: str) -> bool:
    """One with a full stop, or a chapter's summary: topics with dashes between them."""
    dashes = len(regex.findall("--+|\N{EM DASH}", line))
    if dashes >= max(4, len(line.split()) / 10):
        return True
    capitals = [word[0].isupper() for word in line.split() if len(word) > 3]
    return len(line) <= LONGEST_TITLE and line[-1] == "." and all(capitals) and any(capitals)


def _sections(paragraphs: list[str]) -> list[_Section]:
    in_capitals = _if_unusual(str.isupper, paragraphs)
    is_listed = _if_unusual(_is_list, paragraphs)
    is_indented = _if_unusual(lambda p: p[0].isspace(), paragraphs)
    is_unfinished = _if_unusual(lambda p: p.rstrip("_")[-1:].isalnum(), paragraphs)
    sections = [_Section()]
    for paragraph in paragraphs:
        line, section = unwrapped(paragraph), sections[-1]
        follows_heading = not section.stretches
        is_heading = not _SPEECH.match(line) and (
            in_capitals(paragraph)
            or is_listed(paragraph)
            or _NOT_THE_WORK.fullmatch(line)
            or (_NUMBERED.match(line) and len(line) <= 2 * LONGEST_TITLE)
            or (is_unfinished(paragraph) and (follows_heading or len(line) <= LONGEST_TITLE))
            or (follows_heading and _looks_like_a_title(line))
        )
        if is_heading:
            if not follows_heading:
                sections.append(_Section())
            sections[-1].headings.append(line)
        elif is_indented(paragraph) or _NOT_PROSE.match(line) or _CREDIT.search(line):
            if not follows_heading:
                section.stretches.append([])
        elif follows_heading:
            section.stretches.append([line])
        else:
            section.stretches[-1].append(line)
    return sections


def _size(section: _Section) -> int:
    return sum(len(paragraph) for stretch in section.stretches for paragraph in stretch)


def _names(author: str, lines: list[str]) -> bool:
    name = " ".join(words(author))
    return len(name) > 2 and any(f" {name} " in f" {' '.join(words(line))} " for line in lines)


def _is_about(author: str, section: _Section) -> bool:
    paragraphs = [paragraph for stretch in section.stretches for paragraph in stretch]
    return _names(author, section.headings[-2:]) and _names(author, paragraphs)


def _is_apparatus(section: _Section) -> bool:
    titles = [line for line in section.headings[-2:] if not _BYLINE.match(line)]
    return any(map(_NOT_THE_WORK.fullmatch, titles[-1:]))


def _is_chapter(section: _Section) -> bool:
    """Numbered headings that follow "Contents" only list the chapters."""
    numbered = any(map(_NUMBERED.match, section.headings[-2:]))
    return numbered and not any(map(_NOT_THE_WORK.fullmatch, section.headings))


def stretches_of(book: str, author: str) -> list[list[str]]:
    """Runs of unwrapped paragraphs, which a heading or anything else that is left out divides."""
    sections = _sections([p for p in _paragraphs(_without_licence(book)) if p.strip()])
    largest = LARGEST_PREFACE * sum(map(_size, sections))
    # Collected works open with other people's essays on the author. The work follows the last.
    opening = sum(end <= largest for end in accumulate(map(_size, sections)))
    opening = next((i for i in range(opening) if _is_chapter(sections[i])), opening)
    start = max((i + 1 for i in range(opening) if _is_about(author, sections[i])), default=0)
    kept = (s for s in sections[start:] if _size(s) > largest or not _is_apparatus(s))
    return [stretch for section in kept for stretch in section.stretches if stretch]
