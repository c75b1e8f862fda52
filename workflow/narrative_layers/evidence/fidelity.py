"""Do the imitations resemble the authors? A probe fitted on real works names their authors.

The imitations are the study's rewrites, and the real works are those of the setting `reference`.
The result is one layer's rows of fidelity.csv.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from narrative_layers.evidence.accuracy import balanced_mean, best_classes, counting_error
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.folds import splits
from narrative_layers.evidence.permutation import true_and_shuffled
from narrative_layers.evidence.probe import Features, Probe, class_scores
from narrative_layers.evidence.resampling import jackknife_groups, share_interval
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.corpus import Text
from narrative_layers.formats.fidelity import Fidelity
from narrative_layers.geometry.arrays import Floats, Ints, group_means


@dataclass
class Resemblance:
    rows: list[Fidelity]
    shuffles: list[float]  # the share of misses under the true labels, then under each shuffle


def imitations_among(texts: Sequence[Text], real: Sequence[Text]) -> Ints:
    """The rows of the study's texts that imitate an author with real works."""
    known = {text.author for text in real}
    return np.flatnonzero([text.author in known and not text.original for text in texts])


def _centred(scores: Floats, design: Design) -> Floats:
    """Subtract what all the imitations of a narrative share: their story, and the rewriter's voice.

    The probe is linear, so centring its scores is the same as centring the vectors.
    """
    strata = design.strata("author")
    means = group_means(group_means(scores, design.cell), strata)
    return np.asarray(scores - means[strata[design.cell]])


def _interval(
    correct: Floats, classes: Ints, groups: Ints, texts: int, settings: Settings
) -> tuple[float | None, float | None]:
    """Of a balanced accuracy, by a jackknife over narratives or works."""
    units = jackknife_groups(groups, settings.seed)
    kept = units != np.unique(units)[:, None]
    left_out = np.array([balanced_mean(classes[k], correct[k]) for k in kept if k.any()])
    accuracy = balanced_mean(classes, correct)
    return share_interval(accuracy, left_out, settings.confidence, counting_error(accuracy, texts))


def _on_real_works(
    features: Features, real: Sample, settings: Settings
) -> dict[Hashable, tuple[float, float | None, float | None]]:
    """By author, the accuracy on works that the probe has not seen, and its interval.

    An author with one work gets none, but stays a choice, so that chance is as for the imitations.
    """
    rows = real.distinct("author")
    design = real.design.subset(rows)
    authors, works = design.of_cell["author"], design.of_cell["narrative"]
    if np.bincount(authors).max() < 2:
        return {}
    fold_of_work = splits(authors, works, settings.folds, len(rows), settings.seed)
    probe = Probe(
        rows, design, "author", [fold[design.of_text["narrative"]] for fold in fold_of_work]
    )
    hits = np.zeros(len(rows))
    for _, held_out, scores, _ in probe.folds(features):
        own_author = design.of_text["author"][held_out]
        hits[held_out] += best_classes(scores)[np.arange(len(scores)), own_author]
    correct, found = np.bincount(design.cell, hits / len(fold_of_work)) / design.cell_sizes, {}
    for author, name in enumerate(dict.fromkeys(design.labels["author"])):
        if (own := authors == author).sum() > 1:
            texts = int(design.cell_sizes[own].sum())
            interval = _interval(correct[own], authors[own], works[own], texts, settings)
            found[name] = (float(correct[own].mean()), *interval)
    return found


def resemblance(
    features: Features, real: Sample, imitated: Design, settings: Settings
) -> Resemblance:
    """`features` has the real passages first, and then the imitations."""
    narratives = [*real.design.labels["narrative"], *imitated.labels["narrative"]]
    both = Design(narratives, [*real.design.labels["author"], *imitated.labels["author"]])
    rows, names = np.arange(len(both)), list(dict.fromkeys(both.labels["author"]))
    is_imitation = rows >= len(real.design)
    scores, _ = class_scores(features, rows, both, "author", ~is_imitation, is_imitation)
    # Cells x authors: the share of each cell's texts that were given to each author.
    named = group_means(best_classes(_centred(scores, imitated)), imitated.cell)
    uncentred = group_means(best_classes(scores), imitated.cell)

    # `imitated` numbers the authors in its own order, and the scores in that of the real works.
    number = np.array([names.index(name) for name in dict.fromkeys(imitated.labels["author"])])
    cells, stories = np.arange(len(named)), imitated.of_cell["narrative"]
    authors = number[imitated.of_cell["author"]]
    correct = named[cells, authors]
    blocks = true_and_shuffled(imitated, "author", settings)
    labelings = chain.from_iterable(number[block] for block in blocks)
    misses = [1 - balanced_mean(labels, named[cells, labels]) for labels in labelings]
    overall_low, overall_high = _interval(correct, authors, stories, len(imitated), settings)

    on_real, found = _on_real_works(features, real, settings), []
    for author in number.tolist():
        own = authors == author
        texts = int(imitated.cell_sizes[own].sum())
        low, high = _interval(correct[own], authors[own], stories[own], texts, settings)
        real_accuracy, real_low, real_high = on_real.get(names[author], (None, None, None))
        row = Fidelity(
            author=str(names[author]),
            accuracy=float(correct[own].mean()),
            real_accuracy=real_accuracy,
            chance=1 / len(names),
            low=low,
            high=high,
            real_low=real_low,
            real_high=real_high,
            named_for_others=float(named[~own, author].mean()),
            accuracy_uncentred=float(uncentred[own, author].mean()),
            overall_low=overall_low,
            overall_high=overall_high,
            note="" if names[author] in on_real else "no real accuracy: it needs two works",
        )
        found.append(row)
    return Resemblance(found, misses)
