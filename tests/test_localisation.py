"""Units against rotations, and how often that is wrong. docs/methods.md has the rates of --slow."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from narrative_layers.evidence.localisation import add_localisation
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.measured import Measured
from narrative_layers.geometry.arrays import standardise
from sentences import localisation
from simulation import WIDTH, Simulated, allowed
from test_calibration import EIGHT_AND_TWO, SHELVES

UNITS = 200
DESIGNS = {
    "balanced": lambda seed: Simulated(seed, 0.7),
    "cells of 8 and 2": lambda seed: Simulated(seed, 0.7, sizes=EIGHT_AND_TWO),
    "unequal books": lambda seed: Simulated(seed, 0.7, 0, sizes=SHELVES).nested(),
}


def spread(study):
    """The study's effects along random directions, in units of very different scales."""
    x = study.random.normal(size=(len(study.x), UNITS))
    x[:, :WIDTH] += 3 * study.x
    return (
        x @ ortho_group.rvs(UNITS, random_state=study.random) * study.random.lognormal(size=UNITS)
    )


def in_a_few_units(study):
    x = spread(study)
    x[:, :8] += 3 * x[:, :8].std(axis=0) * study.random.normal(size=(50, 8))[study.author]
    return x


def author_row(study, x):
    measured = [Measured(Evidence(factor=factor)) for factor in ("narrative", "author")]
    add_localisation(measured, standardise(x), study.design, study.seed)
    return measured[1].row


@pytest.mark.parametrize("design", DESIGNS)
def test_only_planted_units_are_found(design, seeds):
    studies = [DESIGNS[design](seed) for seed in seeds]
    rows = [author_row(study, spread(study)) for study in studies]
    top, overlap = np.mean([(r.top_units_p < 0.05, r.unit_overlap_p < 0.05) for r in rows], axis=0)
    planted = [author_row(study, in_a_few_units(study)) for study in studies[: len(seeds) // 4]]
    found = np.mean([row.top_units_p < 0.05 for row in planted])
    print(f"\n{design}: concentration {top:.1%}, overlap {overlap:.1%}, found {found:.0%}")
    assert max(top, overlap) <= allowed(seeds)
    assert found >= 0.8


def test_the_sentence_names_the_layer_and_constant_units_fool_nothing():
    study = Simulated(1, 0.3)
    padded = np.hstack([spread(study), np.zeros((len(study.x), 5 * UNITS))])
    view = study.view([np.ones_like(padded), padded, in_a_few_units(study)])
    narrative, author = localisation(view)
    assert narrative.startswith("The narrative was not shown to be localised.")
    assert author.startswith("The author is localised at layer 2.")
    assert f"hold {view.rows('author')[2].top_units_share:.1%} of its" in author


def test_a_units_share_is_its_eta_squared():
    study = Simulated(2, 1)
    narrative, _ = study.measured()
    means = study.x.reshape(10, -1, WIDTH).mean(axis=1)
    assert narrative.unit_shares == pytest.approx(means.var(axis=0) / study.x.var(axis=0), abs=1e-6)


def test_units_that_hold_single_works_are_not_taken_for_the_authors(seeds):
    wrong = []
    for seed in seeds:
        study = Simulated(seed, 0, 0, shape=(3, 6, 5), cell=3).nested()
        x = np.hstack([study.x[:, :10], study.random.normal(size=(len(study.x), UNITS))])
        wrong.append("is localised" in localisation(study.view([x]))[1])
    print(f"\nlocalised works, no author effect: {np.mean(wrong):.1%}")
    assert np.mean(wrong) <= allowed(seeds)


@pytest.mark.parametrize(("p", "said"), [(0.04, "is localised"), (0.06, "was not shown")])
def test_a_factor_is_localised_only_where_the_verdict_finds_it(p, said):
    study = Simulated(1, 0.3)
    view = study.view([in_a_few_units(study)])
    for row in view.rows("author"):
        row.p_adjusted, row.consistency_p_adjusted = 0.01, p
    assert said in localisation(view)[1]
