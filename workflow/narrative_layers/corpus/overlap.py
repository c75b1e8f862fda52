"""Split a text into words, in any script, and measure how much wording two texts share."""

import re
from collections.abc import Callable
from functools import lru_cache

import regex

RUN_LENGTH = 4
FRAGMENT_LETTERS = 5
_CACHED_TEXTS = 64  # each check of a reply reads it, and its excerpt, again

# Scripts without spaces are cut into pieces that are about as long as a word. Each cut depends on
# the letters beside it alone, so that the same phrase gives the same pieces wherever it stands.
_THAI_LIKE = r"\p{Line_Break=Complex_Context}"  # also Lao, Khmer and Burmese
_SYLLABLE_START = r"\p{Logical_Order_Exception}|\p{L}[\p{M}\u0e30\u0e32\u0e33\u0eb0\u0eb2]"
_SPACED = rf"[\w--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_THAI_LIKE}]]"
_WORD = regex.compile(
    rf"""
      {_SPACED}+(?:'{_SPACED}+)*
    | \p{{Han}}\p{{M}}*
    | \p{{Hiragana}}[\p{{Hiragana}}\u30fc]{{0,3}}
    | \p{{Katakana}}[\p{{Katakana}}\u30fc]*
    | \p{{Logical_Order_Exception}}?{_THAI_LIKE}(?:(?!{_SYLLABLE_START}){_THAI_LIKE})*
    """,
    regex.VERBOSE | regex.VERSION1,
)
# In plain Latin and Cyrillic text, this finds the same words several times as fast.
_PLAIN_WORD = re.compile(r"\w+(?:'\w+)*")
# Any character on which `_PLAIN_WORD` and `_WORD` might disagree.
_NOT_PLAIN = re.compile(r"[^\x00-\xb1\xb4-\xb8\xba\xbb\xbf-\u02af\u0400-\u0482\u2010-\u203a]")
_SYLLABLE_SIGN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]")


def _find_words(text: str) -> list[str]:
    text = text.replace("\u2019", "'")
    is_plain = text.isascii() or not _NOT_PLAIN.search(text)
    found: list[str] = (_PLAIN_WORD if is_plain else _WORD).findall(text)
    return found


def replace_words(text: str, change: Callable[[str], str]) -> str:
    """In a script without spaces, one is put after each changed word, to keep it apart."""

    def changed(match: regex.Match[str]) -> str:
        if (new := change(match[0])) == match[0]:
            return text[match.start() : match.end()]
        return f"{new} " if text[match.end() : match.end() + 1].isalpha() else new

    result: str = _WORD.sub(changed, regex.sub(r"(?<=\w)\u2019(?=\w)", "'", text))
    return result


def count_words(text: str) -> int:
    return len(_find_words(text))


@lru_cache(maxsize=_CACHED_TEXTS)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_find_words(text.casefold()))


def words(text: str) -> list[str]:
    """In lower case. A Chinese character counts as a word, and so does a Thai syllable."""
    return list(_words(text))


@lru_cache(maxsize=_CACHED_TEXTS)
def spelt_out(text: str) -> str:
    """The words, with each Chinese character or other sign for a syllable written three times. A
    word is then about as long as in English, so limits in letters suit every script."""
    tripled: str = _SYLLABLE_SIGN.sub(r"\g<0>" * 3, " ".join(words(text)))
    return tripled


@lru_cache(maxsize=_CACHED_TEXTS)
def fragments(text: str) -> frozenset[str]:
    """Runs of five letters or spaces. Unlike words, they survive a change of tense or case."""
    letters = spelt_out(text)
    starts = range(max(1, len(letters) - FRAGMENT_LETTERS + 1))
    return frozenset([letters[i : i + FRAGMENT_LETTERS] for i in starts])


def word_runs(tokens: list[str], length: int = RUN_LENGTH) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[i:] for i in range(length)), strict=False))


def copied_share(original: str, rewrite: str) -> float:
    """The share of the original's distinct four-word runs that the rewrite contains."""
    source = words(original)
    length = min(RUN_LENGTH, len(source))
    runs = set(word_runs(source, length))
    return len(runs.intersection(word_runs(words(rewrite), length))) / len(runs)
