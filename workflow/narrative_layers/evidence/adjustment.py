"""P-values that allow for having looked at every layer.

A permutation test keeps its statistic under every shuffle, so its layers can be adjusted together.
The other tests get Holm's method.
"""

from collections.abc import Sequence

import numpy as np

from narrative_layers.evidence.permutation import adjust_across_layers
from narrative_layers.formats.measured import Measured


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    tested = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    running = 0.0
    for rank, (p, position) in enumerate(tested):
        running = adjusted[position] = min(1.0, max(running, (len(tested) - rank) * p))
    return adjusted


def adjust(layers: Sequence[Measured]) -> None:
    """Fill in the adjusted p-values of all the layers of one encoder and pooling."""
    for factor in {each.row.factor for each in layers}:
        family = [each for each in layers if each.row.factor == factor]
        rows = [each.row for each in family]
        adjusted: dict[str, Sequence[float | None]] = {
            "top_units_p_adjusted": holm([row.top_units_p for row in rows]),
            "unit_overlap_p_adjusted": holm([row.unit_overlap_p for row in rows]),
        }
        # Whether a test can run depends on the design alone, so it ran at every layer or at none.
        for column in family[0].shuffles:
            adjusted[column] = adjust_across_layers([np.array(x.shuffles[column]) for x in family])
        for column, values in adjusted.items():
            for row, value in zip(rows, values, strict=True):
                setattr(row, column, value)
