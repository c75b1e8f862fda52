from collections import defaultdict

import numpy as np
import pytest
from narrative_layers.evidence.tables import holm
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from narrative_layers.evidence.controls import control_features
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.measure import Settings, measure
from narrative_layers.evidence.probe import predict
from narrative_layers.evidence.resampling import LEFT_OUT, CellDistances
from narrative_layers.evidence.variance import variance_shares
from narrative_layers.formats.corpus import Text
from narrative_layers.geometry.arrays import standardise
from narrative_layers.geometry.gdv import gdv
from narrative_layers.report.findings import find

WIDTH = 16
AUTHOR_EFFECTS = np.random.default_rng(0).normal(size=(50, WIDTH))


def simulate(seed, author=0.0, narrative=1.0, shape=(10, 5, 3), keep=1.0):
    """Authors are fixed, narratives are sampled, and the repeats of a cell share its effect."""
    random = np.random.default_rng(seed)
    n, a, r = np.indices(shape).reshape(3, -1)
    x = narrative * random.normal(size=(shape[0], WIDTH))[n] + author * AUTHOR_EFFECTS[a]
    x += 0.7 * random.normal(size=(*shape[:2], WIDTH))[n, a] + 0.4 * random.normal(size=x.shape)
    kept = random.random(len(x)) < keep
    texts = [Text(f"n{i}", f"a{j}", k, False, "") for i, j, k in zip(n, a, r, strict=True)]
    return x[kept], [text for text, stays in zip(texts, kept, strict=True) if stays]


def design_of(texts):
    return Design([text.narrative for text in texts], [text.author for text in texts])


def studies(count, **options):
    """Rows by factor."""
    rows = [measure(*simulate(s, **options), Settings(99, seed=s)) for s in range(1, count + 1)]
    return dict(zip(("narrative", "author"), zip(*rows, strict=True), strict=True))


@pytest.fixture(scope="module")
def planted():
    return studies(400, author=0.5)


@pytest.mark.parametrize("design", [{}, {"keep": 0.55}, {"shape": (40, 2, 1), "narrative": 0}])
def test_author_test_rejects_about_five_percent_without_an_effect(design):
    rows = studies(400, **design)["author"]
    rejected = np.mean([row["p_value"] <= 0.05 for row in rows])
    probed = np.mean([row["probe_p"] <= 0.05 for row in rows])
    print(f"{design}: permutation {rejected}, probe {probed}")
    assert 0.025 <= rejected <= 0.075
    assert probed <= 0.075


def test_planted_effect_is_found(planted):
    assert np.mean([row["p_value"] <= 0.05 for row in planted["author"]]) > 0.95


@pytest.mark.parametrize("factor", ["narrative", "author"])
def test_interval_covers_at_about_its_rate(planted, factor):
    expected = np.mean([row["gdv"] for row in planted[factor]])
    covered = np.mean([row["gdv_low"] <= expected <= row["gdv_high"] for row in planted[factor]])
    print(f"{factor}: covered {covered}")
    assert 0.92 <= covered <= 0.985


@pytest.mark.parametrize("shape", [(6, 4, 3), (40, 9, 1), (35, 34, 1)])
def test_cell_sums_give_the_plain_gdv(shape):
    x, texts = simulate(1, 0.5, shape=shape, keep=0.85)
    design = design_of(texts)
    distances = CellDistances(standardise(x), design)
    for labels in design.of_cell.values():
        shuffled = np.random.default_rng(0).permutation(labels)
        expected = [gdv(x, labeling[design.cell]) for labeling in (labels, shuffled)]
        assert distances.gdv(np.array([labels, shuffled])) == pytest.approx(expected, abs=1e-10)


def test_left_out_cells_do_not_count():
    x, texts = simulate(1, shape=(40, 4, 2))
    design = design_of(texts)
    other = x.copy()
    other[:8] = x[:8] * np.repeat([1, -1], 4)[:, None]
    for labels in design.of_cell.values():
        labeling = np.where(design.of_cell["narrative"] == 0, LEFT_OUT, labels)[None]
        values = [CellDistances(points, design).gdv(labeling) for points in (x, other)]
        assert values[0] == pytest.approx(values[1])


@pytest.mark.parametrize("keep", [1.0, 0.5])
def test_variance_shares_equal_least_squares(keep):
    x, texts = simulate(2, 0.5, keep=keep)
    design, scaled = design_of(texts), standardise(x)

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


@pytest.mark.parametrize("train_rows", [12, 100])
def test_probe_equals_scikit_learn(train_rows):
    x, texts = simulate(3, 0.5, keep=0.8)
    labels, train = design_of(texts).of_text["author"], np.arange(len(x)) < train_rows
    reference = make_pipeline(StandardScaler(), RidgeClassifier(100, class_weight="balanced"))
    expected = reference.fit(x[train], labels[train]).predict(x[~train])
    assert np.array_equal(predict(x, labels, train, ~train), expected)


def test_vocabulary_is_fitted_inside_the_fold():
    features = control_features("words", ["red fox", "red hen", "unseen words"])
    vectors = features(np.array([True, True, False]))
    assert vectors.shape == (3, 3)
    assert not vectors[2].any()


def test_within_and_without_originals():
    x, texts = simulate(4, 0.5)
    texts = [
        Text(t.narrative, t.author, t.repeat, t.narrative[1] == t.author[1], "") for t in texts
    ]
    authors, rewritten = np.array([t.author for t in texts]), [not t.original for t in texts]
    residuals = x - np.repeat(x.reshape(10, -1, WIDTH).mean(axis=1), 15, axis=0)
    row = measure(x, texts, Settings(19))[1]
    assert row["gdv_within"] == pytest.approx(gdv(residuals, authors))
    assert row["gdv_without_originals"] == pytest.approx(gdv(x[rewritten], authors[rewritten]))


def test_constant_layer():
    x, texts = simulate(5, keep=0.8)
    for row in measure(np.ones_like(x), texts, Settings(19)):
        assert (row["gdv"], row["gdv_within"], row["p_value"]) == (0, 0, 1)
        assert row["probe_accuracy"] == pytest.approx(row["chance"])


def test_nested_authors_leave_empty_cells_with_reasons():
    x, texts = simulate(6)
    nested = [Text(t.narrative, t.narrative + t.author, t.repeat, False, "") for t in texts]
    row = measure(x, nested, Settings(19))[1]
    assert row["gdv"] < 0
    assert not {"p_value", "gdv_within", "variance_share", "probe_accuracy"} & set(row)
    assert "authors are nested in narratives" in row["note"]


def test_a_class_of_one_spoils_only_its_own_gdv():
    x, texts = simulate(7)
    texts[0] = Text("n0", "loner", 1, False, "")
    narrative, author = measure(x, texts, Settings(99))
    assert narrative["p_value"] == 0.01
    assert "gdv" not in author
    assert "'loner' has only one text" in author["note"]
    assert author["chance"] == 0.2


def test_holm():
    rows = [{"p": p} for p in (0.04, 0.01, None, 0.03, 0.6)]
    holm(rows, "p", "adjusted")
    assert [row.get("adjusted") for row in rows] == pytest.approx([0.09, 0.04, None, 0.09, 0.6])


def finding(x, texts):
    """For a constant layer and twelve copies of `x`."""
    layers = [measure(vectors, texts, Settings()) for vectors in (np.ones_like(x), x)]
    rows = [defaultdict(lambda: None, r, layer=n) for n in range(13) for r in layers[n > 0]]
    for family in (rows[::2], rows[1::2]):
        holm(family, "p_value", "p_adjusted")
        holm(family, "probe_p", "probe_p_adjusted")
    return find(rows, [], "author")


@pytest.mark.parametrize(
    ("author", "narrative", "shape", "expected"),
    [
        (2, 1, (30, 5, 2), "clusters"),
        (0.6, 1.5, (30, 5, 2), "hidden behind content"),
        (0, 1, (30, 5, 2), "not detected"),
        (5, 1, (3, 2, 2), "too few narratives"),
    ],
)
def test_verdicts(author, narrative, shape, expected):
    found = finding(*simulate(8, author, narrative, shape=shape))
    assert expected in found.verdict
    assert "(author) peaks at layer 1:" in found.sentences[1]


def test_authors_with_their_own_books_are_not_called_hidden():
    x, texts = simulate(9, 2, 0, shape=(8, 5, 3))
    books = [Text(t.author + t.narrative, t.author, t.repeat, False, "") for t in texts]
    assert "decodable; this design cannot test" in finding(x, books).verdict
