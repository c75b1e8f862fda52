"""Intervals for differences that hold even if the pair was picked after seeing the data.

The best of 13 layers will lead some other by luck. So a difference must exceed the largest that
simulated studies give among all the pairs that could have been picked.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtr, stdtrit

from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints

DRAWS = 2000
_DRAWS_AT_ONCE = 100
_ROUNDING = 1e-12
_LEAST_ERROR = 1e-10  # so that two equal estimates do not differ clearly by rounding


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
        self.freedom, self.families, self.pairs = left_out.shape[1] - 1, families, len(pairs)
        self.largest = _largest_t(left_out, pairs, settings.seed) if len(pairs) > 1 else np.zeros(1)
        self.single = float(stdtrit(self.freedom, (1 + settings.confidence) / 2))
        # The interval ends where the p-value reaches 1 - confidence, so the two always agree.
        miss = 1 - settings.confidence
        beyond = float(stdtrit(self.freedom, 1 - miss / (4 * families * self.pairs)))
        self.critical: float = brentq(lambda t: self._p_value(t) - miss, 0, beyond)

    def _p_value(self, t: float) -> float:
        """The simulation's, kept between that of one pair and Bonferroni's bound for them all."""
        simulated = ((self.largest >= t).sum() + 1) / (DRAWS + 1)
        single = 2 * stdtr(self.freedom, -t)
        return min(1.0, self.families * float(np.clip(simulated, single, self.pairs * single)))

    def of(self, difference: float, error: float) -> Uncertainty:
        error = max(error, _LEAST_ERROR)
        p_value = self._p_value(abs(difference) / error)
        return Uncertainty(self.critical * error, p_value, self.single * error)
