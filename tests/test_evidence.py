import json

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from narrative_layers.corpus.overlap import words
from narrative_layers.evidence import resampling, ridge
from narrative_layers.evidence.accuracy import TIE
from narrative_layers.evidence.adjustment import holm
from narrative_layers.evidence.controls import character_features, word_features
from narrative_layers.evidence.copies import exact_copies, near_copies
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.folds import splits
from narrative_layers.evidence.probe import class_scores
from narrative_layers.evidence.resampling import LEFT_OUT, CellDistances
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.surface import KINDS, surface_features
from narrative_layers.evidence.variance import variance_shares
from narrative_layers.geometry.arrays import standardise
from narrative_layers.geometry.gdv import gdv
from sentences import finding
from simulation import WIDTH, Simulated, probe
from study import ROOT


def simulate(*arguments, **options):
    study = Simulated(*arguments, **options)
    return study.x, study.design


@pytest.mark.parametrize("shape", [(6, 4, 3), (40, 9, 1), (35, 34, 1)])
def test_cell_sums_give_the_plain_gdv(shape):
    x, design = simulate(1, 0.5, shape=shape, keep=0.85)
    distances = CellDistances(standardise(x), design)
    for labels in design.of_cell.values():
        shuffled = np.random.default_rng(0).permutation(labels)
        expected = [gdv(x, labeling[design.cell]) for labeling in (labels, shuffled)]
        assert distances.gdv(np.array([labels, shuffled])) == pytest.approx(expected, abs=1e-10)


def test_left_out_cells_do_not_count():
    x, design = simulate(1, shape=(40, 4, 2))
    other = x.copy()
    other[:8] = x[:8] * np.repeat([1, -1], 4)[:, None]
    for labels in design.of_cell.values():
        labeling = np.where(design.of_cell["narrative"] == 0, LEFT_OUT, labels)[None]
        values = [CellDistances(points, design).gdv(labeling) for points in (x, other)]
        assert values[0] == pytest.approx(values[1])


@pytest.mark.parametrize("keep", [1.0, 0.5])
def test_variance_shares_equal_least_squares(keep):
    x, design = simulate(2, 0.5, keep=keep)
    scaled = standardise(x)

    def unexplained(*groupings):
        columns = np.hstack([np.eye(codes.max() + 1)[codes] for codes in groupings])
        residuals = scaled - columns @ np.linalg.lstsq(columns, scaled)[0]
        return (residuals**2).sum() / (scaled**2).sum()

    narrative, author = design.of_text.values()
    both = unexplained(narrative, author)
    assert variance_shares(scaled, design) == pytest.approx(
        {
            "narrative": unexplained(author) - both,
            "author": unexplained(narrative) - both,
            "interaction": both - unexplained(design.cell),
            "repeats": unexplained(design.cell),
        }
    )


@pytest.mark.parametrize(("train_rows", "many_classes"), [(12, 100), (100, 100), (100, 0)])
def test_probe_equals_scikit_learn(train_rows, many_classes, monkeypatch):
    monkeypatch.setattr(ridge, "_MANY_CLASSES", many_classes)
    x, design = simulate(3, 0.5, shape=(30, 5, 1), keep=0.8)
    rows, labels = np.arange(len(x)), design.of_text["author"]
    train = rows < train_rows
    reference = make_pipeline(StandardScaler(), RidgeClassifier(100, class_weight="balanced"))
    expected = reference.fit(x[train], labels[train]).predict(x[~train])
    assert np.array_equal(
        class_scores(lambda _: x, rows, design, "author", train, ~train)[0].argmax(1), expected
    )


@pytest.fixture(scope="module")
def rewrites():
    """Every third recorded rewrite, as texts and their design."""
    lines = (ROOT / "resources/recordings/paper.jsonl").read_bytes().splitlines()[::3]
    replies = [json.loads(line) for line in lines]
    prompts = [reply["request"]["messages"][1]["content"] for reply in replies]
    styles = [prompt.split("Retell this passage as ")[1][:12] for prompt in prompts]
    return [reply["text"] for reply in replies], Design([p[:40] for p in prompts], styles)


def test_the_character_control_is_as_strong_as_the_usual_recipe(rewrites, monkeypatch):
    texts, design = rewrites
    rows, authors = np.arange(len(texts)), design.of_text["author"]
    held_out = design.of_text["narrative"] % 3 == 0
    counting = {"analyzer": "char", "ngram_range": (2, 4), "lowercase": False, "min_df": 3}
    usual = make_pipeline(
        TfidfVectorizer(sublinear_tf=True, **counting), RidgeClassifier(1, class_weight="balanced")
    )
    usual.fit([texts[row] for row in rows[~held_out]], authors[~held_out])
    expected = usual.predict([texts[row] for row in rows[held_out]])
    features = character_features(texts)
    scores, simplified = class_scores(features, rows, design, "author", ~held_out, held_out)
    assert np.mean(scores.argmax(1) == expected) > 0.95
    assert not simplified

    monkeypatch.setattr(ridge, "FEW_ROWS", 0)  # as for many texts, with no matrix of all pairs
    again = class_scores(features, rows, design, "author", ~held_out, held_out)[0]
    assert again == pytest.approx(scores, abs=1e-3)

    monkeypatch.setattr(ridge, "_MAX_SPARSE_WORK", 0)
    result = probe(features, design, "narrative", Settings(folds=2))
    assert result.simplified
    assert result.value > 0.9


def test_the_controls_features_are_scikit_learns(rewrites):
    texts = [*rewrites[0][:40], "", "a", "Tabs\t\t and  spaces, \N{GRINNING FACE} 漢字"]
    for ours, counting in (
        (character_features, {"analyzer": "char", "ngram_range": (2, 4), "lowercase": False}),
        (word_features, {"analyzer": words}),
    ):
        expected = TfidfVectorizer(sublinear_tf=True, **counting).fit_transform(texts)
        assert abs(ours(texts)(np.arange(len(texts))) - expected).max() < 1e-6
    assert not word_features(["?", "!"])(np.arange(2)).toarray().any()


@pytest.mark.parametrize("width", [4, 200])
def test_authors_with_the_same_vectors_tie_in_the_probe(width):
    x = np.random.default_rng(0).normal(size=(12, width)).repeat(3, axis=0)
    design, rows = Design(np.arange(12).repeat(3).tolist(), [0, 1, 2] * 12), np.arange(36)
    scores = class_scores(lambda _: x, rows, design, "author", rows < 27, rows >= 27)[0]
    assert np.ptp(scores, axis=1).max() < TIE


def test_single_precision_keeps_the_gdv(monkeypatch):
    x, design = simulate(1, 0.5, shape=(40, 9, 2), keep=0.85)
    monkeypatch.setattr(resampling, "_DOUBLE_PRECISION_CELLS", 0)
    distances = CellDistances(standardise(x), design)
    assert distances.sums.dtype == np.float32
    for labels in design.of_cell.values():
        assert distances.gdv(labels[None]) == pytest.approx(gdv(x, labels[design.cell]), abs=1e-6)


def test_vocabulary_is_fitted_inside_the_fold():
    vectors = word_features(["red fox", "red hen", "unseen words"])(np.arange(2)).toarray()
    assert vectors.shape == (3, 3)
    assert not vectors[2].any()


def books(seed):
    """Eight authors with three books each."""
    return Simulated(seed, 0.6, 0, shape=(3, 8, 25)).nested()


def test_each_fold_has_one_book_by_every_author():
    design = books(0).design
    authors, works = design.of_cell["author"], design.of_cell["narrative"]
    found = splits(authors, works, 5, len(design), seed=0)
    assert len(found) == 5
    for fold in found:
        assert sorted(zip(fold[works], authors, strict=True)) == list(np.ndindex(3, 8))


def test_the_probe_hardly_depends_on_the_seed_and_drops_no_author():
    study = books(1)
    results = [
        probe(lambda _: study.x, study.design, "author", Settings(seed=seed)) for seed in range(12)
    ]
    assert {result.chance for result in results} == {1 / 8}
    assert np.std([result.value for result in results]) < 0.025


def test_copies(rewrites):
    texts = rewrites[0][:20]
    edited = " ".join("so" if i % 15 == 0 else word for i, word in enumerate(texts[0].split()))
    filed = [*texts, edited, texts[1].upper().replace(",", ""), "?", "!", texts[2][:300]]
    assert near_copies(filed).tolist() == [*range(20), 0, 1, 20, 21, 2]
    assert exact_copies(filed).tolist() == [*range(21), 1, 21, 22, 23]


def test_marks_of_other_scripts_count_as_their_latin_kind():
    latin, chinese = surface_features(['"ab,c."?', "\u300c渡船\uff0c走\u3002\u300d\uff1f"])
    assert latin[-len(KINDS) :].sum() == 5 / 8
    assert np.array_equal(latin[-len(KINDS) :], chinese[-len(KINDS) :])


def test_gdv_variants():
    study = Simulated(4, 0.5, shape=(10, 5, 5)).with_lengths(0.3)
    study.original = study.narrative == study.author
    x, authors, rewritten = study.x, study.author, ~study.original
    row = study.rows()[1]
    within = x - np.repeat(x.reshape(10, -1, WIDTH).mean(axis=1), 25, axis=0)
    assert row.gdv_within == pytest.approx(gdv(within, authors))
    assert row.gdv_without_originals == pytest.approx(gdv(x[rewritten], authors[rewritten]))
    assert row.gdv_tested == pytest.approx(row.gdv)


def test_unequal_cells_keep_the_papers_gdv_and_test_another():
    study = Simulated(1, sizes=3 + 7 * np.eye(10, dtype=int), cell=0)
    row = study.rows()[1]
    assert row.gdv == pytest.approx(gdv(study.x, study.author))
    assert row.gdv < 0 < row.gdv_tested
    assert row.texts_tested == 300
    assert f"of 300 texts, where it is {row.gdv_tested:.3f}, against {row.gdv_null:.3f}" in finding(
        study.view(), "gdv"
    )


def test_constant_layer():
    study = Simulated(5, keep=0.8).with_lengths(1)
    for row in study.rows([np.ones_like(study.x)]):
        assert (row.gdv, row.gdv_within) == (0, 0)
        assert (row.p_value, row.p_adjusted) == (1, 1)
        assert row.probe_accuracy == pytest.approx(row.chance)


def test_nested_authors_leave_empty_cells_with_reasons():
    study = Simulated(6)
    study.author = 10 * study.narrative + study.author
    row = study.rows()[1]
    assert row.gdv < 0
    assert {row.p_value, row.gdv_within, row.variance_share, row.probe_accuracy} == {None}
    assert "each author has only one narrative" in row.note


def test_a_class_of_one_spoils_only_its_own_gdv():
    study = Simulated(7, 1)
    study.author[0] = 99
    narrative, author = study.rows()
    assert narrative.p_value == author.p_value == 0.01
    assert author.gdv is None
    assert "99 has only one text" in author.note
    assert "(p = 0.01)" in finding(study.view(), "gdv")
    assert author.chance == pytest.approx(0.2)


def test_holm():
    assert holm([0.04, 0.01, None, 0.03, 0.6]) == pytest.approx([0.09, 0.04, None, 0.09, 0.6])


def test_eighty_layers_can_be_tested():
    study = Simulated(8, 2, shape=(6, 4, 1))
    layers = [study.x + 0.1 * study.random.normal(size=study.x.shape) for _ in range(80)]
    rows = study.rows(layers, permutations=999)
    assert max(row.p_adjusted for row in rows[1::2]) < 0.01
    assert max(row.consistency_p_adjusted for row in rows[1::2]) < 0.01


def test_books_get_the_full_evidence():
    study = books(9)
    work, author = study.rows()
    assert work.p_value == author.p_value == 0.01
    assert author.gdv < author.gdv_null < 0
    assert (work.chance, author.chance) == pytest.approx((1 / 3, 1 / 8))
    assert work.probe_low > work.chance
    assert author.variance_share + work.variance_share + work.variance_repeats == pytest.approx(1)
    scaled = standardise(study.x)
    between = np.repeat(scaled.reshape(3, 8, 25, -1).mean(axis=(0, 2)), 75, axis=0)
    assert author.variance_share == pytest.approx((between**2).sum() / (scaled**2).sum())
    assert work.gdv_within < 0
    assert author.gdv_low < author.gdv < author.gdv_high
    assert "whole works are shuffled" in finding(study.view(), "gdv")


def test_a_single_work_a_short_work_and_a_shared_title():
    sizes = np.full((3, 8), 25)
    sizes[1:, 0], sizes[0, 1] = 0, 2
    study = Simulated(9, 1, 0, sizes=sizes).nested()
    study.narrative[np.isin(study.narrative, [2 * 3, 3 * 3])] = 99
    work, author = study.rows()
    assert work.p_value == author.p_value == 0.01
    assert author.texts_tested == 21 * 25
    assert 1 / 7 < author.chance < 0.2  # the shared title has only two authors to choose from
    assert "25 texts of authors with only one narrative" in author.note


def test_one_text_for_each_work_can_still_test_the_authors():
    work, author = Simulated(1, 1, 0, shape=(10, 4, 1)).nested().rows()
    assert author.p_value == 0.01
    assert (work.gdv, work.p_value, work.probe_accuracy) == (None, None, None)


def test_a_work_of_many_passages_counts_for_more_than_one_guess():
    study = Simulated(1, 0.15, 0, shape=(3, 8, 25), cell=0.1).nested()
    author = study.rows()[1]
    assert author.probe_accuracy < 0.5
    assert author.probe_low > author.chance
    assert author.probe_high - author.probe_accuracy < 0.12
