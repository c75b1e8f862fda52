"""Which texts the probe holds out together."""

import numpy as np

from narrative_layers.geometry.arrays import Ints

# Which groups share a fold matters less, and fitting costs more, the more texts there are.
_TEXTS_IN_ALL_SPLITS = 3000
_FEWEST_SPLITS, _MOST_SPLITS = 2, 10


def splits(classes: Ints, groups: Ints, folds: int, texts: int, seed: int) -> list[Ints]:
    """Splits for repeated cross-validation. Each gives the fold of every group, kept whole.

    `classes` and `groups` give each cell's. Every class is spread evenly over the folds: with
    three books by each author, there are three folds, and each holds one book by every author.
    """
    groups_of_class = np.bincount(classes)
    folds = min(folds, int(groups_of_class.max()))
    members = np.split(classes[np.argsort(groups)], np.bincount(groups).cumsum()[:-1])
    rarity = np.array([groups_of_class[own].min() for own in members])
    random, found = np.random.default_rng(seed), {}
    for _ in range(np.clip(_TEXTS_IN_ALL_SPLITS // texts, _FEWEST_SPLITS, _MOST_SPLITS)):
        share = np.zeros((folds, len(groups_of_class)))  # of each class that is in each fold
        fold_of = np.empty(len(members), dtype=np.intp)
        # The groups of rare classes choose first, since those have the fewest ways to be spread.
        for group in np.argsort(rarity + random.random(len(members))):
            own = members[group]
            crowding = (share[:, own] / groups_of_class[own]).sum(axis=1).round(12)
            fold_of[group] = fold = np.lexsort((share.sum(axis=1).round(9), crowding))[0]
            share[fold, own] += 1 / groups_of_class[own]
        found[frozenset((fold_of == fold).tobytes() for fold in range(folds))] = fold_of
    return list(found.values())
