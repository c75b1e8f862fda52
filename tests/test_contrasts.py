"""Paired differences, and how often they are wrong. docs/methods.md has the rates of --slow."""

import itertools

import numpy as np
import pytest
from scipy.stats import ttest_rel

from narrative_layers.evidence import matching, measure
from narrative_layers.evidence.contrasts import contrasts
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.measured import Family
from narrative_layers.report.comparison import compare
from narrative_layers.report.verdict import Verdict
from narrative_layers.report.wording import gap_text
from sentences import ablations, answers, finding, findings
from simulation import AUTHOR_EFFECTS, Simulated, allowed, rows_only, views
from test_calibration import EIGHT_AND_TWO, SHELVES

FIRST, SECOND = Family(None, "first", "mean"), Family(None, "second", "mean")
CHARACTERS = Family("characters")
DESIGNS = {
    "balanced": lambda seed, size: Simulated(seed, size),
    "four narratives": lambda seed, size: Simulated(seed, size, shape=(4, 5, 3)),
    "cells of 8 and 2": lambda seed, size: Simulated(seed, size, sizes=EIGHT_AND_TWO),
    "two books each": lambda seed, size: Simulated(seed, size, 0, (2, 8, 5)).nested(),
    "unequal books": lambda seed, size: Simulated(
        seed, size, 0, sizes=SHELVES + (SHELVES == 1)
    ).nested(),
}


@pytest.fixture(autouse=True)
def less_work(monkeypatch):
    """These studies are small, and there are thousands of them."""
    monkeypatch.setattr(matching, "COMPARISONS", 5000)
    with rows_only():
        yield


@pytest.fixture
def no_narrative_probe(monkeypatch):
    """With a class for each narrative it is the slowest part, and these tests do not read it."""
    add_probe = measure._add_probe

    def of_the_author(measured, *rest):
        if measured.row.factor == "author":
            add_probe(measured, *rest)

    monkeypatch.setattr(measure, "_add_probe", of_the_author)


def equal_layers(make, seed, count, size=0.5):
    """Layers with the same effects in the population. Each shares half its noise with the next."""
    noises = [make(1000 * seed + number, 0) for number in range(count + 1)]
    style = size * AUTHOR_EFFECTS[noises[0].author]
    return noises[0], [(a.x + b.x) / np.sqrt(2) + style for a, b in itertools.pairwise(noises)]


def measured(study, layers):
    return study.measured(layers, permutations=19, control=True)


@pytest.mark.parametrize("design", DESIGNS)
def test_equal_layers_encoders_and_controls_are_not_told_apart(design, seeds):
    wrong, seeds = {}, seeds[: len(seeds) * 3 // 8]  # each has ten layers
    for seed in seeds:
        study, layers = equal_layers(DESIGNS[design], seed, 10)
        parts = {FIRST: layers[:6], SECOND: layers[6:9], CHARACTERS: layers[9:]}
        rows = contrasts({key: measured(study, own) for key, own in parts.items()}, Settings())
        rows = [
            row for row in rows if row.encoder == "first" or row.kind not in ("layers", "control")
        ]
        for row in rows:
            wrong.setdefault((row.kind, row.measure, row.factor), set()).update([seed] * row.clear)
    rates = {key: len(found) / len(seeds) for key, found in sorted(wrong.items())}
    print(f"\n{design}:", *(f"\n  {' '.join(key)}: {rate:.1%}" for key, rate in rates.items()))
    assert len(rates) == 24
    # The worst of 24 rates is expected to be a little further off than any one of them.
    assert max(rates.values()) <= allowed(seeds) + (0.1 if len(seeds) < 100 else 0.02)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.usefixtures("no_narrative_probe")
def test_a_planted_difference_is_found(design, seeds):
    found = []
    for seed in seeds[: len(seeds) // 4]:
        study, layers = equal_layers(DESIGNS[design], seed, 6, size=0)
        layers[2] += 2 * AUTHOR_EFFECTS[study.author]
        [view] = views({FIRST: measured(study, layers)})
        found.append(
            [
                [
                    r.layer
                    for r in view.shown(kind="layers", factor="author", measure=m, stronger=False)
                ]
                == [0, 1, 3, 4, 5]
                for m in ("gdv", "probe")
            ]
        )
    by_gdv, by_probe = np.mean(found, axis=0)
    print(f"\n{design}: the peak alone is named by the GDV {by_gdv:.0%}, the probe {by_probe:.0%}")
    assert by_gdv >= (0.8 if design in ("balanced", "cells of 8 and 2") else 0.2)


def shelf(seed, sizes):
    """24 books, and for each size of style the vectors of another model on them.

    The models share half of each book's and each passage's noise, as they read the same texts.
    """
    common, *own = (
        Simulated(100 * seed + number, 0, 0, (3, 8, 25), cell=0.15).nested()
        for number in range(len(sizes) + 1)
    )
    style = AUTHOR_EFFECTS[common.author]
    return common, [
        (common.x + each.x) / 2**0.5 + size * style for each, size in zip(own, sizes, strict=True)
    ]


@pytest.mark.parametrize(("model", "control"), [(0.18, 0.125), (0.26, 0.2)])
@pytest.mark.usefixtures("no_narrative_probe")
def test_a_probes_lead_of_15_points_on_24_books_is_found(model, control, seeds):
    found, wrong, leads, levels = [], [], [], []
    for seed in seeds[: len(seeds) // 2 if len(seeds) > 100 else 5]:
        study, vectors = shelf(seed, [model, control, control])
        ahead, level, rival = (measured(study, [x]) for x in vectors)
        rows = contrasts({FIRST: ahead, SECOND: level, CHARACTERS: rival}, Settings())
        lead, none = (
            row
            for row in rows
            if (row.kind, row.factor, row.measure) == ("control", "author", "probe")
        )
        found.append(lead.clear and lead.stronger)
        wrong.append(none.clear)
        leads.append(lead.difference)
        levels.append(rival[1].row.probe_accuracy)
    print(
        f"\na lead of {np.mean(leads):.1%} over {np.mean(levels):.1%} is found in "
        f"{np.mean(found):.1%}, and none in {np.mean(wrong):.1%}"
    )
    assert np.mean(leads) == pytest.approx(0.15, abs=0.015 if len(found) > 100 else 0.06)
    assert np.mean(found) >= (0.8 if len(found) > 100 else 0.6)
    assert np.mean(wrong) <= (0.07 if len(found) > 100 else 0.2)


def test_no_lead_is_claimed_over_a_control_below_chance():
    control = with_style([0])
    control[1].row.probe_accuracy, control[1].row.match_accuracy = 0.19, 0.49
    ablated = Family("shuffled", "first", "mean")
    control[1].row.layer = None  # as for features that need no model
    [view] = views({FIRST: with_style([1]), CHARACTERS: control})
    for sentence in (
        finding(view, "probe"),
        answers(view)["How strong is it?"],
    ):
        assert "not compared" in sentence
        assert "itself below chance" in sentence
    # An ablation that takes a clear effect down to chance has still done something.
    control[1].row.layer = 0
    [view] = views({FIRST: with_style([1]), ablated: control})
    [row] = view.compared(against="shuffled", factor="author", measure="probe")
    assert row.clear


@pytest.mark.usefixtures("no_narrative_probe")
def test_a_layer_is_no_peak_for_what_shuffled_labels_give_too(seeds):
    """No layer has a style. In one, the repeats of a cell lie close, which lowers any GDV."""
    named = []
    for seed in seeds[: len(seeds) // 2]:
        tight, loose = (
            Simulated(seed + n, 0, 0, (8, 4, 5), cell=c) for n, c in ((0, 2), (999, 0.2))
        )
        [view] = views({FIRST: tight.measured([tight.x, loose.x], 99, control=True)})
        assert view.rows("author")[0].gdv < view.rows("author")[1].gdv
        named.append(
            bool(view.shown(kind="layers", factor="author", measure="gdv", stronger=False))
        )
    print(f"\na peak is named in {np.mean(named):.1%}")
    assert np.mean(named) <= allowed(named)


def test_one_pair_is_the_paired_t_test_of_the_jackknife():
    study, layers = equal_layers(DESIGNS["balanced"], 1, 2)
    first, second = (measured(study, [layer]) for layer in layers)
    [row] = [
        row
        for row in contrasts({FIRST: first, SECOND: second}, Settings())
        if (row.kind, row.factor, row.measure) == ("last layers", "narrative", "gdv")
    ]
    pseudo_values = [9 * np.array(each[0].left_out["gdv"]) for each in (second, first)]
    interval = ttest_rel(*pseudo_values).confidence_interval()
    assert row.difference == second[0].row.gdv - first[0].row.gdv
    assert row.high - row.low == pytest.approx(interval.high - interval.low)
    assert row.against == "first, mean, layer 0"


@pytest.mark.parametrize("confidence", [0.6, 0.95, 0.9999])
def test_clear_agrees_with_the_interval_and_the_p_at_any_confidence(confidence):
    study, layers = equal_layers(DESIGNS["balanced"], 2, 8, size=0)
    layers = [layer + 0.15 * i * AUTHOR_EFFECTS[study.author] for i, layer in enumerate(layers)]
    rows = contrasts({FIRST: measured(study, layers)}, Settings(confidence=confidence))
    assert {row.clear for row in rows} == {True, False}
    for row in rows:
        assert row.clear == (row.p_adjusted < 1 - confidence)
        low, high = map(float, gap_text(row).split("interval of ")[1].split(" to "))
        assert row.clear == (low * high > 0)
        assert row.high - row.difference > row.margin_unadjusted


def with_style(sizes, seed=3):
    study = Simulated(seed, shape=(20, 5, 2))
    noises = study.random.normal(size=(len(sizes), *study.x.shape))
    style = AUTHOR_EFFECTS[study.author]
    layers = [study.x + s * style + 0.3 * n for s, n in zip(sizes, noises, strict=True)]
    return study.measured(layers, permutations=99, control=True)


def test_only_layers_that_were_shown_to_be_weaker_are_called_so():
    [view] = views({FIRST: with_style([0, 0.3, 1, 1, 1, 0.3])})
    assert finding(view, "gdv").endswith("weaker at layers 0\N{EN DASH}1 and 5.")
    [view] = views({FIRST: with_style([1, 1, 1])})
    assert "no layer was shown to be weaker" in finding(view, "gdv")
    assert "the later layers add nothing" in finding(view, "gdv")


def test_one_token_at_layer_0_is_neither_the_peak_nor_the_answer():
    layers = with_style([3, 0, 0])
    [last], [mean] = (views({Family(None, "x", p): layers}) for p in ("last", "mean"))
    assert mean.peak("author", "gdv").layer == 0 < last.peak("author", "gdv").layer
    assert {row.against_layer for row in last.contrasts} <= {1, 2}
    assert "layer 0" not in findings(last)
    assert (last.verdict, mean.verdict) == (Verdict.NOT_DETECTED, Verdict.STYLE)


def test_a_constant_layer_of_given_vectors_is_neither_the_peak_nor_the_answer():
    study = Simulated(1, 0.5, 2)
    [view] = views({Family(None, "x", "given"): measured(study, [0 * study.x, study.x, study.x])})
    assert view.headline.endswith("The narrative dominates.")
    assert view.peak("author", "style_beats_content").layer == 1


def test_vectors_without_layers_get_no_word_on_layers():
    [view] = views({Family(None, "x.npy", "given"): with_style([1]), CHARACTERS: with_style([0.2])})
    assert "layer" not in " ".join([findings(view), *answers(view).values()])


@pytest.mark.parametrize(
    ("size", "simplified", "words"),
    [
        (0.2, False, "are ahead"),
        (0.2, True, "not compared"),
        (0.45, False, "not clearly ahead of that or behind it"),
        (3, True, "are behind"),
    ],
)
def test_ahead_and_behind_rest_on_the_paired_test(size, simplified, words):
    control = with_style([size])
    control[1].row.probe_simplified = simplified
    [view] = views({FIRST: with_style([0, 0.45]), CHARACTERS: control})
    assert words in finding(view, "probe")


def test_an_ablation_is_judged_at_every_layer_and_not_only_at_the_best():
    untrained = Family("random weights", "first", "mean")
    [view] = views({FIRST: with_style([2, 0.6, 0.6]), untrained: with_style([2, 0.1, 0.1])})
    sentence = ablations(view)["Random weights"]
    assert "Naming the author becomes clearly weaker at layers 1\N{EN DASH}2, by " in sentence


def test_an_ablation_does_not_change_the_clustering_by_what_shuffled_labels_give_too():
    """Neither has a style. In one, the repeats of a cell lie close, which lowers any GDV."""
    tight, loose = (Simulated(n, 0, 0, (8, 4, 5), cell=c) for n, c in ((1, 2), (2, 0.2)))
    untrained = Family("random weights", "first", "mean")
    [view] = views({FIRST: measured(loose, [loose.x]), untrained: measured(tight, [tight.x])})
    assert view.compared(against="random weights", factor="author", measure="gdv")[0].clear
    assert "Clustering by author becomes" not in ablations(view)["Random weights"]


def clustering_by_author(families):
    columns = compare({view.name: view for view in views(families)})
    return next(column for column in columns if column.title == "Clustering by author")


def test_the_best_encoder_is_named_with_the_rivals_that_it_beats():
    weak, strong, third = with_style([0, 0.3]), with_style([0, 0.5, 1.5]), Family(None, "z", "mean")
    column = clustering_by_author({FIRST: weak, SECOND: strong, third: with_style([0, 1.49])})
    assert column.sentence.startswith("The tightest is second, with -")
    assert " at layer 2. It clearly beats first (by 0." in column.sentence
    assert column.sentence.endswith("It cannot be told from z.")
    assert [name for name, (_, _, is_best) in column.cells.items() if is_best] == ["second"]
    assert clustering_by_author({FIRST: weak, SECOND: weak}).sentence.startswith("All have")
    noise = clustering_by_author({FIRST: with_style([0]), SECOND: with_style([0.01])})
    assert noise.sentence.endswith("the author was not shown to matter in any.")


def test_what_could_not_be_tested_is_not_called_equal():
    study = Simulated(1, shape=(2, 4, 5))
    layers = measured(study, [study.x, study.x + 3 * AUTHOR_EFFECTS[study.author], study.x])
    assert finding(views({FIRST: layers})[0], "gdv").endswith("cannot compare layers.")
    sentence = clustering_by_author({FIRST: layers, SECOND: layers[:2]}).sentence
    assert sentence.startswith("None is named the best, since they share too few narratives")


def test_layers_that_tie_are_all_named_as_the_best():
    [view] = views({FIRST: with_style([0, 5, 5, 0])})
    assert "100% of the time at layers 1\N{EN DASH}2, the best;" in finding(view, "probe")
    [view] = views({FIRST: with_style([5, 5])})
    assert "100% of the time at layers 0\N{EN DASH}1; guessing" in finding(view, "probe")
    strong, third = with_style([0, 1.5]), Family(None, "z", "mean")
    column = clustering_by_author({FIRST: strong, SECOND: strong, third: with_style([0, 0.2])})
    assert column.sentence.startswith("The tightest, in a tie, is first")


def test_no_encoder_leads_by_what_shuffled_labels_give_too():
    """In one, the repeats of a cell lie close, which lowers any GDV."""
    tight, loose = (Simulated(n, 0, 0, (8, 4, 5), cell=c) for n, c in ((1, 2), (2, 0.2)))
    families = {FIRST: tight.measured(control=True), SECOND: loose.measured(control=True)}
    families[SECOND][1].row.consistency_p_adjusted = 0.01  # or no best would be named at all
    [row] = views(families)[1].compared(kind="peaks", factor="author", measure="gdv")
    assert row.clear
    assert "It cannot be told from" in clustering_by_author(families).sentence
