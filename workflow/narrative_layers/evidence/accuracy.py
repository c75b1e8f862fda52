"""How often a probe names the right class, and how sure that share is.

The classes are the authors or the narratives. A class is chosen within a stratum: a set of cells
that could have had each other's labels. A jackknife, which leaves out each narrative in turn, gives
the uncertainty.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from narrative_layers.evidence.design import Design
from narrative_layers.evidence.resampling import jackknife_groups, share_interval
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.measured import UNNAMED
from narrative_layers.geometry.arrays import Floats, Ints, Mask

TIE = 1e-9  # scores this close differ only by rounding


class Fold(NamedTuple):
    split: int
    held_out: Mask
    scores: Floats  # held-out texts x classes
    simplified: bool  # whether the simpler classifier had to stand in


@dataclass(frozen=True)
class Accuracy:
    value: float
    chance: float
    simplified: bool
    left_out: Floats  # for the jackknife: its spread, over narratives, is the accuracy's
    predicted: Ints  # splits x texts

    def columns(self, settings: Settings, least_error: float) -> dict[str, float | None]:
        """As the tables give it."""
        low, high = share_interval(self.value, self.left_out, settings.confidence, least_error)
        return {"accuracy": self.value, "low": low, "high": high, "chance": self.chance}


def best_classes(scores: Floats) -> Floats:
    """1 for each text's best class. Classes that tie, as all do at a constant layer, share it."""
    best = scores >= scores.max(axis=1, keepdims=True) - TIE
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def balanced_mean(classes: Ints, values: Floats) -> float:
    sizes = np.bincount(classes)
    return float((np.bincount(classes, values)[sizes > 0] / sizes[sizes > 0]).mean())


def counting_error(share: float, trials: float) -> float:
    """The error of a share of independent trials, which is above 0 even if all of them agree."""
    smoothed = (share * trials + 2) / (trials + 4)
    return math.sqrt(smoothed * (1 - smoothed) / trials)


def cells_by_stratum(design: Design, factor: str) -> Floats:
    """Strata x classes. A text's class is chosen among those of its stratum, such as the authors
    who tell its narrative: otherwise knowing the topic would help."""
    classes, strata = design.of_cell[factor], design.strata(factor)
    counts = np.zeros((strata.max() + 1, classes.max() + 1))
    np.add.at(counts, (strata, classes), 1)
    return counts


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


def accuracy(folds: Iterable[Fold], design: Design, factor: str, seed: int) -> Accuracy:
    """Classes count equally, and within each its cells. Chance is what the same answers would
    score if the labels were shuffled within the strata."""
    classes, strata = design.of_cell[factor], design.strata(factor)
    counts = cells_by_stratum(design, factor)
    cell_weight = 1 / counts.sum(axis=0) / counts.shape[1]  # in the balanced accuracy, by class
    luck = counts / counts.sum(axis=1, keepdims=True) * cell_weight

    hits, by_luck, simplified = np.zeros(len(design)), np.zeros(len(design)), False
    predicted: dict[int, Ints] = {}
    for split, held_out, scores, simple in folds:
        odds = luck[strata[design.cell[held_out]]]
        named = best_classes(np.where(odds > 0, scores, -np.inf))
        by_luck[held_out] += (named * odds).sum(axis=1)
        hits[held_out] += named[np.arange(len(named)), design.of_text[factor][held_out]]
        guesses = predicted.setdefault(split, np.full(len(design), UNNAMED))
        guesses[held_out] = np.where(named.max(axis=1) == 1, named.argmax(axis=1), UNNAMED)
        simplified |= simple
    correct = np.bincount(design.cell, hits / len(predicted)) / design.cell_sizes
    value = balanced_mean(classes, correct)
    chance = round(float(by_luck / len(predicted) @ (1 / design.cell_sizes[design.cell])), 12)

    # A narrative with few authors to choose from is easy, which is no reason for a wide interval.
    above_guessing = correct - 1 / np.count_nonzero(counts, axis=1)[strata]
    units = jackknife_groups(_independent_units(design, factor), seed)
    kept = units != np.unique(units)[:, None]
    left_out = np.array([balanced_mean(classes[k], above_guessing[k]) for k in kept if k.any()])
    if factor == "author":
        left_out *= _shared_luck(value, chance, design.nested) ** 0.5
    return Accuracy(value, chance, simplified, left_out, np.array(list(predicted.values())))
