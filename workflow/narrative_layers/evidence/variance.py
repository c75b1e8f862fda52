"""Shares of variance due to narrative, author, their interaction and repeats."""

import numpy as np

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.geometry.arrays import Floats, group_means, group_sums


def variance_shares(scaled: Floats, design: Design) -> dict[str, float]:
    """Sums of squares over the total.

    In a crossed design they are of type II, and add up to 1 when it is balanced. In a nested one
    they are for author, work within author and passage, and there is no interaction.
    """
    total = float(np.vdot(scaled, scaled))
    if total == 0:
        return dict.fromkeys([*OTHER, "interaction", "repeats"], 0.0)

    def explained(groups: np.ndarray) -> float:
        return float((group_sums(scaled, groups) ** 2).sum(axis=1) @ (1 / np.bincount(groups)))

    alone = {factor: explained(codes) for factor, codes in design.of_text.items()}
    if design.nested:
        works = explained(design.cell)
        nested = {
            "author": alone["author"],
            "narrative": works - alone["author"],
            "repeats": total - works,
        }
        return {name: max(0.0, value / total) for name, value in nested.items()}
    # The additive fit: sweep out the factor with more levels, and solve for the other.
    few, many = sorted(OTHER, key=lambda factor: design.of_text[factor].max())
    rows, columns = design.of_text[many], design.of_text[few]
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    normal = np.diag(counts.sum(axis=0)) - counts.T @ (counts / counts.sum(axis=1, keepdims=True))
    swept = group_sums(scaled, columns) - counts.T @ group_means(scaled, rows)
    effects = np.linalg.pinv(normal, 1e-10, hermitian=True) @ swept
    additive, cells = alone[many] + float(np.vdot(effects, swept)), explained(design.cell)
    sums = {factor: additive - alone[other] for factor, other in OTHER.items()}
    sums |= {"interaction": cells - additive, "repeats": total - cells}
    return {name: max(0.0, value / total) for name, value in sums.items()}
