"""What the report says, and its charts, in a real browser."""

import csv
import json
import re
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

import narrative_layers as nl
from browser import AUTHORS, ROWS, drawn, needs_browser, saved
from narrative_layers.figures.palette import COLOURS
from narrative_layers.formats.keys import public_names
from narrative_layers.formats.tables import select
from study import Study

pytestmark = needs_browser


def lines_of(page, chart):
    """The curves by name, once the chart has been drawn for the current view."""
    page.evaluate("import('lines').then((lines) => (window.waiting = lines.waiting))")
    page.wait_for_function("waiting.size === 0")
    traces = page.evaluate("id => document.getElementById(id).data", chart)
    return {(t["name"], t["xaxis"]): t for t in traces if t.get("hoverinfo") != "skip"}


def test_the_page_opens_with_what_was_done_and_explains_its_terms(finished, open_report):
    page = open_report(finished)
    opening = page.locator("#answer").inner_text()
    assert "retold 2 narratives in the manner of 2 authors, which gave 8 texts" in opening
    assert "Banerjee" in opening
    expect(page.locator("#answer [data-chart]")).to_be_in_viewport(ratio=1)
    text = page.locator("main").inner_text()
    for term, explanation in (
        ("GDV", "Generalized Discrimination Value (GDV)"),
        ("probe", "A probe is a simple classifier"),
        ("pooling", "and pooling makes one vector"),
        ("adjusted p", "An adjusted p is"),
        ("TF-IDF", "weighted more (TF-IDF)"),
    ):
        assert text.index(term) == text.index(explanation) + explanation.index(term)
    expect(page.locator("#comparison, #ablations, #fidelity, #view-bar:visible")).to_have_count(0)


def test_encoders_of_different_depths_share_their_axes(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    lines = lines_of(page, "overview-gdv")
    assert lines["deeper, mean pooling", "x2"]["x"] == [0, 0.5, 1]
    assert lines["model, cls pooling", "x"]["x"] == [0, 1]
    expect(page.locator("#comparison tbody tr")).to_have_count(4)
    expect(page.locator("#comparison")).to_contain_text("Tightest clusters by narrative:")
    differing = select(study.contrasts, kind="peaks").query(
        "(factor == 'author' or measure == 'gdv') and measure != 'style_beats_content'"
    )
    expect(page.locator("#comparison .clear")).to_have_count(sum(differing["p_adjusted"] < 0.05))
    limits = set()
    for name, last in (("deeper", 2), ("model", 1)):
        page.select_option("#view", f"{name}, mean pooling")
        page.locator("#layer").fill(str(last))
        expect(page.locator("#layer")).to_have_attribute("max", str(last))
        keys = {"encoder": name, "pooling": "mean", "factor": "author"}
        rows, lines = select(study.evidence, **keys), lines_of(page, "layers-gdv-author")
        assert lines["Language model", "x"]["y"] == pytest.approx(list(rows["gdv"]))
        assert lines["Labels shuffled", "x"]["y"] == pytest.approx(list(rows["gdv_null"]))
        limits.add(str(page.evaluate("window['layers-gdv-author'].layout.yaxis.range")))
        untrained = select(study.controls, control="random weights", **keys)["gdv"]
        drawn_line = lines_of(page, "ablations-gdv-author")["Random weights", "x"]
        assert drawn_line["y"] == pytest.approx(list(untrained))
        peak = rows.loc[(rows["gdv"] - rows["gdv_null"]).idxmin()]
        sentence = f" at layer {peak['layer']}: {peak['gdv']:.3f}"
        matched = lines_of(page, "layers-match_accuracy-author")["Language model", "x"]
        assert matched["y"] == pytest.approx(list(rows["match_accuracy"]))
        expect(page.locator("#layers [data-view]:visible")).to_contain_text(sentence)
        assert page.locator("#figures [data-view]:visible img").count() == 10
    assert len(limits) == 1
    expect(page.locator("#figures figcaption:visible").first).to_contain_text("comparison")
    expect(page.locator("#ablations [data-view]:visible")).to_contain_text("has learned")
    expect(page.locator("#quality-author td.label")).to_have_text(AUTHORS)
    assert "'=1+1" in {row["author"] for row in marked_up.table("quality.csv")}


def test_charts_save_with_their_labels_and_numbers(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    page.select_option("#factor", "author")
    for chart, labels in (
        ("scatter", [*AUTHORS, "PCA 1", "PCA of layer 1, by author: model, cls pooling"]),
        ("matrix", [*AUTHORS, "Given to", "Who is confused with whom?"]),
        ("layers-probe-author", ["Naming the author", "Layer", "Character n-grams", "Chance"]),
    ):
        picture = ElementTree.parse(saved(page, chart, "SVG"))
        assert {"".join(text.itertext()) for text in picture.findall(".//{*}text")} > set(labels)
        assert Image.open(saved(page, chart, "PNG")).width == 2000

    def table(chart):
        return list(csv.DictReader(saved(page, chart, "CSV").read_text("utf-8").splitlines()))

    rows = [r for r in table("layers-probe-author") if r["line"] == "Language model"]
    expected = select(study.evidence, encoder="model", pooling="cls", factor="author")
    assert [float(row["value"]) for row in rows] == pytest.approx(list(expected["probe_accuracy"]))
    assert [row["author"] for row in table("scatter")][:3] == [*AUTHORS[:2], "'=1+1"]
    assert sum(float(row["share"]) for row in table("matrix")) == pytest.approx(3)


def test_a_figure_enlarges(marked_up, open_report):
    page = open_report(marked_up)
    figure = page.locator("#figures img:visible").nth(1)
    figure.click()
    enlarged = page.locator("#enlarged img")
    assert enlarged.get_attribute("src") == figure.get_attribute("src")
    assert enlarged.bounding_box()["width"] > 2 * figure.bounding_box()["width"]
    page.keyboard.press("Escape")
    expect(enlarged).to_be_hidden()


def test_a_cell_of_the_matrix_leads_to_its_texts(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    given = select(study.predictions, encoder="model", pooling="cls", factor="author")
    true, predicted = given.iloc[-1][["true", "predicted"]]
    page.get_by_title(f"{true}, given to {predicted}").click()
    ids = study.texts["id"][list(drawn(page))]
    assert set(ids) == set(select(given, true=true, predicted=predicted)["id"])
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(len(ids))
    expect(page.locator("#scatter")).to_be_in_viewport()
    page.locator("#filters button").click()
    assert len(drawn(page)) == len(ROWS)


@pytest.mark.slow
def test_a_study_of_books_is_told_in_its_own_words(tmp_path, encoder, open_report):
    manners = {"Austen": "the ladies danced", "Melville": "the whale swam", "Poe": "a raven wept"}
    for author, manner in manners.items():
        for number, title in enumerate(("First", "Second", "Third")):
            days = (
                f"On {title} day {7 * day + number} {manner} in town {day}." for day in range(4)
            )
            (tmp_path / "shelf" / author).mkdir(parents=True, exist_ok=True)
            (tmp_path / "shelf" / author / f"{title} {author[0]}.txt").write_text(" ".join(days))
    options = {"corpus": str(tmp_path / "shelf"), "passages": {"words": 10}, "poolings": ["last"]}
    study = Study.of_table(tmp_path, encoder, [], **options)
    study.run()
    page, tables = open_report(study), nl.load(study.results)
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    provenance = page.locator("#methods pre").inner_text()
    text = page.locator("body").inner_text().replace(provenance, "")
    assert not re.findall(
        r"(?i)\bnarrative(?! Layers| Clustering)|rewri|original|\bcontent|No probe", text
    )
    assert "rewriter" not in json.loads(provenance)["config"]
    for absent in (str(tmp_path.parent), str(encoder.parent), "SmolLM3"):
        assert absent not in page.content()

    assert f"We took {len(tables.texts)} passages from 9 works by 3 authors" in text
    for factor, word in (("narrative", "work"), ("author", "author")):
        [row] = select(tables.evidence, factor=factor, layer=1).itertuples()
        assert f"By {word} it is {row.gdv:.3f} at layer 1" in text
        assert f"{row.probe_accuracy:.0%} of the time at layer 1 (chance 33.3%" in text
    top = tables.attributions.iloc[0]
    cells = page.locator(".works tbody tr").first.locator("td")
    expect(cells.nth(2)).to_contain_text(f"{top['predicted']} {top['share']:.0%}")
    lines_of(page, "units")
    for chart in page.locator("[data-chart]:visible").all():
        assert chart.locator(".point").count()

    expect(page.locator("#legend .group")).to_have_text(list(manners))
    page.locator("#legend .group").first.click()
    assert len({colour for _, _, colour in drawn(page).values()}) == 2
    legend = tables.figure("fig4_pca_narrative").axes[0].get_legend()
    assert [entry.get_text() for entry in legend.texts][2:4] == [
        "Austen: Third A",
        "Melville: First M",
    ]
    assert len({(h.get_color(), h.get_marker()) for h in legend.legend_handles}) == 9


def test_private_paths_keep_just_enough_to_differ():
    names = ["/home/a/run1/final", "/home/a/run2/final", "org/model"]
    assert list(public_names(names).values()) == ["run1/final", "run2/final"]
    assert set(public_names(["/home/a/books/", "/home/a/books"]).values()) == {"books"}


@pytest.mark.parametrize("colour", COLOURS)
def test_each_colour_has_a_contrast_of_three_on_white(colour):
    linear = [((v / 255 + 0.055) / 1.055) ** 2.4 for v in ImageColor.getrgb(colour)]
    luminance = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
    assert 1.05 / (luminance + 0.05) >= 3
