"""The marks that editions print differently, which would otherwise pass for style."""

import regex

_SAME_EVERYWHERE = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[_\u00ad\u200b]", ""),  # emphasis, and hints for breaking lines
        (r"\*(?<![\w*]\*)(\w[^*]{0,200})\*(?<=\S\*)", r"\1"),
        (r"[\u2018\u2019\u201a\u2039\u203a\u300e\u300f`]", "'"),
        (r"« | »|[“”„«»「」]", '"'),
        (r" ?(?:-{2,}|[\u2014\u2015]+) ?| [-\u2013] ", "\N{EM DASH}"),
        (r"[\u2010-\u2013]", "-"),
        (r" ?(?:…+|\.(?: ?\.){2,})", "..."),
    )
]
# British editions put speech in single marks, and American ones in double, so all become double.
# A single mark counts only in a pair, which leaves the apostrophes of 'tis and goin' alone.
_SINGLE_QUOTED = regex.compile(
    r"""'(?<![\w.,;:!?]') (?!(?i:tis|twas|twere|twill|twould|em)\b)
        ( \w (?:[^']|(?<=\w)'|'(?=\w)){0,5000}? [.,;:!?\u2014]"? | \w[^'.!?]{0,60}(?<=\w) ) '(?!\w)
    """,
    regex.VERBOSE,
)


def unify(paragraph: str) -> str:
    for pattern, replacement in _SAME_EVERYWHERE:
        paragraph = pattern.sub(replacement, paragraph)
    return str(_SINGLE_QUOTED.sub(r'"\1"', paragraph))
