"""Shares of variance due to narrative, author, their interaction and repeats."""

import numpy as np

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.geometry.arrays import Floats, group_sums


def unit_shares(scaled: Floats, design: Design) -> dict[str, Floats]:
    """For each dimension, sums of squares over its total; 0 for a constant one.

    In a crossed design they are of type II, and add up to 1 when it is balanced. In a nested one
    they are for author, work within author and passage, and there is no interaction.
    """
    total = np.einsum("ij,ij->j", scaled, scaled)
    has_repeats = len(design.cell_sizes) < len(design)
    by_cell = (group_sums(scaled, design.cell) if has_repeats else scaled).astype(float, copy=False)
    by_level = {factor: group_sums(by_cell, codes) for factor, codes in design.of_cell.items()}
    sizes = {factor: np.bincount(codes) for factor, codes in design.of_text.items()}
    alone = {factor: 1 / sizes[factor] @ by_level[factor] ** 2 for factor in OTHER}
    cells = np.einsum("i,ij,ij->j", 1 / design.cell_sizes, by_cell, by_cell)
    if design.nested:
        sums = {"author": alone["author"], "narrative": cells - alone["author"]}
    else:
        # The additive fit: sweep out the factor with more levels, and solve for the other.
        few, many = sorted(OTHER, key=lambda factor: len(sizes[factor]))
        counts = np.zeros((len(sizes[many]), len(sizes[few])))
        counts[design.of_cell[many], design.of_cell[few]] = design.cell_sizes
        weights = counts.T / sizes[many]
        normal = np.diag(sizes[few]) - weights @ counts
        swept = by_level[few] - weights @ by_level[many]
        effects = np.linalg.pinv(normal, 1e-10, hermitian=True) @ swept
        additive = alone[many] + (effects * swept).sum(axis=0)
        sums = {factor: additive - alone[other] for factor, other in OTHER.items()}
        sums["interaction"] = cells - additive
    sums["repeats"] = total - cells
    return {name: values.clip(0) / np.where(total > 0, total, 1) for name, values in sums.items()}


def variance_shares(scaled: Floats, design: Design) -> dict[str, float]:
    """Over all dimensions. Those that vary have equal totals, since they are z-scored."""
    varying = max(1, int(scaled.any(axis=0).sum()))
    return {name: float(each.sum() / varying) for name, each in unit_shares(scaled, design).items()}
