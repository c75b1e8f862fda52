"""Give every book the same quotation marks, dashes and ellipses. Editions print these differently,
and the publisher's habit would otherwise pass for the author's style."""

import re
from collections.abc import Iterator

LONGEST_QUOTED_PHRASE = 60  # in characters, where no punctuation comes before the closing mark

_SAME_EVERYWHERE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[_\u00ad\u200b]", ""),  # emphasis, and hints for breaking lines
        (r"\*(?<![\w*]\*)(\w[^*\n]{0,200})\*(?<=\S\*)", r"\1"),  # *emphasis* in stars
        (r"[\u2018\u2019\u201a\u2039\u203a\u300e\u300f`]", "'"),
        # French puts spaces « inside these marks ». German has them »the other way round«, and
        # there the same spaces are outside the marks, and must stay.
        (r"«(?:(?<![^\s(\[]«)|(?<=\w'«)) ", '"'),
        (r" »(?![^\s,;:)\].!?]|\.\.)", '"'),
        (r"[“”„«»「」]", '"'),
        (r"--+|[\u2014\u2015]+", "\N{EM DASH}"),
        (r" (?:[-\u2013] |\u2014 ?)|\u2014 ", "\N{EM DASH}"),
        (r"[\u2010-\u2013]", "-"),
        (r"…+|\.(?: ?\.){2,}", "..."),
        (r" \.\.\.", "..."),
    )
]
# A ' may open a quotation, close one after punctuation, or end a word, where it could be either a
# closing mark or an apostrophe.
_SINGLE_MARK = re.compile(
    r"""'(?: (?P<opens> (?<![\w.,;:!?]') (?=\w) (?!(?i:tis|twas|twere|twill|twould|em|\d\ds)\b) )
           | (?P<closes> (?: (?<=[.,;:!?\u2014]') | (?<=[.,;:!?\u2014]"') ) (?!\w) )
           | (?P<ends_word> (?<=\w') (?!\w) ) )
    """,
    re.VERBOSE,
)


def _single_quotation_marks(paragraph: str) -> Iterator[int]:
    """The places of those that form a pair, which the apostrophes of 'tis and goin' do not."""
    pair: list[int] = []  # an opening mark, then any doubtful closing one, until a sure one comes
    for mark in _SINGLE_MARK.finditer(paragraph):
        if mark.lastgroup == "opens" and len(pair) != 1:
            yield from pair
            pair = [mark.start()]
        elif mark.lastgroup == "closes" and pair:
            yield from (pair[0], mark.start())
            pair = []
        elif (
            mark.lastgroup == "ends_word"
            and len(pair) == 1
            and mark.start() - pair[0] <= LONGEST_QUOTED_PHRASE
            and not re.search("['.!?]", paragraph[pair[0] + 1 : mark.start()])
        ):
            pair.append(mark.start())
    if len(pair) == 2:
        yield from pair


def _with_double_marks(paragraph: str) -> str:
    """British editions put speech in single marks, and American ones in double."""
    if not (places := list(_single_quotation_marks(paragraph))):
        return paragraph
    characters = list(paragraph)
    for place in places:
        characters[place] = '"'
    return "".join(characters)


def unify(text: str) -> str:
    """Each line of the text is a paragraph."""
    for pattern, replacement in _SAME_EVERYWHERE:
        text = pattern.sub(replacement, text)
    return "\n".join(map(_with_double_marks, text.split("\n")))
