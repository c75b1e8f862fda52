"""The permutation test: whole cells change labels, within each level of the other factor."""

import numpy as np

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.resampling import CellDistances
from narrative_layers.geometry.arrays import Floats, Ints

_TIE = 1e-9
_LABELS_AT_ONCE = 10_000_000


def equal_cells(design: Design, factor: str, seed: int) -> Ints:
    """The rows to test: the cells that may swap labels are cut, at random, to the smallest's size.

    Cells of different sizes cannot stand in for each other. An author with many texts of one
    narrative would look tightly clustered beside any shuffle, with no style at all.
    """
    strata = design.of_cell[OTHER[factor]]
    smallest = np.full(strata.max() + 1, len(design))
    np.minimum.at(smallest, strata, design.cell_sizes)
    order = np.argsort(design.cell + np.random.default_rng(seed).random(len(design)))
    cell = design.cell[order]
    rank_in_cell = np.arange(len(cell)) - np.searchsorted(cell, cell)
    rows = np.sort(order[rank_in_cell < smallest[strata[cell]]])
    classes = design.of_text[factor][rows]
    return rows[np.bincount(classes)[classes] > 1]  # a class of one text has no GDV


def shuffled_gdvs(
    distances: CellDistances, design: Design, factor: str, permutations: int, seed: int
) -> Floats:
    """The GDV under the true labels, and then under each shuffle.

    The shuffles follow from the design and the seed alone, so all layers get the same ones.
    """
    labels, strata = design.of_cell[factor], design.of_cell[OTHER[factor]]
    random, slots = np.random.default_rng(seed), np.argsort(strata, kind="stable")
    values, step = [distances.gdv(labels[None])], max(1, _LABELS_AT_ONCE // len(labels))
    for start in range(0, permutations, step):
        keys = strata + random.random((min(step, permutations - start), len(labels)))
        labelings = np.empty(keys.shape, dtype=labels.dtype)
        labelings[:, slots] = labels[np.argsort(keys, axis=1)]
        values.append(distances.gdv(labelings))
    return np.concatenate(values)


def share_at_most(values: Floats, bound: float) -> float:
    return float((values <= bound + _TIE).mean())


def adjust_across_layers(layers: list[Floats]) -> list[float]:
    """Each layer's p-value against the most clustered layer of every shuffle (Westfall and Young).

    `layers` holds the results of `shuffled_gdvs`. Each is standardised first, so that a layer
    whose GDV varies widely does not drown the others.
    """
    varying = {i: values for i, values in enumerate(layers) if np.ptp(values) > _TIE}
    scores = {i: (values - values.mean()) / values.std() for i, values in varying.items()}
    lowest = np.min([*scores.values()], axis=0) if scores else np.zeros(1)
    return [
        share_at_most(lowest, scores[i][0] + _TIE / varying[i].std()) if i in scores else 1.0
        for i in range(len(layers))
    ]
