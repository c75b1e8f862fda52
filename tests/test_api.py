import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import narrative_layers as nl
from narrative_layers.catalogue import figures_of
from narrative_layers.config import Config
from narrative_layers.errors import UserError
from narrative_layers.formats.results import Results
from study import ROOT

X = np.random.default_rng(0).normal(size=(12, 5))
LABELS = {"narrative": list("aaabbbcccddd"), "author": list("xyz" * 4)}


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def test_the_examples_in_the_docs(finished, tmp_path, monkeypatch):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/paper").symlink_to(finished.results)
    monkeypatch.chdir(tmp_path)
    pages = ["README.md", *(f"docs/{p.name}" for p in sorted((ROOT / "docs").glob("*.md")))]
    for page in set(pages) - {"docs/extending.md"}:  # test_extending.py follows that one
        names = {}
        for block in python_blocks(page):
            exec(block, names)
    assert (tmp_path / "figure-2.pdf").read_bytes().startswith(b"%PDF")


def test_measure_gives_the_studys_own_table(finished):
    study = nl.load(finished.results)
    columns = {name: study.texts[name] for name in ("narrative", "author", "original")}
    stack = np.stack([study.embeddings(layer) for layer in (0, 1)])
    table = nl.measure(stack, texts=study.texts["text"], **columns)
    expected = study.evidence.drop(columns=["encoder", "pooling"])
    table["probe_simplified"] = table["probe_simplified"].astype(float)
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, atol=1e-8)


def test_lists_columns_and_stacks_agree():
    plain = nl.measure(X.tolist(), **LABELS)
    frame = pd.DataFrame(LABELS, index=range(12, 0, -1)).astype("category")
    pd.testing.assert_frame_equal(nl.measure(pd.DataFrame(X), **frame), plain)
    stacked = nl.measure([X, X[:, :3]], **LABELS)
    assert list(stacked["layer"]) == [0, 0, 1, 1]
    assert list(stacked["gdv"][:2]) == list(plain["gdv"])
    assert plain["gdv"][1] == pytest.approx(nl.gdv(X, frame["author"]))


def test_a_row_filed_twice_counts_once():
    narratives = LABELS["narrative"] + [name.upper() for name in LABELS["narrative"]]
    twice = nl.measure(np.vstack([X, X]), narrative=narratives, author=LABELS["author"] * 2)
    columns = ["p_value", "probe_accuracy"]
    assert twice.loc[1, columns].tolist() == nl.measure(X, **LABELS).loc[1, columns].tolist()


@pytest.mark.parametrize(
    ("vectors", "change", "message"),
    [
        (X[:, 0], {}, r"vectors has the shape \(12,\)"),
        (X[None, None], {}, r"vectors has the shape \(1, 1, 12, 5\)"),
        (np.where(X[3, 2] == X, np.nan, X), {}, "NaN or infinity at row 3, column 2"),
        ([X, X * np.inf], {}, r"vectors\[1\] must be finite"),
        ([X, X[1:]], {}, r"they have \[11, 12\]"),
        ([[1, 2], [3]], {}, "rows of one length"),
        (X.T, {}, "narrative has the length 12, but there are 5 vectors"),
        (X, {"author": list("xy")}, "author has the length 2"),
        (X, {"author": pd.array([*"x" * 11, None])}, "author has a missing .* row 11"),
        (X, {"author": np.zeros((12, 1))}, r"author has the shape \(12, 1\)"),
        (X, {"permutations": 3}, "permutations"),
    ],
)
def test_bad_arguments_are_named(vectors, change, message):
    with pytest.raises(ValueError, match=message):
        nl.measure(vectors, **LABELS | change)


def test_a_study_says_what_it_has(finished, tmp_path):
    study = nl.load(finished.results)
    with pytest.raises(ValueError, match=r"layer_07.* from 0 to 1"):
        study.embeddings(7)
    with pytest.raises(ValueError, match="pooling='cls'"):
        study.embeddings(1, pooling="mean")
    with pytest.raises(FileNotFoundError, match="no finished study"):
        nl.load(tmp_path)
    with pytest.raises(UserError, match=r"figures\.font"):
        study.figure("fig5_gdv", font="No Such Font")
    with pytest.raises(LookupError, match="not an input of this job"):
        Results(study.folder, study.names, inputs=[]).gdv  # noqa: B018


@pytest.mark.parametrize(
    "name", figures_of(Config(corpus=__file__).model_dump() | {"corpus": None})
)
def test_figures_take_a_journals_width_and_font(finished, name):
    settings = dict(matplotlib.rcParams)
    figure = nl.load(finished.results).figure(name, width=3.5, font="serif", layers=[1])
    figure.draw_without_rendering()
    assert figure.get_figwidth() == 3.5
    assert figure.get_tightbbox().x1 <= 3.51
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    assert {text.get_family()[0] for text in texts} == {"serif"}
    for axes in figure.axes:
        values = np.concatenate([[0.0], *(line.get_ydata() for line in axes.lines)])[1:]
        low, high = sorted(axes.get_ylim())
        assert not ((values < low) | (values > high)).any()
    assert "Layer 0" not in [text.get_text() for text in texts]
    assert dict(matplotlib.rcParams) == settings
