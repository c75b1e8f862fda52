"""A ridge classifier that names one factor for levels of the other that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from scipy.special import stdtr

from narrative_layers.evidence.resampling import jackknife_error, jackknife_groups, margin
from narrative_layers.geometry.arrays import Floats, Ints, centre

Mask = NDArray[np.bool_]
# Every text's features, with anything learned (a vocabulary) taken from the masked texts alone.
Features = Callable[[Mask], NDArray[np.floating]]
PENALTY = 100.0


@dataclass(frozen=True)
class Probe:
    accuracy: float
    chance: float
    margin: float
    p_value: float
    texts: int


def predict(features: NDArray[np.floating], labels: Ints, train: Mask, test: Mask) -> Ints:
    """Ridge on standardised features, with classes weighted equally."""
    classes, codes, sizes = np.unique(labels[train], return_inverse=True, return_counts=True)
    weights = len(codes) / (len(classes) * sizes[codes])
    deviation = centre(features[train]).std(axis=0)
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
    mean = weights @ features[train] / weights.sum()
    root = np.sqrt(weights)[:, None]
    x = (features[train] - mean) * scale * root
    # Equal class weights give every class the same intercept, so it is left out.
    y = np.where(codes[:, None] == np.arange(len(classes)), root, -root)
    wide = x.shape[1] > len(x)
    gram = x @ x.T if wide else x.T @ x
    gram[np.diag_indices_from(gram)] += PENALTY
    solution = solve(gram, y if wide else x.T @ y, assume_a="pos", overwrite_a=True)
    scores = (features[test] - mean) * scale @ (x.T @ solution if wide else solution)
    predicted: Ints = classes[scores.argmax(axis=1)]
    return predicted


def _balanced_accuracy(labels: Ints, correct: Mask) -> float:
    sizes = np.bincount(labels)
    return float((np.bincount(labels, correct)[sizes > 0] / sizes[sizes > 0]).mean())


def probe(
    features: Features, labels: Ints, groups: Ints, folds: int, confidence: float, seed: int
) -> Probe | None:
    """None when fewer than two classes occur in more than one fold."""
    fold = (np.random.default_rng(seed).permutation(groups.max() + 1) % folds)[groups]
    in_fold = np.zeros((labels.max() + 1, fold.max() + 1), dtype=bool)
    in_fold[labels, fold] = True
    learnable = in_fold.sum(axis=1) > 1
    if learnable.sum() < 2:
        return None
    used = learnable[labels]
    correct = np.zeros(len(labels), dtype=bool)
    for held_out in np.unique(fold[used]):
        train, test = used & (fold != held_out), used & (fold == held_out)
        correct[test] = predict(features(train), labels, train, test) == labels[test]
    labels, correct, units = labels[used], correct[used], jackknife_groups(groups[used], seed)
    accuracy, chance = _balanced_accuracy(labels, correct), float(1 / learnable.sum())
    left_out: Floats = np.array(
        [_balanced_accuracy(labels[units != u], correct[units != u]) for u in np.unique(units)]
    )
    # Folds train on each other, which the jackknife cannot see. Under chance, that up to doubles
    # the variance of guessing once for each cell.
    cells = len(np.unique(np.column_stack([labels, groups[used]]), axis=0))
    least = np.sqrt(2 * chance * (1 - chance) / cells)
    error = max(jackknife_error(left_out), least)
    p_value = float(stdtr(len(left_out) - 1, (chance - accuracy) / error))
    return Probe(accuracy, chance, margin(left_out, confidence, least), p_value, int(used.sum()))
