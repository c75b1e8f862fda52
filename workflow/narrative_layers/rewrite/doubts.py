"""Check that a retelling was cut out of its reply at the right places.

A cut may lose some of the story, or keep a title or a remark of the model's. To work in any
language, we compare fragments, which are runs of five characters: a piece of the reply counts as
story if it has fragments of the excerpt that the rest lacks. Some good replies fail too, but
another request costs less than a wrong text in the corpus.
"""

import re
import unicodedata
from itertools import accumulate
from operator import or_

from narrative_layers.corpus.overlap import fragments, words
from narrative_layers.rewrite.cleaning import Passage
from narrative_layers.rewrite.faults import Fault

# How many of the excerpt's fragments a piece needs to be possibly, and to be surely, story.
POSSIBLY_STORY = 3
SURELY_STORY = 6
MIN_OWN_WORDING = 0.15  # the share of a piece's fragments that a lenient check must find elsewhere
MIN_VERSION_SHARE = 0.1  # of the excerpt's fragments, for a part to count as a version of it
MAX_TOLD_TWICE = 0.3  # the overlap above which two such parts are two versions
VERSE_LINE_WORDS = 16  # a longer line is a paragraph of prose
GREETING_WORDS = 5  # the most in a letter's greeting or signature, or in a title

_COLONS, _COMMAS, _QUESTION_MARKS = (":", "\uff1a"), (",", "\uff0c", "،"), ("?", "\uff1f", "؟")
_LEAD_IN = re.compile(r".{0,120}?[:\uff1a](?!\d)")
RULER = re.compile(r"\n[-*_=]{3,}\n")


def shared_fragments(piece: str, source: str, rest: str = "") -> int:
    """How many of the source's fragments are in the piece but not in the rest. Those that span two
    words recur by chance, and do not count."""
    shared = (fragments(piece) & fragments(source)) - fragments(rest)
    return sum(" " not in fragment.strip() for fragment in shared)


def _blocks(text: str) -> list[str]:
    """Paragraphs and stanzas, whether or not a blank line follows a paragraph."""
    lines = text.split("\n")
    spaced = (f"\n{line}\n" if len(words(line)) > VERSE_LINE_WORDS else line for line in lines)
    return re.split(r"\n{2,}", "\n".join(spaced).strip())


def _ends_in_signature(text: str) -> bool:
    *_, farewell, name = ["", "", *filter(None, text.split("\n"))]
    return farewell.endswith(_COMMAS) and len(words(name)) <= GREETING_WORDS


def stops_mid_sentence(text: str, excerpt: str) -> bool:
    def is_open(part: str) -> bool:
        return part.endswith(_COMMAS) or unicodedata.category(part[-1:] or " ")[0] in "LMN"

    return is_open(text) and not is_open(excerpt) and not _ends_in_signature(text)


def has_outer_remark(text: str, prompt: str) -> bool:
    """Whether an opening line that ends in a colon, or the part below a last `---`, has almost no
    wording in common with the rest of the text or with the prompt."""
    first = _blocks(text)[0]
    pieces = [first] if first.endswith(_COLONS) and len(words(first)) > 2 else []
    pieces += RULER.split(text)[1:][-1:]
    return any(
        shared_fragments(piece, f"{prompt} {text.replace(piece, '', 1)}") < SURELY_STORY
        for piece in pieces
    )


def _is_story(piece: str, text: str, excerpt: str, lenient: bool) -> bool:
    rest = text.replace(piece, "", 1)
    if shared_fragments(piece, excerpt, rest) >= SURELY_STORY:
        return True
    # A model that embellishes ends on a paragraph that is new, but in the story's own words.
    enough = max(SURELY_STORY, MIN_OWN_WORDING * shared_fragments(piece, piece))
    return lenient and shared_fragments(piece, f"{excerpt} {rest}") >= enough


def _may_have_outer_remark(text: str, excerpt: str, lenient: bool) -> bool:
    """Whether the first or last paragraph may be the model's remark, or the end may be missing."""
    first, *others = _blocks(text)
    is_greeting = first.endswith(_COMMAS) and len(words(first)) <= GREETING_WORDS
    pieces = [first] if others and not is_greeting else []
    if lead_in := _LEAD_IN.match(text):
        pieces.append(lead_in[0])
    if others and not _ends_in_signature(text):
        if text.endswith(_QUESTION_MARKS) and not any(map(excerpt.count, _QUESTION_MARKS)):
            return True
        pieces.append(others[-1])
    is_story = all(_is_story(piece, text, excerpt, lenient) for piece in pieces)
    return stops_mid_sentence(text, excerpt) or not is_story


def _may_be_titled(text: str) -> bool:
    first, *others = _blocks(text)
    is_short_line = "\n" not in first and len(words(first)) <= GREETING_WORDS
    return bool(others) and is_short_line and first[-1].isalpha()


def _tells_twice(text: str, excerpt: str) -> bool:
    """Whether some line break divides the text into two parts that tell much the same things."""
    story = fragments(excerpt)
    told = [fragments(line) & story for line in text.split("\n") if line]
    heads, tails = accumulate(told, or_), list(accumulate(reversed(told[1:]), or_))
    return any(
        min(len(head), len(tail)) > MIN_VERSION_SHARE * len(story)
        and len(head & tail) > MAX_TOLD_TWICE * len(head | tail)
        for head, tail in zip(heads, reversed(tails), strict=False)
    )


def find_doubt(passage: Passage, excerpt: str, lenient: bool) -> Fault | None:
    """With `lenient`, a first or last paragraph also passes if it reuses the passage's wording."""
    text = passage.text
    if any(bracket in text and bracket not in excerpt for bracket in "<>"):
        return Fault.MARKUP
    if _tells_twice(text, excerpt):
        return Fault.OPTIONS
    if shared_fragments(f"{passage.before} {passage.after}", excerpt, text) >= POSSIBLY_STORY:
        return Fault.UNCLEAR_EDGES
    if passage.marked and shared_fragments(passage.after, f"{excerpt} {text}") >= SURELY_STORY:
        return Fault.UNCLEAR_EDGES
    if _may_be_titled(text) or (
        not passage.marked and _may_have_outer_remark(text, excerpt, lenient)
    ):
        return Fault.UNCLEAR_EDGES
    return None
