"""A linear classifier that names one factor, for levels of the other that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from narrative_layers.evidence import ridge
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.folds import splits
from narrative_layers.evidence.resampling import jackknife_error, jackknife_groups, margin
from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints, Mask

# Every text's features. Anything learned, such as a vocabulary, comes from the given rows alone.
Features = Callable[[Ints], Floats | csr_array]


@dataclass(frozen=True)
class Probe:
    accuracy: float
    chance: float
    margin: float
    p_value: float
    texts: int
    folds: int
    splits: int
    simplified: bool


def predict(
    features: Features, rows: Ints, design: Design, factor: str, held_out: Mask
) -> tuple[Ints, bool]:
    """The classes of the held-out texts, and whether the simpler classifier had to stand in.

    `design` and `held_out` describe the texts at `rows`.
    """
    known, classes = np.unique(design.of_text[factor][~held_out], return_inverse=True)
    # Each class counts the same, and within it each cell. Otherwise an author would be learned
    # as the narrative that has most of the author's texts.
    weights = 1 / design.cell_sizes[design.cell[~held_out]]
    weights *= len(weights) / len(known) / np.bincount(classes, weights)[classes]
    everything = features(rows[~held_out])
    train, test = everything[rows[~held_out]], everything[rows[held_out]]
    if isinstance(everything, np.ndarray):
        score = ridge.dense_scores
    else:
        score = ridge.centroid_scores if ridge.is_too_large(train, classes) else ridge.sparse_scores
    best = score(train, classes, weights, test).argmax(axis=1)
    return known[best], score is ridge.centroid_scores


def _balanced_accuracy(classes: Ints, correct: Floats) -> float:
    sizes = np.bincount(classes)
    return float((np.bincount(classes, correct)[sizes > 0] / sizes[sizes > 0]).mean())


def probe(
    features: Features, whole: Design, rows: Ints, factor: str, settings: Settings
) -> Probe | None:
    """On the texts at `rows`. None unless two classes each meet several levels of the other."""
    design = whole.subset(rows)
    learnable = np.bincount(design.of_cell[factor]) > 1
    if learnable.sum() < 2:
        return None
    rows = rows[learnable[design.of_text[factor]]]
    design = whole.subset(rows)
    classes, groups = design.of_cell[factor], design.of_cell[OTHER[factor]]
    dealings = splits(classes, groups, settings.folds, len(rows), settings.seed)
    hits, simplified = np.zeros(len(rows)), False
    for fold_of_group in dealings:
        fold = fold_of_group[design.of_text[OTHER[factor]]]
        for held_out in fold == np.unique(fold)[:, None]:
            predicted, simple = predict(features, rows, design, factor, held_out)
            hits[held_out] += predicted == design.of_text[factor][held_out]
            simplified |= simple
    correct = np.bincount(design.cell, hits) / design.cell_sizes / len(dealings)

    accuracy, chance = _balanced_accuracy(classes, correct), float(1 / learnable.sum())
    units = jackknife_groups(groups, settings.seed)
    left_out = np.array(
        [_balanced_accuracy(classes[units != u], correct[units != u]) for u in np.unique(units)]
    )
    # Folds train on each other's texts, which the jackknife cannot see. At chance, that can double
    # the variance of guessing once for each cell, so the error is taken to be at least that.
    guessing = chance * (1 - chance) * np.mean(1 / np.bincount(classes)) / learnable.sum()
    least = np.sqrt(2 * guessing)
    error = max(jackknife_error(left_out), least)
    return Probe(
        accuracy,
        chance,
        margin(left_out, settings.confidence, least),
        float(stdtr(len(left_out) - 1, (chance - accuracy) / error)),
        len(rows),
        len(np.unique(dealings[0])),
        len(dealings),
        simplified,
    )
