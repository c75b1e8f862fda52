"""Differences between estimates from the same texts, allowing for all that could be chosen."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import stdtr, stdtrit

from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints

DRAWS = 2000
_DRAWS_AT_ONCE = 100
_ROUNDING = 1e-12


@lru_cache(maxsize=2)
def _noise(units: int, seed: int) -> Floats:
    return np.random.default_rng(seed).standard_normal((DRAWS, units, units))


def _largest_t(left_out: Floats, pairs: Ints, seed: int) -> Floats:
    """The largest |t| among the pairs, in simulated studies where no pair differs.

    Each simulated study is as large as this one, and its estimates are correlated as these are.
    """
    spread, largest = (left_out - left_out.mean(axis=1, keepdims=True)).T, []
    (first, second), units = pairs.T, len(spread)
    for noise in np.split(_noise(units, seed), DRAWS // _DRAWS_AT_ONCE):
        drawn = noise @ spread  # a study's first row gives its means, and the others its errors
        means, rest = drawn[:, 0], drawn[:, 1:]
        products = rest.transpose(0, 2, 1) @ rest / (units - 1)
        own = products[:, first, first] + products[:, second, second]
        variance = own - 2 * products[:, first, second]
        variance[variance <= _ROUNDING * own] = np.inf  # the two are the same estimate
        largest.append((np.abs(means[:, first] - means[:, second]) / np.sqrt(variance)).max(axis=1))
    return np.concatenate(largest)


@dataclass(frozen=True)
class Uncertainty:
    margin: float  # half the width of an interval that holds for all the pairs at once
    p_adjusted: float
    margin_unadjusted: float


class PairedTest:
    """For any of `pairs`, even one that is picked after seeing the data.

    `left_out` is estimates x jackknife units, and `pairs` holds two of its row numbers in each row.
    `families` is the number of such tests that share the error rate.
    """

    def __init__(self, left_out: Floats, pairs: Ints, settings: Settings, families: int) -> None:
        self.freedom, self.families = left_out.shape[1] - 1, families
        self.largest = _largest_t(left_out, pairs, settings.seed) if len(pairs) > 1 else np.zeros(1)
        self.single = float(stdtrit(self.freedom, (1 + settings.confidence) / 2))
        miss = (1 - settings.confidence) / families
        # The exact t distribution of one pair is a floor under the simulation.
        self.critical = max(
            float(np.quantile(self.largest, 1 - miss)), float(stdtrit(self.freedom, 1 - miss / 2))
        )

    def of(self, difference: float, error: float) -> Uncertainty:
        t = abs(difference) / max(error, _ROUNDING) if abs(difference) > _ROUNDING else 0
        simulated = ((self.largest >= t).sum() + 1) / (DRAWS + 1)
        p = self.families * max(simulated, 2 * stdtr(self.freedom, -t))
        return Uncertainty(self.critical * error, min(1.0, float(p)), self.single * error)
