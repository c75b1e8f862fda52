"""A linear classifier that names one factor for texts unlike those that it was fitted on."""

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
from narrative_layers.formats.measured import UNNAMED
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
    left_out: Floats  # the accuracy without each of the jackknife's units
    cell_scores: Floats  # what each cell adds to the accuracy
    class_scores: Floats  # and what each class adds
    predicted: Ints  # splits x all texts, as the whole design numbers its classes


@dataclass(frozen=True)
class HeldOut:
    hits: Floats  # for each text, the share of the splits that named it rightly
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
    choices: Mask | None = None,
) -> HeldOut:
    """Name each text's class by a classifier that has not seen the text's fold.

    `folds` has every text's fold, for each split. `choices` limits the classes that a text can be
    given, by its level of the other factor.
    """
    hits, simplified = np.zeros(len(rows)), False
    predicted = np.empty((len(folds), len(rows)), dtype=np.intp)
    for fold, guesses in zip(folds, predicted, strict=True):
        for held_out in fold == np.unique(fold)[:, None]:
            scores, simple = class_scores(features, rows, design, factor, held_out)
            if choices is not None:
                scores[~choices[design.of_text[OTHER[factor]][held_out]]] = -np.inf
            named = best_classes(scores)
            hits[held_out] += named[np.arange(len(named)), design.of_text[factor][held_out]]
            guesses[held_out] = np.where(named.max(axis=1) == 1, named.argmax(axis=1), UNNAMED)
            simplified |= simple
    return HeldOut(hits / len(folds), predicted, simplified)


def _learnable(design: Design, factor: str, by_passage: bool) -> Mask:
    """The texts whose class can be on both sides of a split, and has another to be told from."""
    if not by_passage:
        several = np.bincount(design.of_cell[factor]) > 1
        return np.asarray(several[design.of_text[factor]] & (several.sum() > 1))
    authors, several = design.of_cell["author"], design.cell_sizes > 1
    return np.asarray((several & (np.bincount(authors, several)[authors] > 1))[design.cell])


def _variance_by_luck(predicted: Ints, design: Design, luck: Floats) -> Floats:
    """Of each cell's score, if its true class were drawn at random.

    That is large if all of a cell's texts get one answer, and small if their answers are spread.
    """
    named = predicted != UNNAMED
    cells = np.broadcast_to(design.cell, predicted.shape)[named]
    (cell, _), counts = np.unique([cells, predicted[named]], axis=1, return_counts=True)
    shares = counts / (len(predicted) * design.cell_sizes[cell])
    return np.asarray((luck * np.bincount(cell, shares**2, len(luck)) - luck**2).clip(0))


def probe(
    features: Features, whole: Design, rows: Ints, factor: str, settings: Settings
) -> Probe | None:
    """On the texts at `rows`. None where too few classes can be learned.

    The folds hold out whole levels of the other factor. Works nested in authors cannot be split
    that way: there the folds hold out passages, and a passage's work is chosen among its author's.
    """
    by_passage = factor == "narrative" and whole.nested
    rows = rows[_learnable(whole.subset(rows), factor, by_passage)]
    if not len(rows):
        return None
    design = whole.subset(rows, singly=by_passage)
    classes, others = design.of_cell[factor], design.of_cell[OTHER[factor]]
    groups = np.arange(len(classes)) if by_passage else others
    choices = np.zeros((others.max() + 1, classes.max() + 1), dtype=bool)
    choices[(others, classes) if by_passage else ...] = True

    dealings = splits(classes, groups, settings.folds, len(rows), settings.seed)
    folds = [fold_of_group[groups[design.cell]] for fold_of_group in dealings]
    held_out = predict_held_out(features, rows, design, factor, folds, choices)
    correct = np.bincount(design.cell, held_out.hits) / design.cell_sizes
    luck = 1 / choices.sum(axis=1)[others]
    in_whole = np.full(classes.max() + 2, UNNAMED)  # the extra last entry keeps UNNAMED as it is
    in_whole[design.of_text[factor]] = whole.of_text[factor][rows]
    predicted = np.full((len(folds), len(whole)), UNNAMED)
    predicted[:, rows] = in_whole[held_out.predicted]

    accuracy, chance = balanced_mean(classes, correct), balanced_mean(classes, luck)
    units = jackknife_groups(classes if by_passage else others, settings.seed)
    kept = units != np.unique(units)[:, None]
    left_out = chance + np.array([balanced_mean(classes[k], (correct - luck)[k]) for k in kept])
    weights = 1 / np.bincount(classes)[classes] / (classes.max() + 1)
    # Folds train on each other's texts, which the jackknife cannot see. At chance, that can double
    # the variance that luck gives, so the error is taken to be at least that.
    by_luck = weights**2 @ _variance_by_luck(held_out.predicted, design, luck)
    least = max(np.sqrt(2 * by_luck), 1e-9)
    error = max(jackknife_error(left_out), least)
    return Probe(
        accuracy,
        chance,
        margin(left_out, settings.confidence, least),
        float(stdtr(len(left_out) - 1, (chance - accuracy) / error)),
        len(rows),
        len(np.unique(dealings[0])),
        len(dealings),
        held_out.simplified,
        left_out,
        weights * correct,
        np.bincount(classes, weights * correct).astype(np.float64),
        predicted,
    )
