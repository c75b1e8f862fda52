"""Undoing what a printer did: running heads, page numbers, and words split at line ends."""

import re
from collections import Counter

from narrative_layers.corpus.cuts import Cuts
from narrative_layers.formats.origins import Reason

FEWEST_PAGES = 3  # a running head is on this many pages, or on two in a very short text
LONGEST_HEAD = 100  # in characters
PRINTED_BREAKS = 0.03  # if a larger share of lines end in a hyphen, a printer split the words

_LINE_END_HYPHEN = re.compile(r"-\n(?<=[^\W\d]-\n)[ \t]*+(?=([^\W\d]{1,40}))")
_LAST_WORD = re.compile(r"[^\W\d]*+")


def _without_numbers(line: str) -> str | None:
    """What a running head has in common with the others. None for a line that cannot be one."""
    bare = " ".join(re.sub(r"\d+", " ", line).split())
    is_sentence = not bare[-1:].isalnum() and not bare.isupper() and not re.search(r"\d", line)
    return None if is_sentence or len(bare) > LONGEST_HEAD else bare


def without_running_heads(text: str, cuts: Cuts) -> str:
    """A form feed ends each page of a text that was taken from a PDF."""
    if "\f" not in text:
        return text
    pages = [page.strip("\n").rstrip().splitlines() for page in text.split("\f") if page.strip()]
    for edge in (0, 0, -1, -1):  # a head or a foot may have two lines
        heads = [_without_numbers(lines[edge]) if lines else None for lines in pages]
        counts, least = Counter(heads), max(2, min(FEWEST_PAGES, len(pages) // 2))
        for lines, head in zip(pages, heads, strict=True):
            if head is not None and counts[head] >= least:
                cuts.add(lines.pop(edge), Reason.RUNNING_HEADS)
    return "\n".join("\n".join(lines).strip("\n") for lines in pages)


def rejoin_words(text: str) -> str:
    """Join words that a hyphen splits over two lines. The hyphen goes in "wais-tcoat" and stays in
    "camp-fire", which we tell apart by how the book spells those words elsewhere."""
    text = re.sub(r"[\u00ad¬]\n[ \t]*", "", text)
    breaks = [found for found in _LINE_END_HYPHEN.finditer(text) if found[1][0].islower()]
    if not breaks:
        return text
    spellings = Counter(word.strip("\"'“”‘’«»_.,;:!?()") for word in text.lower().split())  # noqa: RUF001
    halves = []
    for found in breaks:
        backwards = _LAST_WORD.match(text[max(0, found.start() - 40) : found.start()][::-1])
        halves.append((backwards[0][::-1].lower() if backwards else "", found[1].lower()))
    spellings.subtract(second for _, second in halves)
    # How much more often the book has each word without its hyphen than with it.
    leads = [spellings[a + b] - spellings[f"{a}-{b}"] for a, b in halves]
    # Most transcribers break a line only at a real hyphen. Printers break it anywhere.
    votes = sum((lead > 0) - (lead < 0) for lead in leads)
    is_printed = votes > 0 if votes else len(breaks) > max(3, PRINTED_BREAKS * text.count("\n"))
    pieces, position = [], 0
    for found, (first, second), lead in zip(breaks, halves, leads, strict=True):
        is_compound = spellings[first] > 0 and spellings[second] > 0
        is_split = lead > 0 or (lead == 0 and is_printed and not is_compound)
        pieces += [text[position : found.start()], "" if is_split else "-"]
        position = found.end()
    return "".join([*pieces, text[position:]])
