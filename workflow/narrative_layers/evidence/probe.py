"""A linear classifier that names one factor for texts unlike those that it was fitted on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from narrative_layers.evidence import ridge
from narrative_layers.evidence.accuracy import Fold
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.folds import splits
from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints, Mask

# Every text's features. Anything learned, such as a vocabulary, comes from the given rows alone.
Features = Callable[[Ints], Floats | csr_array]


@dataclass(frozen=True)
class WithClassifier:
    """Features that come with their own classifier, in place of ridge regression."""

    features: Features
    # Takes the training texts' features, classes and cells, and the test texts' features.
    classify: Callable[[Floats, Ints, Ints, Floats], Floats]

    def __call__(self, train: Ints) -> Floats | csr_array:
        return self.features(train)


def features_at(features: Features, rows: Ints) -> Features:
    """The features of these texts, as if there were no others."""

    def narrowed(train: Ints) -> Floats | csr_array:
        return features(rows[train])[rows]

    return (
        WithClassifier(narrowed, features.classify)
        if isinstance(features, WithClassifier)
        else narrowed
    )


def class_scores(
    features: Features, rows: Ints, design: Design, factor: str, train: Mask, test: Mask
) -> tuple[Floats, bool]:
    """Test texts x classes, and whether the simpler classifier had to stand in. A class that no
    training text has scores minus infinity. `design` and the masks describe the texts at `rows`."""
    scores = np.full((test.sum(), design.of_text[factor].max() + 1), -np.inf)
    if not train.any():
        return scores, False
    known, classes = np.unique(design.of_text[factor][train], return_inverse=True)
    everything, cells = features(rows[train]), design.cell[train]
    seen, unseen = everything[rows[train]], everything[rows[test]]
    if isinstance(features, WithClassifier):
        scores[:, known] = features.classify(seen, classes, cells, unseen)
        return scores, False
    # Each class counts the same, and within it each cell. Otherwise an author would be learned
    # as the narrative that has most of the author's texts.
    weights = 1 / np.bincount(cells)[cells]
    weights *= len(weights) / len(known) / np.bincount(classes, weights)[classes]
    if isinstance(everything, np.ndarray):
        score = ridge.dense_scores
    else:
        score = ridge.centroid_scores if ridge.is_too_large(seen, classes) else ridge.sparse_scores
    scores[:, known] = score(seen, classes, weights, unseen)
    return scores, score is ridge.centroid_scores


def _learnable(design: Design, factor: str, by_passage: bool) -> Mask:
    """The texts whose class can be on both sides of a split, and has another to be told from."""
    if not by_passage:
        several = np.bincount(design.of_cell[factor]) > 1
        return np.asarray(several[design.of_text[factor]] & (several.sum() > 1))
    authors, several = design.of_cell["author"], design.cell_sizes > 1
    return np.asarray((several & (np.bincount(authors, several)[authors] > 1))[design.cell])


@dataclass(frozen=True)
class Probe:
    """Which texts a probe is tried on, and which of them it holds out together."""

    rows: Ints
    design: Design  # of the texts at `rows`
    factor: str
    splits: list[Ints]  # for each, the fold of every text

    @classmethod
    def on(
        cls, whole: Design, rows: Ints, factor: str, settings: Settings, groups: int = 1
    ) -> Self | None:
        """None where too few classes can be learned. The folds hold out whole levels of the other
        factor, or passages where works are nested in authors.

        A probe that will be fitted on one of several `groups` gets as many splits as that group's.
        """
        by_passage = factor == "narrative" and whole.nested
        rows = rows[_learnable(whole.subset(rows), factor, by_passage)]
        if not len(rows):
            return None
        design = whole.subset(rows, singly=by_passage)
        # Under `within`, leaving out one author can leave another with no rival to be taken for.
        if factor == "author" and design.within.any() and not design.has_rival().all():
            rows = rows[design.has_rival()[design.cell]]
            return cls.on(whole, rows, factor, settings, groups) if len(rows) else None
        classes = design.of_cell[factor]
        together = np.arange(len(classes)) if by_passage else design.of_cell[OTHER[factor]]
        texts = max(1, len(rows) // groups)
        fold_of_group = splits(classes, together, settings.folds, texts, settings.seed)
        return cls(rows, design, factor, [fold[together[design.cell]] for fold in fold_of_group])

    def folds(self, features: Features) -> Iterator[Fold]:
        """Score each text by a classifier that has not seen its fold."""
        for number, fold_of_text in enumerate(self.splits):
            for held_out in fold_of_text == np.unique(fold_of_text)[:, None]:
                train = ~held_out
                scored = class_scores(
                    features, self.rows, self.design, self.factor, train, held_out
                )
                yield Fold(number, held_out, *scored)
