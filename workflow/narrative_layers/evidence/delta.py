"""Cosine Delta, the stylometrist's baseline: cosines between z-scored rates of common words."""

from collections.abc import Sequence

import numpy as np

from narrative_layers.evidence.controls import word_counts
from narrative_layers.evidence.probe import Features, WithClassifier
from narrative_layers.geometry.arrays import Floats, Ints, group_means


def _z_scores(values: Floats, reference: Floats) -> Floats:
    deviation = reference.std(axis=0)
    return np.asarray(
        (values - reference.mean(axis=0)) / np.where(deviation > 1e-9, deviation, np.inf)
    )


def delta_scores(train: Floats, classes: Ints, cells: Ints, test: Floats) -> Floats:
    """Test texts x classes. The rates are z-scored over the training works, and an author's profile
    is the mean of the author's works.

    The scores are cosines times the text's own norm. That changes no ranking, and it makes the mean
    score of several passages the score of those passages as one text.
    """
    _, first, cells = np.unique(cells, return_index=True, return_inverse=True)
    works = group_means(train, cells)
    profiles = group_means(_z_scores(works, works), classes[first])
    norms = np.linalg.norm(profiles, axis=1).clip(1e-12)
    return np.asarray(_z_scores(test, works) @ profiles.T / norms)


def delta_features(texts: Sequence[str], most_frequent: int) -> Features:
    counts = word_counts(texts).astype(np.float64)
    rates = (counts / counts.sum(axis=1).clip(1)[:, None]).tocsr()

    def features(train: Ints) -> Floats:
        commonest = np.argsort(-counts[train].sum(axis=0), kind="stable")[:most_frequent]
        kept = rates[:, commonest].toarray()
        return _z_scores(kept, kept[train])

    return WithClassifier(features, delta_scores)
