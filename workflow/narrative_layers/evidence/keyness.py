"""Which words and marks set an author apart, from one work or narrative to the next?

The unit is the cell, not the word, so a name that fills one book counts for little. That is the
advice of Lijffijt and others (2016), "Significance testing of word frequencies in corpora".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import regex

from narrative_layers.corpus.overlap import words
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.permutation import share_at_most, true_and_shuffled
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.evidence import significant
from narrative_layers.formats.words import FALSE_DISCOVERIES, LEAST_SCORE, MOST_TERMS, SHUFFLES
from narrative_layers.geometry.arrays import Floats, Ints, group_sums, without_means

_MARK = regex.compile(r"(?!(?<=\w)['\u2019]\w)[\p{P}--_]", regex.VERSION1)
_SHORT_CELLS = 0.1  # the share of the cells that may stay shorter than the rest


def _rates(texts: Sequence[str], design: Design) -> tuple[list[str], Floats, Floats]:
    """The terms that most cells have, their rates in each cell, and each cell's words."""
    counts = [Counter[str]() for _ in design.cell_sizes]
    lengths = np.zeros(len(counts))
    for text, cell in zip(texts, design.cell, strict=True):
        found = words(text)
        counts[cell].update(found + _MARK.findall(text))
        lengths[cell] += len(found)
    spread = Counter(term for own in counts for term in own)
    terms = [term for term, cells in spread.most_common(MOST_TERMS) if cells > 1]
    column = {term: number for number, term in enumerate(terms)}
    table = np.zeros((len(counts), len(terms)))
    for row, own in zip(table, counts, strict=True):
        kept = own.keys() & column.keys()
        row[[column[term] for term in kept]] = [own[term] for term in kept]
    return terms, table / lengths.clip(1)[:, None], lengths.clip(1)


def _levelled(rates: Floats, lengths: Floats, seed: int) -> tuple[Floats, Floats]:
    """The rates in a random sample of each cell, about as long as the shortest cells.

    Shuffling assumes that cells are alike but for their author. Without this, the steadier rates of
    an author with more words would pass for habits.
    """
    sampled = np.minimum(lengths, np.quantile(lengths, _SHORT_CELLS))
    counts = np.rint(rates * lengths[:, None]).astype(int)
    kept = np.random.default_rng(seed).binomial(counts, (sampled / lengths)[:, None])
    return kept / sampled[:, None], sampled


def _welch(values: Floats, typical: Floats, lengths: Floats, authors: Ints) -> Floats:
    """Authors x terms: Welch's t between an author's cells and all the others.

    The others' variance is taken within their authors. A few works can agree closely by luck, so
    the author's own is at least that, and at least what counting a `typical` rate would give.
    """
    count, sums = np.bincount(authors)[:, None], group_sums(values, authors)
    squares, freedom = group_sums(values**2, authors) - sums**2 / count, count - 1
    others = (squares.sum(axis=0) - squares) / (freedom.sum() - freedom).clip(1)
    counting = typical * np.bincount(authors, 1 / lengths)[:, None] / count
    own = np.maximum(np.maximum(squares / freedom.clip(1), others), counting)
    rest = len(authors) - count
    lead = sums / count - (sums.sum(axis=0) - sums) / rest
    return np.asarray(
        np.where(count > 1, lead / np.sqrt((own / count + others / rest).clip(1e-20)), 0)
    )


def _high(scores: Floats) -> list[Floats]:
    """For each author, the sizes of the scores that could be listed."""
    return [own[own >= LEAST_SCORE] for own in np.abs(scores)]


def key_terms(texts: Sequence[str], design: Design, settings: Settings) -> Iterator[dict[str, Any]]:
    """Each author's terms, as far down as few of them would have scored so high by chance."""
    terms, rates, lengths = _rates(texts, design)
    if design.why_confounded() or not terms:
        return
    strata, authors = design.strata("author"), design.of_cell["author"]
    tested, lengths = _levelled(rates, lengths, settings.seed)
    score = partial(_welch, without_means(tested, strata), tested.mean(axis=0), lengths)
    _, *blocks = true_and_shuffled(
        design, "author", Settings(permutations=SHUFFLES, seed=settings.seed)
    )
    shuffles = np.random.default_rng(settings.seed).permutation(np.concatenate(blocks))[:SHUFFLES]
    names, places = list(dict.fromkeys(design.labels["author"])), np.arange(1, len(terms) + 1)
    scores, shuffled = score(authors), [_high(score(labeling)) for labeling in shuffles]
    # One of many authors would often get a term by luck. So the study as a whole must pass a test.
    totals = np.array([sum(own @ own for own in high) for high in [_high(scores), *shuffled]])
    if not significant(share_at_most(-totals, -totals[0])):
        return
    for author, name in enumerate(names):
        by_luck = np.sort(np.concatenate([high[author] for high in shuffled]))
        order = np.argsort(-np.abs(scores[author]), kind="stable")
        ranked = np.abs(scores[author, order])
        reached = len(by_luck) - np.searchsorted(by_luck, ranked - 1e-9)
        # The true labels count as one more arrangement, as in any permutation test.
        false_share = (reached + places) / (len(shuffles) + 1) / places
        passes = (false_share <= FALSE_DISCOVERIES) & (ranked >= LEAST_SCORE)
        own = authors == author
        peers = np.isin(strata, strata[own]) & ~own
        for term in order[: places[passes].max(initial=0)]:
            yield {
                "author": name,
                "term": terms[term],
                "rate": 1000 * rates[own, term].mean(),
                "rate_elsewhere": 1000 * rates[peers, term].mean(),
                "score": scores[author, term],
            }
