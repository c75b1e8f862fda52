"""How often the answer is wrong, and how often it finds a true style.

docs/methods.md has the rates of --slow. Run it with -rP to see them.
"""

import numpy as np
import pytest
from scipy.stats import binom

from narrative_layers.evidence import permutation
from narrative_layers.evidence.fidelity import resemblance
from narrative_layers.evidence.permutation import (
    adjust_across_layers,
    equal_cells,
    share_at_most,
    shuffled_gdvs,
)
from narrative_layers.evidence.resampling import CellDistances
from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import standardise
from narrative_layers.report.verdict import Verdict, dominant, verdict
from random_designs import RandomStudy
from simulation import Simulated, allowed, probe

CLAIMS = {Verdict.STYLE, Verdict.WORKS}
MOST_WRONG, LEAST_FOUND = 0.065, 0.9
EIGHT_AND_TWO = 2 + 6 * np.eye(10, dtype=int)
ONE_PROLIFIC = np.tile([8, 1, 1, 8, 8], (10, 1))
# Passages in each work (0 for none). Authors differ in how many works they have, and how long.
SHELVES = np.array(
    [[12, 3, 3, 8, 12, 4], [12, 3, 1, 8, 9, 4], [0, 3, 4, 8, 0, 9], [0, 3, 4, 0, 0, 4]]
)


@pytest.fixture(params=[8, pytest.param(1000, marks=pytest.mark.slow)])
def many_seeds(request):
    return range(1, request.param + 1)


def one_author_of_short_works(seed, style):
    """Only that author has a style."""
    study = Simulated(seed, 0, 0, sizes=np.tile([2, 12, 12, 12, 12], (4, 1))).nested()
    study.x[study.author == 0] += 2 * style * study.random.normal(size=study.x.shape[1])
    return study


def sparse_in_unequal_cells(seed, style):
    """Like counts of words: 768 dimensions that are mostly 0, and not mixed with each other."""
    study = Simulated(seed, 0, 0, sizes=np.tile([1, 10, 4], (8, 1)))
    study = study.nested() if seed % 2 else study
    effects = study.random.normal(size=(3, 768))[study.author]
    study.x = (study.random.random(effects.shape) < 0.05) + 0.2 * style * effects
    return study


# Each makes a study from a seed and the size of its style.
FAMILIES = {
    "any design": RandomStudy,
    "crossed": lambda seed, style: RandomStudy(seed, style, "crossed"),
    "nested": lambda seed, style: RandomStudy(seed, style, "nested"),
    "mixed": lambda seed, style: RandomStudy(seed, style, "mixed"),
    "groups with their own topics": lambda seed, style: RandomStudy(seed, style, "crossed", 4, 2),
    # The wider author scatters twice as much as usual, so a clear style is twice as large too.
    "two authors, unequal spread": lambda seed, style: RandomStudy(seed, 2 * style, None, 2, 1, 4),
    "three authors, unequal spread": lambda seed, style: RandomStudy(
        seed, 2 * style, None, 3, 1, 4
    ),
    "one author of short works": one_author_of_short_works,
    "sparse vectors in unequal cells": sparse_in_unequal_cells,
    "two authors of four books": lambda seed, style: Simulated(seed, style, 0, (4, 2, 10)).nested(),
    "every text filed twice": lambda seed, style: RandomStudy(
        seed, style, "crossed"
    ).with_shared_texts(),
}


def answer(study):
    return verdict(study.style(study.layers(), permutations=199))


@pytest.mark.parametrize("family", FAMILIES)
def test_style_is_claimed_only_where_it_is(family, many_seeds):
    make, fewer = FAMILIES[family], many_seeds[: len(many_seeds) // 4]
    wrong = np.mean([answer(make(seed, 0)) in CLAIMS for seed in many_seeds])
    found = np.mean([answer(make(seed, 1)) in CLAIMS for seed in fewer])
    print(f"\n{family}: claimed {wrong:.1%}, found {found:.1%}")
    if len(many_seeds) >= 1000:
        assert wrong <= MOST_WRONG
        assert found >= LEAST_FOUND
    else:  # so few studies can only show a gross fault
        assert wrong <= binom.ppf(0.995, len(many_seeds), 0.05) / len(many_seeds)
        assert found >= 0.5


SIZES = {
    "72 texts": lambda seed: Simulated(seed, shape=(9, 8, 1)),
    "72 passages of 24 works": lambda seed: Simulated(seed, 0, 0, (3, 8, 3)).nested(),
    "1,000 texts": lambda seed: Simulated(seed, shape=(10, 10, 10)),
    "any design": RandomStudy,
}


@pytest.mark.parametrize("truth", [0, 0.5, 1])
@pytest.mark.parametrize("size", SIZES)
def test_the_surfaces_share_is_near_the_truth(size, truth, seeds):
    rows = [SIZES[size](seed).with_surface(truth).style()[0] for seed in seeds[: len(seeds) // 4]]
    given = [row for row in rows if row.surface_share is not None]
    median = np.median([row.surface_share for row in given])
    covered = np.mean([row.surface_share_low <= truth <= row.surface_share_high for row in given])
    claimed = np.mean([verdict([row]) in CLAIMS for row in rows])
    print(
        f"\n{size}, {truth}: median {median:.2f}, given {len(given) / len(rows):.0%}, "
        f"covered {covered:.0%}, style claimed {claimed:.0%}"
    )
    assert median == pytest.approx(truth, abs=0.15)
    assert len(given) >= 0.6 * len(rows)


LENGTHS = {
    "any design": lambda seed: RandomStudy(seed).with_surface(1, marks_gap=0),
    "24 texts": lambda seed: Simulated(seed, 0, 0.3, (6, 4, 1), cell=0.3).with_lengths(0.3),
    "by a factor of 1.8": lambda seed: Simulated(seed, shape=(10, 5, 4)).with_lengths(0.3),
    "by a factor of 7.4": lambda seed: Simulated(seed, shape=(10, 5, 4)).with_lengths(1),
}


@pytest.mark.parametrize("design", LENGTHS)
def test_authors_who_differ_in_length_alone_have_no_style(design, seeds):
    answers = [answer(LENGTHS[design](seed)) for seed in seeds[: len(seeds) // 2]]
    claimed = np.mean([each in CLAIMS for each in answers])
    print(f"\nlength alone, {design}: {claimed:.1%}, surface {answers.count(Verdict.SURFACE)}")
    assert claimed <= 0.01
    assert Verdict.SURFACE in answers


def test_the_strength_is_even_and_nothing_dominates_in_noise(seeds):
    """The designs are drawn at random, but the vectors hold neither factor."""
    rows, winners = [], []
    for study in map(RandomStudy, seeds):
        study.x = study.random.normal(size=study.x.shape)
        rows.append(study.style(study.layers(), strength=True))
        winners.append(dominant(rows[-1], len(set(study.narrative)), 0.95))
    matched = [own[0] for own in rows if own[0].match_accuracy_low is not None]
    missed = np.mean([not r.match_accuracy_low <= 0.5 <= r.match_accuracy_high for r in matched])
    named = np.mean([any(own) for own in winners])
    print(f"\nnoise: match_accuracy's interval misses {missed:.1%}, a factor dominates {named:.1%}")
    assert max(missed, named) <= allowed(seeds)


def test_the_probe_is_at_chance_without_style(seeds):
    leads, above = [], []
    for seed in seeds:
        found = RandomStudy(seed).probed("author")
        leads.append(found["accuracy"] - found["chance"])
        above.append(found["low"] > found["chance"])
    print(f"\nthe probe: mean lead {np.mean(leads):+.1%}, interval above {np.mean(above):.1%}")
    assert abs(np.mean(leads)) <= 0.01 + 3 * np.std(leads) / len(seeds) ** 0.5
    assert np.mean(above) <= allowed(seeds)


def test_knowing_the_topic_does_not_lift_the_probe_above_chance():
    """All authors tell the narratives of one topic, and only the first two those of another."""
    sizes = np.ones((120, 4), dtype=int)
    sizes[20:, 2:] = 0
    study = Simulated(1, sizes=sizes)
    study.x[study.narrative < 20] += 5
    result = probe(lambda _: study.x, study.design, "author", Settings())
    assert result.chance > 0.4
    assert result.value == pytest.approx(result.chance, abs=0.05)


GDV_DESIGNS = {
    "balanced": Simulated,
    "missing texts": lambda seed: Simulated(seed, keep=0.55),
    "cells of 8 and 2": lambda seed: Simulated(seed, sizes=EIGHT_AND_TWO, cell=0),
    "authors of 8 and 1": lambda seed: Simulated(seed, sizes=ONE_PROLIFIC, cell=0),
    "unequal books": lambda seed: Simulated(seed, 0, 0, sizes=SHELVES).nested(),
}


@pytest.mark.parametrize("design", GDV_DESIGNS)
def test_the_gdvs_test_holds_where_authors_have_one_spread(design, seeds):
    rows = [GDV_DESIGNS[design](seed).clustering("author") for seed in seeds]
    rejected = np.mean([row.p_value <= 0.05 for row in rows])
    print(f"\nthe GDV's test, {design}: {rejected:.1%}")
    assert rejected <= allowed(seeds)


def test_works_are_not_told_apart_where_only_their_authors_differ(seeds):
    studies = [Simulated(seed, 1, 0, sizes=SHELVES, cell=0).nested() for seed in seeds]
    rejected = np.mean([study.clustering("narrative").p_value <= 0.05 for study in studies])
    probes = [study.probed("narrative") for study in studies]
    probed = np.mean([found["low"] > found["chance"] for found in probes])
    print(f"\nworks within authors: permutation {rejected:.1%}, probe {probed:.1%}")
    assert max(rejected, probed) <= allowed(seeds)


def imitated(seed, likeness):
    """Real books, and imitations with their own styles, unequal cells and a common shift."""
    real = Simulated(seed, 0.7, 0, shape=(3, 5, 8)).nested()
    copies = Simulated(seed + 10_000, 0.7 * likeness, keep=0.7)
    both = np.vstack([real.x, copies.x + 3 * real.random.normal(size=real.x.shape[1])])
    return resemblance(
        lambda _: both, real.sample, copies.design, Settings(permutations=199, seed=seed)
    )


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
    for factor in ("narrative", "author"):
        rows = [Simulated(seed, 0.5).clustering(factor) for seed in range(1, 401)]
        expected = np.mean([row.gdv for row in rows])
        covered = np.mean([row.gdv_low <= expected <= row.gdv_high for row in rows])
        print(f"\n{factor}: covered {covered:.1%}")
        assert 0.92 <= covered <= 0.985


def test_bundles_keep_the_gdv_and_its_tests_error_rate(many_seeds, monkeypatch):
    """Bundles of up to twelve narratives, far coarser than any that a real study gets."""

    def p_values(seed, style):
        study, found = RandomStudy(seed, style, ("crossed", "mixed")[seed % 2], spread=1), []
        rows = equal_cells(study.design, "author", seed)
        scaled, design = standardise(study.x[rows]), study.design.subset(rows)
        for tested in (design, permutation.bundled(design, seed)):
            distances = CellDistances(scaled, tested)
            found.append(shuffled_gdvs(distances, tested, "author", Settings(permutations=199)))
        assert found[1][0] == pytest.approx(found[0][0])
        return [share_at_most(values, values[0]) for values in found]

    monkeypatch.setattr(permutation, "FEWEST_BUNDLES", 6)
    wrong, found = (
        (np.array([p_values(seed, style) for seed in many_seeds]) <= 0.05).mean(axis=0)
        for style in (0, 0.3)
    )
    print(f"\nsingly and in bundles: wrong {wrong}, found {found}")
    assert wrong[1] <= binom.ppf(0.995, len(many_seeds), 0.05) / len(many_seeds)
    assert found[1] >= 0.7 * found[0]


def test_only_many_narratives_are_bundled():
    few, many = (Simulated(0, shape=(count, 3, 1)).design for count in (399, 1000))
    assert np.array_equal(permutation.bundled(few, 0).cell, few.cell)
    assert permutation.bundled(many, 0).cell_sizes.tolist() == [5] * 600
