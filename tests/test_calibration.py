"""How often the tests and the verdict are wrong. docs/methods.md has the rates of --slow."""

import numpy as np
import pytest

from narrative_layers.report.findings import find
from narrative_layers.report.verdict import Verdict
from simulation import Simulated

NO_STYLE = {Verdict.NOT_DETECTED, Verdict.TOO_SMALL, Verdict.UNTESTABLE}
EIGHT_AND_TWO = 2 + 6 * np.eye(10, dtype=int)
ONE_PROLIFIC = np.tile([8, 1, 1, 8, 8], (10, 1))
# Each makes a study from a seed and the size of the author effect.
DESIGNS = {
    "balanced": lambda seed, size: Simulated(seed, size),
    "missing texts": lambda seed, size: Simulated(seed, size, keep=0.55),
    "two authors": lambda seed, size: Simulated(seed, size, narrative=0, shape=(40, 2, 1)),
    "cells of 8 and 2": lambda seed, size: Simulated(seed, size, sizes=EIGHT_AND_TWO, cell=0),
    "authors of 8 and 1": lambda seed, size: Simulated(seed, size, sizes=ONE_PROLIFIC, cell=0),
    "shared texts": lambda seed, size: Simulated(seed, size).with_shared_texts(),
    "length": lambda seed, size: Simulated(seed, size, shape=(10, 5, 4)).with_lengths(0.3),
    "great length": lambda seed, size: Simulated(seed, size, shape=(10, 5, 4)).with_lengths(1),
}


@pytest.fixture(params=[20, pytest.param(400, marks=pytest.mark.slow)])
def seeds(request):
    return range(1, request.param + 1)


def allowed(seeds, rate=0.05):
    """The rate, plus two and a half standard errors of this many studies."""
    return rate + 2.5 * np.sqrt(rate * (1 - rate) / len(seeds))


def claims_style(rows, surface_differs):
    verdict = find(rows, {}, "author").verdict
    return verdict not in NO_STYLE and not (surface_differs and verdict == Verdict.SURFACE)


@pytest.mark.parametrize("design", DESIGNS)
def test_no_style_is_claimed_where_there_is_none(design, seeds):
    studies = [DESIGNS[design](seed, 0).rows(permutations=199) for seed in seeds]
    by_length = "length" in design
    rejected = np.mean([author.p_value <= 0.05 for _, author in studies])
    probed = np.mean([author.probe_p <= 0.05 for _, author in studies])
    wrong = np.mean([claims_style(rows, by_length) for rows in studies])
    print(f"\n{design}: permutation {rejected:.1%}, probe {probed:.1%}, verdict {wrong:.1%}")
    assert wrong <= 0.05
    if not by_length:
        assert max(rejected, probed) <= allowed(seeds)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_planted_effect_is_found(design, seeds):
    studies = (
        DESIGNS[design](seed, 0.7).rows(permutations=199) for seed in seeds[: len(seeds) // 4]
    )
    found = np.mean([claims_style(rows, True) for rows in studies])
    print(f"\n{design}: found {found:.1%}")
    # Where length alone tells the authors apart, no effect can be shown to lie beyond it.
    assert found <= 0.2 if design == "great length" else found >= 0.8


def test_the_adjustment_holds_across_layers(seeds):
    """Six layers, which share half of their noise, as neighbouring layers do."""
    wrong = []
    for seed in seeds:
        study = Simulated(seed, shape=(10, 5, 1))
        layers = [study.x + study.random.normal(size=study.x.shape) for _ in range(6)]
        rows = study.rows(layers, permutations=199)
        wrong.append((min(row.p_adjusted for row in rows[1::2]) <= 0.05, claims_style(rows, False)))
    rejected, claimed = np.mean(wrong, axis=0)
    print(f"\nsix layers: permutation {rejected:.1%}, verdict {claimed:.1%}")
    assert rejected <= allowed(seeds)
    assert claimed <= 0.05


@pytest.mark.slow
def test_the_interval_covers_at_about_its_rate():
    for rows in zip(*(Simulated(seed, 0.5).rows() for seed in range(1, 401)), strict=True):
        expected = np.mean([row.gdv for row in rows])
        covered = np.mean([row.gdv_low <= expected <= row.gdv_high for row in rows])
        print(f"\n{rows[0].factor}: covered {covered:.1%}")
        assert 0.92 <= covered <= 0.985
