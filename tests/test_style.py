"""The three questions: their statistics against plain definitions, and the answers' wording."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy.sparse import csr_array

import narrative_layers as nl
from narrative_layers.evidence import matching
from narrative_layers.evidence.consistency import consistency
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.permutation import smallest_p, true_and_shuffled
from narrative_layers.evidence.settings import Settings
from narrative_layers.report.verdict import Verdict, verdict
from random_designs import KINDS, RandomStudy
from sentences import answers, finding, localisation
from simulation import Simulated


def u_centred(weights):
    count, rows = len(weights), weights.sum(axis=1)
    centred = (
        weights - (rows + rows[:, None]) / (count - 2) + rows.sum() / (count - 1) / (count - 2)
    )
    return centred * (1 - np.eye(count))


@pytest.mark.parametrize("kind", KINDS)
def test_consistency_follows_the_steps_in_the_docs(kind):
    study, settings = RandomStudy(3, 0.3, kind), Settings(permutations=19)
    design = study.design
    strata, works = design.strata("author"), design.of_one_author()
    cells = np.array([study.x[design.cell == cell].mean(axis=0) for cell in range(len(strata))])
    for stratum in set(strata):
        cells[strata == stratum] -= cells[strata == stratum].mean(axis=0)
    sizes = np.sqrt((cells**2).mean(axis=0))
    cells /= np.maximum(sizes, max(3 * np.median(sizes), min(sorted(sizes, reverse=True)[:16])))
    for _, stratum in product(range(5), set(strata[~works])):
        own = cells[strata == stratum]
        cells[strata == stratum] -= np.average(own, axis=0, weights=1 / np.linalg.norm(own, axis=1))
    lengths, block = np.linalg.norm(cells, axis=1), np.ix_(works, works)
    spreads, expected = np.outer(lengths, lengths) ** 2, []
    if count := works.sum():
        own = (lengths[works] ** 2 - np.mean(lengths[works] ** 2) / (count - 1)).clip(0)
        spreads[block] = np.outer(own, own) * (count / (count - 2)) ** 2
    for labels in np.vstack(list(true_and_shuffled(design, "author", settings))):
        weights = ((labels == labels[:, None]) - np.eye(len(labels))) / np.outer(lengths, lengths)
        if count:
            weights[block] = u_centred(weights[block])
        expected.append((weights * (cells @ cells.T)).sum() / np.sqrt((weights**2 * spreads).sum()))
    assert consistency(study.x, design, settings)[1] == pytest.approx(expected)


def test_a_few_huge_dimensions_do_not_hide_a_style():
    study = Simulated(1, 0.7)
    study.x[:, :2] = 1000 * study.random.normal(size=(len(study.x), 2))
    assert verdict(study.style()) == Verdict.STYLE


def test_few_arrangements_are_all_counted_so_the_seed_decides_nothing():
    study = Simulated(1, 1, 0, (4, 2, 10)).nested()
    labelings = np.vstack(
        list(true_and_shuffled(study.design, "author", Settings(permutations=19)))
    )
    assert len(labelings) == len(np.unique(labelings, axis=0)) == 70
    for seed in range(3):
        row = nl.measure(study.x, narrative=study.narrative, author=study.author, seed=seed).iloc[1]
        assert row.consistency_p == row.consistency_p_adjusted == pytest.approx(1 / 35)


@pytest.mark.parametrize(
    ("narratives", "authors", "least"),
    [("aabbcc", "xyxyxy", 1 / 4), ("abcde", "xxxyy", 1 / 10), ("aabbcd", "xyxyxz", 1 / 8)],
)
def test_the_smallest_p_allows_for_authors_who_could_trade_names(narratives, authors, least):
    assert smallest_p(Design(narratives, authors), "author") == least


def cosines(x):
    unit = x / np.linalg.norm(x, axis=1, keepdims=True)
    return unit @ unit.T


def shares(study, vectors):
    found, _ = matching.matching(vectors, np.arange(len(study.x)), study.design, seed=0)
    return [found[name].value for name in ("match_accuracy", "style_beats_content")]


def test_the_strength_of_a_crossed_study_is_that_of_all_its_comparisons(monkeypatch):
    study = Simulated(1, 0.5, 0.7, (6, 4, 1))
    sim = cosines(study.x).reshape(6, 4, 6, 4)
    every = [
        (
            sim[m, a, n, a] + sim[m, b, n, b] > sim[m, a, n, b] + sim[m, b, n, a],
            sim[m, a, n, a] > sim[m, a, m, b],
        )
        for (m, n), (a, b) in product(permutations(range(6), 2), permutations(range(4), 2))
    ]
    expected = shares(study, study.x)
    assert expected == pytest.approx(np.mean(every, axis=0), abs=0.01)
    assert shares(study, csr_array(study.x)) == expected
    monkeypatch.setattr(matching, "FEW_ROWS", 0)
    assert shares(study, study.x) == shares(study, csr_array(study.x)) == expected


def test_the_strength_of_works_is_that_of_all_their_comparisons():
    study = Simulated(1, 0.6, 0, (3, 4, 2)).nested()
    sim, matched, beaten = cosines(study.x), [], []
    for text, (work, author) in enumerate(zip(study.narrative, study.author, strict=True)):
        sibling = sim[text, (study.author == author) & (study.narrative != work), None]
        matched.append(sibling > sim[text, study.author != author])
        beaten.append(sibling > sim[text, (study.narrative == work) & (np.arange(24) != text)])
    assert shares(study, study.x) == pytest.approx([np.mean(matched), np.mean(beaten)], abs=0.01)


@pytest.mark.parametrize(
    ("study", "expected", "dominance"),
    [
        (Simulated(8, 2, 1, (30, 5, 2)).with_lengths(0), Verdict.STYLE, "The author dominates."),
        (Simulated(8, 0.6, 1.5, (30, 5, 2)), Verdict.STYLE, "The narrative dominates."),
        (Simulated(8, 2, 0, (3, 8, 5)).nested(), Verdict.WORKS, "The author dominates."),
        (
            Simulated(8, 5, 0, sizes=np.array([[5, 5], *[[5, 0]] * 23])).nested(),
            Verdict.UNTESTABLE,
            ".",
        ),
        (Simulated(8, 1, 0, (3, 8, 5), cell=0.1).nested(), Verdict.WORKS, "The author dominates."),
        (Simulated(8, 0.5, 0, (6, 8, 5)).nested(), Verdict.WORKS, "The narrative dominates."),
        (Simulated(8, 0, 1, (30, 5, 2)), Verdict.NOT_DETECTED, "The narrative dominates."),
        (Simulated(8, 0, 0, (30, 5, 2)), Verdict.NOT_DETECTED, "was shown to dominate."),
        (Simulated(8, 0, 2, (30, 5, 2)).with_lengths(0.3), Verdict.SURFACE, "narrative dominates."),
        (Simulated(8, 5, 1, (3, 2, 2)), Verdict.UNTESTABLE, "was shown to dominate."),
    ],
)
def test_the_five_answers(study, expected, dominance):
    view = study.view()
    assert view.verdict == expected
    assert view.headline.endswith(dominance)


def test_the_answer_names_the_layers_where_each_factor_dominates():
    style, content = Simulated(1, 2, 0.5), Simulated(1, 0.5, 2)
    view = style.view([style.x, content.x, content.x])
    assert view.headline.endswith("at some layers, and the author at others.")
    assert (
        "narrative dominates at layers 1\N{EN DASH}2 and the author"
        in answers(view)["Which counts for more?"]
    )


def test_one_layer_among_many_does_not_clear_the_surface():
    rows = Simulated(1, 1).with_lengths(0).style(3 * [Simulated(1, 1).x])
    assert verdict(rows) == Verdict.STYLE
    rows[0].surface_share_high = rows[1].surface_share_high = 0.9
    assert verdict(rows) == Verdict.SURFACE


def test_a_surface_that_names_the_author_gets_no_share():
    view = Simulated(1, 1).with_lengths(3).view()
    assert view.rows("author")[0].surface_share is None
    assert view.verdict == Verdict.SURFACE
    assert "cannot be separated" in answers(view)["Is it only length and punctuation?"]


def test_authors_with_the_same_texts_have_no_style_and_the_narrative_dominates():
    random, (narrative, _) = np.random.default_rng(0), np.indices((8, 3)).reshape(2, -1)
    study = Simulated(1, shape=(8, 3, 1))
    study.x, study.copies = random.normal(size=(8, 32))[narrative], narrative
    view = study.view()
    assert view.headline == "Style was not detected. The narrative dominates."
    assert view.rows("author")[0].match_accuracy == 0.5
    assert "effect" not in localisation(view)[0]
    assert "allows no test" in finding(view, "gdv", "narrative")


def test_a_style_is_found_in_vectors_with_tiny_units():
    study = Simulated(1, 0.7)
    study.x *= 1e-13  # as in MEG recordings, in tesla
    assert verdict(study.style()) == Verdict.STYLE
