"""How often the tests and the verdict are wrong. docs/methods.md has the rates of --slow."""

import numpy as np
import pytest

from narrative_layers.evidence.fidelity import resemblance
from narrative_layers.evidence.permutation import adjust_across_layers
from narrative_layers.evidence.settings import Settings
from narrative_layers.report.verdict import Verdict, verdict
from simulation import Simulated, allowed

NO_STYLE = {Verdict.NOT_DETECTED, Verdict.TOO_SMALL, Verdict.UNTESTABLE}
EIGHT_AND_TWO = 2 + 6 * np.eye(10, dtype=int)
ONE_PROLIFIC = np.tile([8, 1, 1, 8, 8], (10, 1))
# Passages in each work (0 for none). Authors differ in how many works they have, and how long.
SHELVES = np.array(
    [[12, 3, 3, 8, 12, 4], [12, 3, 1, 8, 9, 4], [0, 3, 4, 8, 0, 9], [0, 3, 4, 0, 0, 4]]
)


def partly_crossed(study):
    """One narrative that all tell, with an effect of its own, and three works of each author's."""
    shared = study.narrative == 0
    study.x[shared] += study.random.normal(size=study.x.shape[1])
    study.nested().narrative[shared] = -1
    return study


# Each makes a study from a seed and the size of the author effect.
DESIGNS = {
    "balanced": lambda seed, size: Simulated(seed, size),
    "missing texts": lambda seed, size: Simulated(seed, size, keep=0.55),
    "two authors": lambda seed, size: Simulated(seed, size, narrative=0, shape=(40, 2, 1)),
    "cells of 8 and 2": lambda seed, size: Simulated(seed, size, sizes=EIGHT_AND_TWO, cell=0),
    "authors of 8 and 1": lambda seed, size: Simulated(seed, size, sizes=ONE_PROLIFIC, cell=0),
    "shared texts": lambda seed, size: Simulated(seed, size).with_shared_texts(),
    "books": lambda seed, size: Simulated(seed, size, 0, shape=(3, 8, 6)).nested(),
    "unequal books": lambda seed, size: Simulated(seed, size, 0, sizes=SHELVES).nested(),
    "partly crossed": lambda seed, size: partly_crossed(Simulated(seed, size, 0, shape=(4, 6, 3))),
    "small, with an unrelated surface": lambda seed, size: Simulated(
        seed, 2 * size, shape=(6, 4, 1)
    ).with_lengths(0, 0),
    "small, length": lambda seed, size: Simulated(
        seed, 2 * size, 0.3, shape=(6, 4, 1), cell=0.3
    ).with_lengths(0.3),
    "length": lambda seed, size: Simulated(seed, size, shape=(10, 5, 4)).with_lengths(0.3),
    "great length": lambda seed, size: Simulated(seed, size, shape=(10, 5, 4)).with_lengths(1),
}


def claims_style(rows, surface_differs):
    answer = verdict(rows[::2], rows[1::2])
    return answer not in NO_STYLE and not (surface_differs and answer == Verdict.SURFACE)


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


def test_works_are_not_told_apart_where_only_their_authors_differ(seeds):
    rows = [Simulated(seed, 1, 0, sizes=SHELVES, cell=0).nested().rows()[0] for seed in seeds]
    rejected, probed = np.mean([(row.p_value <= 0.05, row.probe_p <= 0.05) for row in rows], axis=0)
    print(f"\nworks within authors: permutation {rejected:.1%}, probe {probed:.1%}")
    assert max(rejected, probed) <= allowed(seeds)


def imitated(seed, likeness):
    """Real books, and imitations with their own styles, unequal cells and a common shift."""
    real = Simulated(seed, 0.7, 0, shape=(3, 5, 8)).nested()
    copies = Simulated(seed + 10_000, 0.7 * likeness, keep=0.7)
    both = np.vstack([real.x, copies.x + 3 * real.random.normal(size=real.x.shape[1])])
    return resemblance(lambda _: both, real.sample, copies.design, Settings(199, seed=seed))


def test_resemblance_is_found_only_where_it_is(seeds):
    unlike, alike = ([imitated(seed, likeness) for seed in seeds] for likeness in (0, 0.7))
    wrong, found = (
        np.mean([adjust_across_layers([np.array(each.shuffles)])[0] < 0.05 for each in studies])
        for studies in (unlike, alike)
    )
    covered = np.mean(
        [each.rows[0].overall_low <= 0.2 <= each.rows[0].overall_high for each in unlike]
    )
    print(f"\nresemblance: wrong {wrong:.1%}, found {found:.1%}, chance covered {covered:.1%}")
    assert max(wrong, 1 - covered) <= allowed(seeds)
    assert found >= 0.8


@pytest.mark.slow
def test_the_interval_covers_at_about_its_rate():
    for rows in zip(*(Simulated(seed, 0.5).rows() for seed in range(1, 401)), strict=True):
        expected = np.mean([row.gdv for row in rows])
        covered = np.mean([row.gdv_low <= expected <= row.gdv_high for row in rows])
        print(f"\n{rows[0].factor}: covered {covered:.1%}")
        assert 0.92 <= covered <= 0.985
