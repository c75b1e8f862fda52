"""Remove what interrupts a book's running text: notes, speakers' names and stage directions.

Each removal is counted in `cuts`. `is_edition` means that the file is a whole Project Gutenberg
book, where brackets are more likely to be an editor's.
"""

import re
from collections import Counter
from collections.abc import Iterator

import regex

from narrative_layers.corpus.cuts import Cuts, Span
from narrative_layers.corpus.headings import is_stock_heading
from narrative_layers.formats.origins import Reason

# In characters.
LONGEST_BRACKET = 10_000  # beyond this, two stray brackets would only seem to be a pair
LONGEST_USUAL_SPEECH = 800  # a play names a speaker at least this often

FEWEST_SPEECHES = 10

# The marks of footnotes: [1], [A], [45:A], {1}, <1> and (*1).
NOTE_MARK = r"\[(?:\d{1,4}|[A-Z*]|\w{1,6}:\w{1,2})\]|\{\*?\w{1,5}\}|<\d{1,3}>|\(\*\d{0,3}\)"
# Also (1), but only straight after punctuation.
_NOTE_MARK = re.compile(rf"{NOTE_MARK}|\((?<=[.,;:!?]\()\d{{1,3}}\)")
# A verse's number in the right margin.
_LINE_NUMBER = re.compile(r"   (?<=\S   )[ ]*+\d{1,4}(?=\n)")
_NAMED_INSERTION = re.compile(r"(?i)\[_?(?:illustration|(?:foot|side)?note|fu(?:ß|ss)note|page \d)")
_SENTENCE_IN_BRACKETS = re.compile(r"(?s)\[[_\"'(]?[^\W_a-z].*?[.:!?]")
_ACT_OR_SCENE = re.compile(
    r"\n[ _]{0,40}+(?:[A-Z]\w{2,12} )?(?=[AES])"
    r"(?i:act[eo]?|akt|aufzug|auftritt|scene|scène|szene|escena)\b.{0,60}\n"
)
_AFTER_DIRECTION = re.compile(r"[.:]| (?:--|\u2014)(?= )")
# A name of up to four words that opens a line, as in "Mrs. Page." or "HAMLET (aside):".
_SPEAKER = regex.compile(
    r"""\n [ ]{0,40}+ (?P<label> _?
        (?P<name> (?: (?:(?i:mrs?|dr|st|mme|mlle)|\p{Lu}|\d)\.[ ]
                    | [\p{Lu}\d][\w'\u2019-]{0,20}+,?[ ](?:\p{Ll}{2,3}[ ])? ){0,3}
                  \p{Lu}[\p{L}'\u2019-]{1,20}+ )
        (?: [.:]_? (?=\s|[-(\[\u2014]) | _[.:]
          | _?[ ]? (?P<aside> \([^()]{1,400}\) | \[[^\[\]]{1,400}\] ) [.:]?
          | (?<=\p{Lu}{2}) (?: (?=\n) | [ ]?(?:--|\u2014) ) ) )""",
    regex.VERBOSE,
)


def _bracketed(text: str, brackets: str) -> list[Span]:
    """The outermost pairs."""
    opened: list[int] = []
    spans: list[Span] = []
    for bracket in re.finditer(f"[{re.escape(brackets)}]", text):
        if bracket[0] == brackets[0]:
            opened.append(bracket.start())
        elif opened and bracket.start() - (start := opened.pop()) <= LONGEST_BRACKET:
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, bracket.end()))
    return spans


def _is_label(found: regex.Match[str]) -> bool:
    """Whether this names a speaker. The last word of a wrapped sentence can look the same, and so
    can a heading or a paragraph such as "No."."""
    text, name = found.string, found["name"]
    is_paragraph = text.startswith("\n\n", found.end()) and not name.isupper()
    return not (text[found.start() - 1].islower() or is_paragraph or is_stock_heading(name))


def _speakers(text: str, may_be_play: bool) -> list[regex.Match[str]]:
    """The names before the speeches. None, unless they recur often and take turns."""
    labels = list(filter(_is_label, _SPEAKER.finditer(text)))
    counts = Counter(label["name"] for label in labels)
    recurring = [count for count in counts.values() if count > 2]
    is_often = sum(recurring) >= max(FEWEST_SPEECHES, len(text) / LONGEST_USUAL_SPEECH)
    if not is_often or (len(recurring) < 2 and not may_be_play):
        return []
    return [
        label
        for label in labels
        if counts[label["name"]] > 1 or (label["name"].isupper() and text[label.end()] == " ")
    ]


def _in_brackets(text: str, opening: re.Pattern[str]) -> list[Span]:
    return [span for span in _bracketed(text, "[]") if opening.match(text, *span)]


def _directions(text: str, brackets: str) -> Iterator[Span]:
    for start, end in _bracketed(text, brackets):
        if not _NOTE_MARK.fullmatch(text, start, end):
            # A stop, colon or dash after a direction goes with it, unless it is in mid-sentence.
            is_in_sentence = text[max(0, start - 2) : start].strip().isalnum()
            own = None if is_in_sentence else _AFTER_DIRECTION.match(text, end)
            yield start, own.end() if own else end


def without_insertions(text: str, is_edition: bool, cuts: Cuts) -> str:
    text = cuts.remove(text, (n.span() for n in _LINE_NUMBER.finditer(text)), Reason.NOTES)
    text = "\n" + cuts.remove(text, _in_brackets(text, _NAMED_INSERTION), Reason.NOTES) + "\n"
    has_acts = bool(_ACT_OR_SCENE.search(text))
    speakers = _speakers(text, has_acts)
    # Where directions follow the names in parentheses, all parentheses hold directions.
    after_names = (label["aside"] or text[label.end() : label.end() + 3] for label in speakers)
    in_parentheses = sum(after.lstrip().startswith("(") for after in after_names)
    text = cuts.remove(text, (label.span("label") for label in speakers), Reason.SPEAKERS)
    # An interview or a diary may have such names too, but it has no stage directions.
    if not (speakers and (has_acts or is_edition)):
        # A translator's [the] stays. So does a sentence in brackets, except in a whole edition.
        comments = _in_brackets(text, _SENTENCE_IN_BRACKETS) if is_edition else []
        return cuts.remove(text, comments, Reason.NOTES)
    # A few such parentheses could be part of the speeches, so it takes several to count.
    for brackets in ["[]", "()"] if in_parentheses > max(4, len(speakers) / 100) else ["[]"]:
        text = cuts.remove(text, _directions(text, brackets), Reason.DIRECTIONS)
    # Old editions leave a direction open at the end of its line: "[Exit Ghost."
    unclosed = re.finditer(r"\[[^\[\]\n]{1,80}(?=\n)", text)
    return cuts.remove(text, (direction.span() for direction in unclosed), Reason.DIRECTIONS)


def _opens_line(mark: re.Match[str]) -> bool:
    before = mark.string[max(0, mark.start() - 40) : mark.start()].rstrip(" ")
    return before[-1:] in "\n"


def without_note_marks(text: str, cuts: Cuts) -> tuple[str, set[str]]:
    """Also gives the marks that were found. One that opens a line stays, to show its note."""
    marks = [
        mark
        for mark in _NOTE_MARK.finditer(text)
        if not _opens_line(mark) and not text[mark.end() : mark.end() + 1].isalpha()  # "[T]he"
    ]
    return cuts.remove(text, (mark.span() for mark in marks), Reason.NOTES), {m[0] for m in marks}
