"""Is a factor held by a few units, or spread over them as over any other set of directions?

A unit is one dimension of the vectors. The part of a factor's variance that its top units hold is
set against the same after random rotations, which keep all distances but mix the units.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.fft import dct
from scipy.special import stdtr

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.variance import unit_shares
from narrative_layers.formats.evidence import TOP_UNITS
from narrative_layers.formats.measured import Measured
from narrative_layers.geometry.arrays import Floats

FEWEST_UNITS = 20
ROTATIONS = 20


def _rotated(scaled: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Random signs and a cosine transform, twice: a rotation that needs no D x D matrix."""
    for signs in random.choice(np.array([-1, 1], dtype=scaled.dtype), (2, scaled.shape[1])):
        scaled = dct(scaled * signs, norm="ortho", overwrite_x=True)
    return scaled


def _concentration(shares: Floats) -> float:
    top = math.ceil(TOP_UNITS * len(shares))
    return float(np.sort(shares)[-top:].sum() / max(shares.sum(), 1e-30))


def _overlap(shares: dict[str, Floats]) -> float:
    first, second = (shares[factor] - shares[factor].mean() for factor in OTHER)
    return float(first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-30))


def _share_above(value: float, rotated: Sequence[float]) -> float:
    """The chance that one more rotation would give at least this, by Student's t."""
    error = np.std(rotated, ddof=1) * np.sqrt(1 + 1 / len(rotated))
    return float(stdtr(len(rotated) - 1, (np.mean(rotated) - value) / max(error, 1e-6)))


def add_localisation(
    measured: Sequence[Measured], scaled: Floats, design: Design, seed: int
) -> None:
    shares = unit_shares(scaled, design)
    for each in measured:
        each.unit_shares = shares[each.row.factor].round(6).tolist()
    # A rotation would bring constant units to life, and the others would then look special.
    varying = scaled.any(axis=0)
    if varying.sum() < FEWEST_UNITS:
        return
    shares = {factor: shares[factor][varying] for factor in OTHER}
    live, random = scaled.compress(varying, axis=1).astype(np.float32), np.random.default_rng(seed)
    rotations = [unit_shares(_rotated(live, random), design) for _ in range(ROTATIONS)]
    overlaps = [_overlap(each) for each in rotations]
    for row in (each.row for each in measured):
        concentrations = [_concentration(each[row.factor]) for each in rotations]
        row.top_units_share = _concentration(shares[row.factor])
        row.top_units_rotated = float(np.mean(concentrations))
        row.top_units_p = _share_above(row.top_units_share, concentrations)
        row.unit_overlap, row.unit_overlap_rotated = _overlap(shares), float(np.mean(overlaps))
        above = _share_above(row.unit_overlap, overlaps)
        row.unit_overlap_p = 2 * min(above, 1 - above)
