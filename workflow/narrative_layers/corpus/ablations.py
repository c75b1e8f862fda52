"""The ablations that alter the texts: each takes away one thing, such as word order or names. The
altered texts are embedded like the real ones, which shows what the encoder relies on."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from narrative_layers.corpus.overlap import replace_words, words
from narrative_layers.formats.corpus import Text

MASK = "X"
MANY_NAMES = 0.15  # masking a larger share of words is suspect; English prose has about 0.05

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_MARKS_THAT_LEAVE_NO_GAP = regex.compile(
    rf"(?<=\w)['\u2019](?=\w)|(?<={_UNSPACED})[\p{{P}}\n]+(?={_UNSPACED})"
)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# After a letter or a comma on the same line, or after a title such as "Mr.".
_INSIDE_A_SENTENCE = regex.compile(r"(?<=(?:[\p{L}\p{M},;]|\b\p{Lu}\p{Ll}{1,2}\.) +)\p{Lu}")


@dataclass(frozen=True)
class Altered:
    texts: list[str | None]  # None for a text to which the ablation cannot apply
    obstacle: str = ""  # why not, worded to complete "3 of the texts ..."
    remark: str = ""


def _shuffled(text: str, seed: int) -> str | None:
    parts = regex.split(r"(\s+)", text.strip())
    tokens = parts[::2]
    if 2 * len(tokens) < len(words(text)):
        return None
    # Seeded by the text itself, so that adding another text changes nothing here.
    random.Random(f"{seed} {text}").shuffle(tokens)
    parts[::2] = tokens
    return "".join(parts)


def shuffled(texts: Sequence[Text], seed: int) -> Altered:
    """A word keeps the punctuation that touches it, and line breaks stay where they were."""
    obstacle = "are in a script that puts no spaces between words"
    return Altered([_shuffled(each.text, seed) for each in texts], obstacle)


def unpunctuated(texts: Sequence[Text]) -> Altered:
    joined = (_MARKS_THAT_LEAVE_NO_GAP.sub("", each.text).lower() for each in texts)
    plain = [regex.sub(r"[\p{P}\s]+", " ", text).strip() or None for text in joined]
    return Altered(plain, "hold nothing but punctuation")


def _names(texts: Sequence[Text]) -> set[str]:
    """The words that have a capital inside a sentence more often than they are in lower case."""
    surplus: Counter[str] = Counter()
    for each in texts:
        inside = {match.start() for match in _INSIDE_A_SENTENCE.finditer(each.text)}
        for match in _WORD.finditer(each.text):
            if (word := match[0]).islower():
                surplus[word] -= 1
            elif match.start() in inside and not word.isupper():  # "I" and shouting are no names
                surplus[word.lower()] += 1
    return {word for word, count in surplus.items() if count > 0}


def _has_case(text: str) -> bool:
    return 2 * len(regex.findall(r"[\p{Lu}\p{Ll}]", text)) >= len(regex.findall(r"\p{L}", text))


def function_words(texts: Sequence[Text], kept: int) -> Altered:
    """Mask all but the commonest words, as in Stamatatos's text distortion (2017).

    A word is ranked by its median rate over the narratives, so one book's hero is not among them.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for each in texts:
        counts[each.narrative].update(words(each.text))
    rates = defaultdict(list)
    for own in counts.values():
        total = own.total()
        for word, count in own.items():
            rates[word].append(count / total)
    # Short narratives lack even common words, whose median rate is then 0. Such ties go to the
    # word that is in more narratives.
    middle = len(counts) // 2
    rank = {
        word: (sorted(own, reverse=True)[middle] if len(own) > middle else 0, len(own))
        for word, own in rates.items()
        if len(own) > 1
    }
    common = set(sorted(rank, key=rank.__getitem__, reverse=True)[:kept])
    if not common:
        return Altered([None] * len(texts), "share no word with another narrative")

    def mask(word: str) -> str:
        return word if word.casefold() in common else MASK

    altered = [replace_words(each.text, mask) for each in texts]
    left = sum(own[word] for own in counts.values() for word in common)
    share = 1 - left / sum(own.total() for own in counts.values())
    return Altered(list(altered), remark=f"{share:.0%} of the words were masked")


def nameless(texts: Sequence[Text]) -> Altered:
    names, masked = _names(texts), 0

    def mask(match: regex.Match[str]) -> str:
        nonlocal masked
        is_name = not match[0].islower() and match[0].lower() in names
        masked += is_name
        return MASK if is_name else match[0]

    altered = [_WORD.sub(mask, t.text) if names and _has_case(t.text) else None for t in texts]
    share = masked / max(1, sum(len(words(each.text)) for each in texts))
    remark = f"{share:.1%} of the words were masked"
    if share > MANY_NAMES:
        remark += ", so capitals probably mark more than names here, as they do in German"
    return Altered(altered, "have no capitals inside a sentence to find names by", remark)
