"""P-values that allow for having looked at every layer."""

from collections.abc import Sequence

import numpy as np

from narrative_layers.evidence.design import OTHER
from narrative_layers.evidence.permutation import adjust_across_layers
from narrative_layers.formats.measured import Measured


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    tested = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    running = 0.0
    for rank, (p, position) in enumerate(tested):
        running = adjusted[position] = min(1.0, max(running, (len(tested) - rank) * p))
    return adjusted


def _by_maximum(shuffles: list[list[float]]) -> Sequence[float | None]:
    # Whether a test can run depends on the design alone, so it ran at every layer or at none.
    if not all(shuffles):
        return [None] * len(shuffles)
    return adjust_across_layers([np.array(values) for values in shuffles])


def adjust(layers: Sequence[Measured]) -> None:
    """Fill in the adjusted p-values of all the layers of one encoder and pooling."""
    for factor in OTHER:
        family = [each for each in layers if each.row.factor == factor]
        rows = [each.row for each in family]
        adjusted = {
            "p_adjusted": _by_maximum([each.shuffles for each in family]),
            "beyond_p_adjusted": _by_maximum([each.beyond_shuffles for each in family]),
            "probe_p_adjusted": holm([row.probe_p for row in rows]),
            "beyond_probe_p_adjusted": holm([row.beyond_probe_p for row in rows]),
            "top_units_p_adjusted": holm([row.top_units_p for row in rows]),
            "unit_overlap_p_adjusted": holm([row.unit_overlap_p for row in rows]),
        }
        for column, values in adjusted.items():
            for row, value in zip(rows, values, strict=True):
                setattr(row, column, value)
