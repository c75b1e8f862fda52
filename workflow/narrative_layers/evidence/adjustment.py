"""P-values that allow for having looked at every layer."""

from collections.abc import Sequence

import numpy as np

from narrative_layers.evidence.design import OTHER
from narrative_layers.evidence.measure import Measured
from narrative_layers.evidence.permutation import adjust_across_layers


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
        columns = zip(
            _by_maximum([each.shuffles for each in family]),
            _by_maximum([each.beyond_shuffles for each in family]),
            holm([each.row.probe_p for each in family]),
            holm([each.row.beyond_probe_p for each in family]),
            strict=True,
        )
        for each, (gdv, gdv_beyond, probe, probe_beyond) in zip(family, columns, strict=True):
            each.row.p_adjusted, each.row.beyond_p_adjusted = gdv, gdv_beyond
            each.row.probe_p_adjusted, each.row.beyond_probe_p_adjusted = probe, probe_beyond
