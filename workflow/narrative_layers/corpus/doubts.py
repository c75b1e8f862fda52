"""Warnings that the user's own texts may not be what they seem: much was cut, one story has several
titles, or markup or lost punctuation could pass for style. Each is a whole sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from narrative_layers.corpus.cuts import Cuts
from narrative_layers.corpus.labels import some_of
from narrative_layers.corpus.overlap import count_words
from narrative_layers.corpus.overview import authors_by_narrative
from narrative_layers.formats.corpus import Text
from narrative_layers.formats.origins import Reason

LARGE_LOSS = 0.1  # of a file's words, not counting its licence
FAR_SHORTER = 0.1  # of the median text's length
# An author's lack of a mark, such as the apostrophe, is suspect if this share of the other texts
# have it, and if at that rate this many of the author's own texts would.
COMMON_MARK = 0.25
FEWEST_EXPECTED = 8
NAMED = 5  # the most examples in a warning

_VOLUME_NUMBER = re.compile(
    r"(?i)\d+|(?<![^\W_])(?:[ivx]{1,4}|vol(?:ume)?|part|tome|band)(?![^\W_])"
)
_MARKUP = {
    "LaTeX": re.compile(r"\\[a-z]{2,20}\{|\\[(\[]|\$\$|\\(?:times|cdot|in|to|alpha)\b"),
    "HTML or XML": re.compile(
        r"</[a-zA-Z]\w{0,20}>|<(?:br|p|i|img|div)\b[^<>]{0,200}>|&#?\w{2,7};"
    ),
    "Markdown": re.compile(r"\*\*\w[^*]{0,200}\*\*|(?m:^)#{1,4} \w|```"),
    "characters that suggest a wrong encoding": re.compile(
        r"Ã[\x80-\xbf]|â€|\ufffd|[\x00-\x08\x0e-\x1f\x80-\x9f]"
    ),
}
_MARKS = {
    "apostrophes": re.compile(r"['\u2019](?<=\w.)\w"),
    "quotation marks": re.compile(r"[\"“”„«»「\u2018]|'(?<!\w')"),
    "commas": re.compile(r"[,\uff0c、،]"),
    "full stops": re.compile(r"[.。।]"),
    "question marks": re.compile(r"[?\uff1f؟]"),
    "dashes": re.compile(r"[\u2013\u2014]|--| - "),
    "capital letters": re.compile(r"[A-ZÀ-Þ\u0391-\u03a9\u0410-\u042f]"),
    "accented letters": re.compile(r"[À-ÖØ-öø-ž]"),
}


def large_losses(files: Sequence[Cuts], table: str) -> Iterator[str]:
    losses = []
    for cuts in files:
        removed = cuts.words.copy()
        del removed[Reason.LICENCE]
        share = removed.total() / max(1, removed.total() + cuts.words_kept)
        if share >= LARGE_LOSS:
            reason = removed.most_common(1)[0][0].replace("_", " ")
            losses.append((share, f"{cuts.file} ({share:.0%}, above all {reason})"))
    if losses:
        worst = some_of([name for _, name in sorted(losses, reverse=True)], NAMED)
        yield (
            f"Cleaning removed {LARGE_LOSS:.0%} or more of the words of {worst}. "
            f"Check those cuts in {table}."
        )


def _titles_by_author(texts: Sequence[Text]) -> dict[str, list[str]]:
    """Only the narratives that one author tells."""
    titles = defaultdict(list)
    for title, (author, *others) in authors_by_narrative(texts).items():
        if not others:
            titles[author].append(title)
    return titles


def _same_stem(titles_by_stem: dict[tuple[str, ...], list[str]]) -> list[str]:
    """The titles that share a stem, which is the words left once a suspect word is dropped."""
    return [" / ".join(titles[:5]) for titles in titles_by_stem.values() if titles[1:]]


def _words_of(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", title.casefold())


def _titles_marked_by_author(titles: dict[str, list[str]]) -> Iterator[str]:
    """Such as "Amazon-adv" and "Amazon-int", where all of an author's titles end or start alike."""
    by_stem = defaultdict(list)
    for author, own in titles.items():
        parts = [_words_of(title) for title in own]
        for edge in (-1, 0):
            shared = {words[edge] if words[1:] else "" for words in parts}
            word = shared.pop() if len(shared) == 1 else ""
            if word and (own[1:] or word in author.casefold()):
                parts = [words[1:] if edge == 0 else words[:-1] for words in parts]
        for title, words in zip(own, parts, strict=True):
            if words != _words_of(title):
                by_stem[tuple(words)].append(title)
    if pairs := _same_stem(by_stem):
        yield (
            "These titles differ only by a word that marks their author, but count as unrelated "
            f"works: {some_of(pairs, 3)}. If they tell one story, the results are wrong "
            "until they have one label. For a folder, the setting “files” gives them one."
        )


def _titles_with_volume_number(titles: dict[str, list[str]]) -> Iterator[str]:
    by_stem, authors = defaultdict(list), defaultdict(set)
    for author, own in titles.items():
        for title in own:
            if stem := tuple(_words_of(_VOLUME_NUMBER.sub(" ", title))):
                by_stem[stem].append(title)
                authors[stem].add(author)
    # Where several authors have a "letter 1" and a "letter 2", the numbers name no volumes.
    if pairs := _same_stem(
        {stem: same for stem, same in by_stem.items() if len(authors[stem]) == 1}
    ):
        yield (
            "These titles by one author differ only by a number, but count as separate works: "
            f"{some_of(pairs, NAMED)}. If they are volumes of one story, their common names "
            "and subject will pass for style. The setting “metadata” can give them one narrative."
        )


def _short_texts(texts: Sequence[Text]) -> Iterator[str]:
    lengths = [count_words(text.text) for text in texts]
    usual = median(lengths)
    short = [
        f"{t.id} ({n})" for t, n in zip(texts, lengths, strict=True) if n < FAR_SHORTER * usual
    ]
    if short:
        named = some_of(short, NAMED)
        yield f"These texts have far fewer words than the usual {usual:.0f}: {named}."


def _markup(texts: Sequence[Text]) -> Iterator[str]:
    for kind, pattern in _MARKUP.items():
        if marked := [text.id for text in texts if pattern.search(text.text)]:
            yield f"These texts hold {kind}: {some_of(marked, NAMED)}."


def _missing_marks(texts: Sequence[Text]) -> Iterator[str]:
    by_author = defaultdict(list)
    for text in texts:
        by_author[text.author].append(text.text)
    for mark, pattern in _MARKS.items():
        counts = {a: sum(bool(pattern.search(t)) for t in own) for a, own in by_author.items()}
        having, lacking = sum(counts.values()), []
        for author, own in by_author.items():
            share = having / max(1, len(texts) - len(own))
            if not counts[author] and share >= max(COMMON_MARK, FEWEST_EXPECTED / len(own)):
                lacking.append(author)
        if lacking:
            yield (
                f"No text by {some_of(lacking, NAMED)} has any {mark}, though "
                f"{having / sum(len(by_author[a]) for a in by_author.keys() - {*lacking}):.0%} of "
                "the others do. If the files lost them, that will pass for style."
            )


def find_doubts(texts: Sequence[Text]) -> list[str]:
    titles = _titles_by_author(texts)
    return [
        *_titles_marked_by_author(titles),
        *_titles_with_volume_number(titles),
        *_short_texts(texts),
        *_markup(texts),
        *_missing_marks(texts),
    ]
