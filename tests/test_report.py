"""What the report says, and its charts, in a real browser."""

import json
import re
from itertools import product
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from PIL import Image, ImageColor
from playwright.sync_api import expect

import narrative_layers as nl
from browser import AUTHORS, ROWS, drawn, lines_of, needs_browser, saved, saved_table, unfold
from narrative_layers.catalogue import ABLATIONS, CONTROLS, GDV_VARIANTS
from narrative_layers.figures.palette import COLOURS
from narrative_layers.files import read_json
from narrative_layers.formats.contrast import MEASURE_COLUMNS
from narrative_layers.formats.keys import public_names
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, views_in
from narrative_layers.report.methods import describe_methods
from narrative_layers.report.page import render_page, views_of
from random_designs import RandomStudy
from study import ROOT

pytestmark = needs_browser


def test_the_page_opens_with_what_was_done_and_explains_its_terms(finished, open_report):
    page = open_report(finished)
    opening = page.locator("#answer").inner_text()
    assert "retold 2 narratives (stories) in the manner of 2 authors, which gave 8 texts" in opening
    expect(page.locator("#answer [data-chart]")).to_be_in_viewport(ratio=1)
    without_charts = page.add_style_tag(content="[data-chart] { display: none }")
    text = page.locator("main").inner_text()
    without_charts.evaluate("style => style.remove()")
    for term, explanation in (
        ("GDV", "Generalized Discrimination Value (GDV)"),
        ("probe", "A probe is a simple classifier"),
        ("Pooling", "Pooling makes one vector"),
        ("TF-IDF", "weight rare ones more (TF-IDF)"),
    ):
        assert text.index(term) == text.index(explanation) + explanation.index(term)
    assert not re.findall(r"(?i)reference|stand-ins|means removed|retries|interaction|fig\d", text)
    expect(page.locator("#comparison, #ablations, #fidelity, #view-bar:visible")).to_have_count(0)


def methods_of(study):
    page = (study.results / "report.html").read_text(encoding="utf-8")
    return Markup(
        page.partition('<details id="paragraph">')[2].partition("</details>")[0]
    ).striptags()


def test_the_methods_claim_only_what_was_done(finished, marked_up, shelf):
    one, several, grouped = map(methods_of, (finished, marked_up, shelf))
    for words in ("2 authors (a pirate, a poet)", "under 0.33 times", "Schilling et al. 2021. Q"):
        assert words in one
    assert not re.search("Bonferroni|encoders|Rizzo", one)
    assert "Between encoders and poolings, Bonferroni's rule" in several
    for row in marked_up.table("contrasts.csv"):
        assert (row["bonferroni"] == "1") == (row["kind"] in ("layers", "control"))
    assert "each period (early and late) was also analysed" in grouped
    assert not re.search("Bonferroni|embedded|across layers|chat model", grouped)


def test_replies_without_markers_are_not_said_to_have_been_checked_for_them(finished, monkeypatch):
    monkeypatch.chdir(finished.folder)  # where the config's files are
    study = nl.load(finished.results)
    made = study.provenance["rewriters"][""] | {"rejected": {"cut off": 2}}
    old, new = (
        describe_methods(
            study, study.provenance | {"rewriters": {"": made | {"asked_for_markers": n}}}
        )[0]
        for n in (0, 4)
    )
    assert "unclear" not in old
    assert "requested again were: cut off (2)." in old
    assert "For 4 of the retellings" in new


def test_the_methods_say_which_originals_a_model_wrote(finished, monkeypatch):
    monkeypatch.chdir(finished.folder)  # where the config's files are
    study = nl.load(finished.results)
    methods, _ = describe_methods(study, study.provenance | {"model_written_stand_ins": ["garden"]})
    assert "written by a model, to stand in for real books: garden." in methods
    assert "6 texts were retold from the originals" in methods


def test_the_answer_and_the_caveats_follow_the_menu(shelf, open_report):
    page = open_report(shelf)
    for group, works in (("", 25), ("period early, ", 13), ("period late, ", 12)):
        page.select_option("#view", f"{group}given.npy")
        text = page.locator("#answer").inner_text()
        assert (
            f"This is the answer for {group}given.npy{'' if group else ', on all texts together'}."
            in text
        )
        assert f"{4 * works} passages from {works} works" in text
        assert (f"With {works} works, all estimates are rough" in text) == bool(group)
        assert ("texts of authors with only one work" in text) == (works != 12)
        assert "layer" not in page.locator("#answer .finding:visible").inner_text()
        assert len(drawn(page)) == 4 * works


def test_encoders_of_different_depths_share_their_axes(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    unfold(page)
    lines = lines_of(page, "comparison-gdv-author")
    assert lines["deeper, mean pooling"]["x"] == [0, 0.5, 1]
    assert lines["model, cls pooling"]["x"] == [0, 1]
    expect(page.locator("#comparison tbody tr:visible")).to_have_count(4)
    tightest = select(study.evidence, factor="narrative")["gdv"].min()
    expect(page.locator("#comparison td:nth-last-child(2) .best:visible")).to_have_text(
        f"{tightest:.3f}"
    )
    limits = set()
    for name, last in (("deeper", 2), ("model", 1)):
        page.select_option("#view", f"{name}, mean pooling")
        expect(page.locator("#layer")).to_have_attribute("max", str(last))
        rows = select(study.evidence, encoder=name, pooling="mean", factor="author")
        assert lines_of(page, "evidence-gdv-author")["Language model"]["y"] == pytest.approx(
            list(rows["gdv"])
        )
        limits.add(str(page.evaluate("window['evidence-gdv-author'].layout.yaxis.range")))
        peak = rows.loc[(rows["gdv"] - rows["gdv_null"]).idxmin()]
        sentence = f"{peak['gdv']:.3f} at layer {peak['layer']}, against {peak['gdv_null']:.3f}"
        assert sentence in page.locator("#layers").inner_text()
    assert len(limits) == 1
    assert "has learned" in page.locator("#ablations").inner_text()
    expect(page.locator(".quality-author tbody th")).to_have_text(AUTHORS)
    assert "'=1+1" in {row["author"] for row in marked_up.table("quality.csv")}


def test_pictures_save_with_their_labels_and_their_own_names(marked_up, open_report):
    page, names = open_report(marked_up), set()
    page.select_option("#factor", "author")
    page.fill("#search", " ".join(["the"] * 60))
    for chart, labels in (
        ("scatter", [*AUTHORS, "PCA 1", "PCA of layer 1, by author"]),
        ("matrix", [*AUTHORS, "Given to", "Who is confused with whom?"]),
        ("evidence-probe-author", ["Naming the author", "Layer", "Character n-grams", "Chance"]),
    ):
        picture = ElementTree.parse(saved(page, chart, "SVG").path())
        assert {"".join(text.itertext()) for text in picture.findall(".//{*}text")} > set(labels)
        assert all(len(part) < 120 for part in picture.getroot().itertext())
        assert Image.open(saved(page, chart, "PNG").path()).width == 2000
    for view, layer in product(("model, cls pooling", "deeper, mean pooling"), "01"):
        page.select_option("#view", view)
        page.locator("#layer").fill(layer)
        names.add(saved(page, "scatter", "CSV").suggested_filename)
    assert len(names) == 4
    assert saved(page, "scatter", "CSV").path().read_text("utf-8").startswith('"id","narrative"')


def expected_line(own, chart, line):
    """The values that the tables have for one line of one chart."""
    kind, *key = chart.split("-")
    looks = {each.label: each.name for each in (*CONTROLS, *ABLATIONS)}
    if kind == "lengths":
        rows = select(own.lengths, best=1, control=looks.get(line, ""))
        return rows["chance" if line == "Chance" else "accuracy"]
    if kind in ("overview", "localisation", "variance"):
        rows = select(
            own.evidence, factor="author" if re.match("(By a|A)uthor", line) else "narrative"
        )
        if kind == "variance":
            return rows[
                {"The rest": "variance_interaction", "Between ": "variance_repeats"}.get(
                    line[:8], "variance_share"
                )
            ]
        units = "top_units_rotated" if "rotated" in line else "top_units_share"
        return rows["gdv" if kind == "overview" else units]
    measure, factor = key
    column, table = MEASURE_COLUMNS[measure], own.evidence
    if measure == "style_beats_content" and own.nested:
        column = "author_outweighs_work"
    if line == "Chance":
        table = (
            own.of(views_in(own.whole.gdv)[0], own.group).evidence
            if kind == "comparison"
            else table
        )
        table = own.of(own.view(), own.group_names[0]).evidence if kind == "groups" else table
        return select(table, factor=factor)["chance"] if measure == "probe" else [0.5]
    if line in looks:
        table = select(own.controls, control=looks[line])
    elif kind == "groups":
        table = own.of(own.view(), line).evidence
    elif kind == "comparison":
        rivals = (own.of(view, own.group) for view in views_in(own.whole.gdv))
        table = next(r for r in rivals if r.view_name(with_group=False) == line).evidence
    column = {label: name for name, label, *_ in GDV_VARIANTS}.get(line, column)
    return select(table, factor=factor)[column]


@pytest.mark.parametrize("name", ["marked_up", "shelf"])
def test_every_saved_csv_equals_the_tables(name, marked_up, shelf, open_report):
    study = {"marked_up": marked_up, "shelf": shelf}[name]
    page, tables = open_report(study), nl.load(study.results)
    unfold(page)
    own = tables.of(views_in(tables.gdv)[-1], "late" if name == "shelf" else "")
    page.select_option("#view", own.view_name())
    charts = page.locator("[data-chart]:visible").evaluate_all("all => all.map((x) => x.id)")
    assert len(charts) > 12
    for chart in charts:
        rows = pd.DataFrame(saved_table(page, chart))
        for line, values in rows.groupby("line")["value"]:
            expected = np.broadcast_to(expected_line(own, chart, line), len(values))
            assert list(pd.to_numeric(values)) == pytest.approx(expected, nan_ok=True), (
                chart,
                line,
            )
    shares = select(own.confusion, factor="author", best=1)["share"]
    assert [float(row["share"]) for row in saved_table(page, "matrix")] == pytest.approx(
        list(shares)
    )
    for space, layer in product(("pca", "mds"), own.evidence["layer"].unique()):
        page.select_option("#space", space)
        if name == "marked_up":
            page.locator("#layer").fill(str(layer))
        rows = pd.DataFrame(saved_table(page, "scatter"))
        assert list(rows["id"]) == list(own.texts_in_group["id"])
        expected = own.points(space, layer)[own.texts_in_group.index]
        assert rows[["x", "y"]].to_numpy(float) == pytest.approx(expected, abs=1e-5)
    assert ("'=1+1" in set(rows["author"])) == (name == "marked_up")


def test_the_page_holds_no_chart_that_it_does_not_draw(marked_up, open_report):
    page = open_report(marked_up)
    held = {name for view in json.loads(page.text_content("#charts")) for name in view}
    assert held <= set(page.locator("[data-chart]").evaluate_all("all => all.map((x) => x.id)"))


def test_rival_lines_get_bars_and_a_pdf_keeps_its_text(shelf):
    study = nl.load(shelf.results)
    for name, key in (("fig6_evidence", "Bars"), ("groups", "Bars"), ("lengths", "Bands")):
        assert study.figure(name).legends[0].get_title().get_text().startswith(key)
    [pdf] = shelf.results.glob("figures/*/given/groups.pdf")
    assert b"/FontFile2" in pdf.read_bytes()  # a TrueType font, and not Type 3


def test_a_figure_enlarges(marked_up, open_report):
    page = open_report(marked_up)
    figure = page.locator("#figures img:visible").nth(1)
    small = figure.bounding_box()["width"]
    figure.click()
    assert figure.bounding_box()["width"] > 2 * small
    expect(figure).to_be_in_viewport()
    page.locator("#figures h2").click()
    assert figure.bounding_box()["width"] == small


def test_a_users_matplotlibrc_changes_no_figure(shelf):
    [drawn_there] = shelf.results.glob("figures/*/given/fig5_gdv.png")
    with matplotlib.rc_context({"axes.formatter.use_mathtext": True}):
        figure = nl.load(shelf.results).figure("fig5_gdv")
        figure.draw_without_rendering()
    assert "mathdefault" not in "".join(
        tick.get_text() for tick in figure.axes[0].get_yticklabels()
    )
    assert Image.open(drawn_there).width == 7.2 * 50


def test_a_cell_of_the_matrix_leads_to_its_texts_and_back_returns(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    given = select(study.predictions, encoder="model", pooling="cls", factor="author")
    true, predicted = given.iloc[-1][["true", "predicted"]]
    page.locator("#matrix").scroll_into_view_if_needed()
    page.wait_for_url(re.compile("at="))
    page.get_by_title(f"{true}, given to {predicted}").click()
    ids = study.texts["id"][list(drawn(page))]
    assert set(ids) == set(select(given, true=true, predicted=predicted)["id"])
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(len(ids))
    expect(page.locator("#found")).to_contain_text("need not equal this count")
    expect(page.locator("#scatter")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#matrix")).to_be_in_viewport()
    assert len(drawn(page)) == len(ROWS)


def part_of(name, results, monkeypatch, **changes):
    """One part of the first view of a finished study, with some of the facts changed."""
    monkeypatch.chdir(results.folder.parents[1])  # where the config's files are
    embedded = map(read_json, results.folder.glob("embeddings/*/embedding.json"))
    by_encoder = {each["encoder"]: each | changes.get(each["encoder"], {}) for each in embedded}
    origins, views = {"originals": {}}, views_of(results)
    page = render_page(results, views, results.provenance, origins, [*by_encoder.values()], [])
    return Markup(page.partition(f'<section id="{name}"')[2].partition("</section>")[0]).striptags()


def test_groups_that_no_probe_can_name_still_get_a_report(shelf, monkeypatch):
    study = nl.load(shelf.results)
    assert "be named?" in part_of("groups", study, monkeypatch)
    unnamed = nl.load(shelf.results)
    unnamed._whole_tables["groups"] = select(study.groups, target="author")
    assert "be named?" not in part_of("groups", unnamed, monkeypatch)


def test_a_ranking_says_which_model_read_less(marked_up, monkeypatch):
    study = nl.load(marked_up.results)
    assert "cut short" not in part_of("comparison", study, monkeypatch)
    cut = {"truncated": list(study.texts["id"][:4])}
    assert "deeper cut short 4" in part_of("comparison", study, monkeypatch, deeper=cut)


def test_a_study_within_genres_says_that_guessing_is_easier(shelf, monkeypatch):
    study = nl.load(shelf.results)
    study.names["within"] = "genre"
    assert "only among those with the same genre" in part_of("answer", study, monkeypatch)


def test_a_study_of_works_is_told_in_its_own_words(shelf, open_report):
    page = open_report(shelf)
    unfold(page)
    provenance = page.locator("#methods pre").inner_text()
    text = page.locator("body").inner_text().replace(provenance, "")
    assert not re.findall(r"(?i)\bnarrative(?! Layers| Clustering)|rewri|original|\bcontent", text)
    assert "rewriter" not in json.loads(provenance)["config"]
    assert "SmolLM3" not in page.content()

    assert "23 of the 24 works that can be tested go to the right author." in text
    assert "This does not: Au a by Austen, given to Melville." in text
    assert "The true author may be absent." in text
    assert "An a\tAnonymous\tPoe, " in text
    assert "a probe names the “period”" in text
    lines_of(page, "lengths-accuracy")
    for chart in page.locator("[data-chart]:visible").all():
        assert chart.locator(".point").count()

    page.locator("#words").get_by_role("button", name="reckon").first.click()
    expect(page.locator("#scatter")).to_be_in_viewport()
    expect(page.locator("#found")).to_contain_text("24 texts with “reckon”")
    legend = nl.load(shelf.results).figure("fig4_pca_narrative").axes[0].get_legend()
    assert [entry.get_text() for entry in legend.texts][5:7] == ["Austen: Au f", "Melville: Me a"]
    assert len({(h.get_color(), h.get_marker()) for h in legend.legend_handles}) == 25


def test_the_report_and_the_statistics_agree_on_which_studies_are_of_works():
    for study in map(RandomStudy, range(30)):
        results = Results(ROOT, {})
        results.texts = pd.DataFrame({"narrative": study.narrative, "author": study.author})
        assert results.nested == study.design.nested


def test_private_paths_keep_just_enough_to_differ():
    names = ["/home/a/run1/final", "/home/a/run2/final", "org/model"]
    assert list(public_names(names).values()) == ["run1/final", "run2/final"]
    assert set(public_names(["/home/a/books/", "/home/a/books"]).values()) == {"books"}


@pytest.mark.parametrize("colour", COLOURS)
def test_each_colour_has_a_contrast_of_three_on_white(colour):
    linear = [((v / 255 + 0.055) / 1.055) ** 2.4 for v in ImageColor.getrgb(colour)]
    luminance = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
    assert 1.05 / (luminance + 0.05) >= 3
