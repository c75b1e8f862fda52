"""A linear classifier that names one factor for texts unlike those that it was fitted on."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from narrative_layers.evidence import ridge
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.folds import splits
from narrative_layers.evidence.resampling import jackknife_groups
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.measured import UNNAMED
from narrative_layers.geometry.arrays import Floats, Ints, Mask

# Every text's features. Anything learned, such as a vocabulary, comes from the given rows alone.
Features = Callable[[Ints], Floats | csr_array]


@dataclass(frozen=True)
class Probe:
    accuracy: float
    chance: float
    texts: int
    folds: int
    splits: int
    simplified: bool
    left_out: Floats  # for the jackknife: its spread, over narratives, is the accuracy's
    predicted: Ints  # splits x all texts, as the whole design numbers its classes


@dataclass(frozen=True)
class HeldOut:
    hits: Floats  # for each text, the share of the splits that named it rightly
    by_luck: Floats  # for each text, the `luck` of the classes that it was given
    predicted: Ints  # splits x texts
    simplified: bool


def class_scores(
    features: Features, rows: Ints, design: Design, factor: str, held_out: Mask
) -> tuple[Floats, bool]:
    """Held-out texts x classes, and whether the simpler classifier had to stand in.

    `design` and `held_out` describe the texts at `rows`.
    """
    known, classes = np.unique(design.of_text[factor][~held_out], return_inverse=True)
    # Each class counts the same, and within it each cell. Otherwise an author would be learned
    # as the narrative that has most of the author's texts.
    cells = design.cell[~held_out]
    weights = 1 / np.bincount(cells)[cells]
    weights *= len(weights) / len(known) / np.bincount(classes, weights)[classes]
    everything = features(rows[~held_out])
    train, test = everything[rows[~held_out]], everything[rows[held_out]]
    if isinstance(everything, np.ndarray):
        score = ridge.dense_scores
    else:
        score = ridge.centroid_scores if ridge.is_too_large(train, classes) else ridge.sparse_scores
    scores = np.full((held_out.sum(), design.of_text[factor].max() + 1), -np.inf)
    scores[:, known] = score(train, classes, weights, test)
    return scores, score is ridge.centroid_scores


def best_classes(scores: Floats) -> Floats:
    """1 for each text's best class. Classes that tie, as all do at a constant layer, share it."""
    best = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def balanced_mean(classes: Ints, values: Floats) -> float:
    sizes = np.bincount(classes)
    return float((np.bincount(classes, values)[sizes > 0] / sizes[sizes > 0]).mean())


def predict_held_out(
    features: Features,
    rows: Ints,
    design: Design,
    factor: str,
    folds: list[Ints],
    luck: Floats | None = None,
) -> HeldOut:
    """Name each text's class by a classifier that has not seen the text's fold.

    `folds` has every text's fold, for each split. `luck` is strata x classes: what that answer
    would score under shuffled labels. A text is given no class that its stratum lacks.
    """
    hits, by_luck, simplified = np.zeros(len(rows)), np.zeros(len(rows)), False
    strata = design.strata(factor)[design.cell]
    predicted = np.empty((len(folds), len(rows)), dtype=np.intp)
    for fold, guesses in zip(folds, predicted, strict=True):
        for held_out in fold == np.unique(fold)[:, None]:
            scores, simple = class_scores(features, rows, design, factor, held_out)
            odds = np.ones(1) if luck is None else luck[strata[held_out]]
            named = best_classes(np.where(odds > 0, scores, -np.inf))
            by_luck[held_out] += (named * odds).sum(axis=1)
            hits[held_out] += named[np.arange(len(named)), design.of_text[factor][held_out]]
            guesses[held_out] = np.where(named.max(axis=1) == 1, named.argmax(axis=1), UNNAMED)
            simplified |= simple
    return HeldOut(hits / len(folds), by_luck / len(folds), predicted, simplified)


def _learnable(design: Design, factor: str, by_passage: bool) -> Mask:
    """The texts whose class can be on both sides of a split, and has another to be told from."""
    if not by_passage:
        several = np.bincount(design.of_cell[factor]) > 1
        return np.asarray(several[design.of_text[factor]] & (several.sum() > 1))
    authors, several = design.of_cell["author"], design.cell_sizes > 1
    return np.asarray((several & (np.bincount(authors, several)[authors] > 1))[design.cell])


def _independent_units(design: Design, factor: str) -> Ints:
    """For each cell, its narrative. But an author's only two works are each named by the other, and
    so are right or wrong together: they count as one."""
    narratives, authors = design.of_cell.values()
    paired = (factor == "author") & design.of_one_author() & (np.bincount(authors)[authors] == 2)
    return np.where(paired, -1 - authors, narratives)


def _shared_luck(accuracy: float, chance: float, nested: bool) -> float:
    """The factor by which a jackknife over narratives understates the accuracy's variance.

    Narratives train on each other, so they are lucky together, and a jackknife that does not fit
    the probe again cannot see that. In simulations it doubles the variance at chance, and matters
    less the fewer mistakes there are. It fades more slowly where each author has a few works.
    """
    mistakes = min(1.0, max(0.0, 1 - accuracy) / max(1 - chance, 1e-9))  # beside those by chance
    return 1 + (math.sqrt(mistakes) if nested else mistakes)


def probe(
    features: Features, whole: Design, rows: Ints, factor: str, settings: Settings
) -> Probe | None:
    """On the texts at `rows`. None where too few classes can be learned.

    The folds hold out whole levels of the other factor, or passages where works are nested in
    authors. A text's class is chosen among those of its stratum, such as the authors who tell its
    narrative: otherwise knowing the topic would help. Chance is what the same answers would score
    if the labels were shuffled within the strata.
    """
    by_passage = factor == "narrative" and whole.nested
    rows = rows[_learnable(whole.subset(rows), factor, by_passage)]
    if not len(rows):
        return None
    design = whole.subset(rows, singly=by_passage)
    classes, strata = design.of_cell[factor], design.strata(factor)
    groups = np.arange(len(classes)) if by_passage else design.of_cell[OTHER[factor]]
    counts = np.zeros((strata.max() + 1, classes.max() + 1))
    np.add.at(counts, (strata, classes), 1)
    cell_weight = 1 / counts.sum(axis=0) / counts.shape[1]  # in the balanced accuracy, by class
    luck = counts / counts.sum(axis=1, keepdims=True) * cell_weight

    dealings = splits(classes, groups, settings.folds, len(rows), settings.seed)
    folds = [fold_of_group[groups[design.cell]] for fold_of_group in dealings]
    held_out = predict_held_out(features, rows, design, factor, folds, luck)
    correct = np.bincount(design.cell, held_out.hits) / design.cell_sizes
    in_whole = np.full(classes.max() + 2, UNNAMED)  # the extra last entry keeps UNNAMED as it is
    in_whole[design.of_text[factor]] = whole.of_text[factor][rows]
    predicted = np.full((len(folds), len(whole)), UNNAMED)
    predicted[:, rows] = in_whole[held_out.predicted]

    # A narrative with few authors to choose from is easy, which is no reason for a wide interval.
    above_guessing = correct - 1 / np.count_nonzero(counts, axis=1)[strata]
    units = jackknife_groups(_independent_units(design, factor), settings.seed)
    kept = units != np.unique(units)[:, None]
    left_out = np.array([balanced_mean(classes[k], above_guessing[k]) for k in kept])
    accuracy = balanced_mean(classes, correct)
    chance = round(float(held_out.by_luck @ (1 / design.cell_sizes[design.cell])), 12)
    if factor == "author":
        left_out *= _shared_luck(accuracy, chance, design.nested) ** 0.5
    return Probe(
        accuracy,
        chance,
        len(rows),
        len(np.unique(dealings[0])),
        len(dealings),
        held_out.simplified,
        left_out,
        predicted,
    )
