"""Who wrote this work? The probe's scores for several of its passages, taken together.

A fold holds each author's score for every passage that was held out in it. Where the texts are
passages of books, each cell is one work.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from narrative_layers.evidence.accuracy import TIE, Fold, accuracy, cells_by_stratum, counting_error
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.probe import Features, Probe, class_scores
from narrative_layers.evidence.resampling import least_error
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints, group_means

PASSAGES = (1, 2, 5, 10, 25, 50, 100, 250, 500, 1000)  # and then all that the longest work has
NEAREST = ("first", "second", "third")


def _taken_together(fold: Fold, cells: Ints, passages: int) -> Fold:
    """Give each passage the summed scores of itself and the next ones of its work, going round to
    the first after the last. A shorter work gives all that it has."""
    _, works, sizes = np.unique(cells[fold.held_out], return_inverse=True, return_counts=True)
    order = np.argsort(works, kind="stable")
    size, start = sizes[works[order]], (sizes.cumsum() - sizes)[works[order]]
    is_known = np.isfinite(fold.scores[0])
    running = np.cumsum(np.where(is_known, fold.scores[order], 0), axis=0)
    running = np.vstack([np.zeros(len(is_known)), running])
    first = np.arange(len(order))
    end = first + np.minimum(passages, size)
    beyond = (end - start - size).clip(0)
    summed = np.empty_like(fold.scores)
    summed[order] = (
        running[end - beyond] - running[first] + running[start + beyond] - running[start]
    )
    return fold._replace(scores=np.where(is_known, summed, -np.inf))


def by_length(
    probe: Probe, folds: Sequence[Fold], words: Floats | None, settings: Settings
) -> Iterator[dict[str, Any]]:
    """The rows of lengths.csv. `words` is the length of each of the probe's texts."""
    design, sizes = probe.design, probe.design.cell_sizes
    for passages in [*(count for count in PASSAGES if count < sizes.max()), int(sizes.max())]:
        together = (_taken_together(fold, design.cell, passages) for fold in folds)
        found = accuracy(together, design, "author", settings.seed)
        taken, length = np.minimum(passages, sizes), None
        if words is not None:
            length = round((taken * np.bincount(design.cell, words) / sizes).mean())
        # Two dozen works that are all named rightly do not make an accuracy certain.
        error = max(least_error(design), counting_error(found.value, (sizes / taken).sum()))
        yield {"passages": passages, "words": length, **found.columns(settings, error)}


def _ranked(
    scores: Floats, works: Design, authors: list[Any], tested: bool
) -> list[dict[str, Any]]:
    """A row for each work. Authors who tie, as all do at a constant layer, are not named."""
    rows = []
    for own, text in zip(scores, np.unique(works.cell, return_index=True)[1].tolist(), strict=True):
        order = np.argsort(-own, kind="stable")[: len(NEAREST) + 1]
        is_ahead = np.logical_and.accumulate(own[order] - TIE > np.append(own[order[1:]], -np.inf))
        nearest = dict(zip(NEAREST, (authors[i] for i in order[is_ahead]), strict=False))
        labels = {factor: labels[text] for factor, labels in works.labels.items()}
        rows.append(labels | {"has_other_works": tested} | nearest)
    return rows


def whole_works(
    probe: Probe, folds: Sequence[Fold], features: Features, sample: Sample
) -> list[dict[str, Any]]:
    """The rows of works.csv: each work's nearest authors, by the mean score of all its passages."""
    design, authors = probe.design, list(dict.fromkeys(probe.design.labels["author"]))
    totals = np.zeros((len(design), len(authors)))
    for fold in folds:
        totals[fold.held_out] += fold.scores
    is_candidate = cells_by_stratum(design, "author")[design.strata("author")] > 0
    scores = np.where(is_candidate, group_means(totals, design.cell), -np.inf)
    rows = _ranked(scores, design, authors, tested=True)

    # An author's only work, such as an anonymous one, is shown to a probe fitted on all the rest.
    author_of_cell = sample.design.of_cell["author"]
    lone = np.flatnonzero((np.bincount(author_of_cell)[author_of_cell] == 1)[sample.design.cell])
    if len(lone):
        both, works = np.append(probe.rows, lone), sample.design.subset(lone)
        is_lone = np.arange(len(both)) >= len(design)
        whole = sample.design.subset(both)
        scores = class_scores(features, both, whole, "author", ~is_lone, is_lone)[0]
        is_peer = np.zeros((whole.within.max() + 1, len(authors)), dtype=bool)
        is_peer[whole.within[whole.cell[~is_lone]], design.of_text["author"]] = True
        scores = np.where(
            is_peer[whole.within[whole.cell[is_lone]]], scores[:, : len(authors)], -np.inf
        )
        rows += _ranked(group_means(scores, works.cell), works, authors, tested=False)
    return rows


def attribution_tables(
    probe: Probe, folds: Sequence[Fold], features: Features, sample: Sample, settings: Settings
) -> dict[str, list[dict[str, Any]]]:
    """The rows of lengths.csv, and of works.csv if the texts are passages of works."""
    words = None if sample.words is None else sample.words[probe.rows]
    works = whole_works(probe, folds, features, sample) if sample.design.nested else []
    return {"lengths": list(by_length(probe, folds, words, settings)), "works": works}
