import os
import shutil

import h5py
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy.spatial.distance import pdist

from study import EXCERPTS, Study

BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH or in $CHROMIUM")

MARKUP = '</script><!--<script><img src=x onerror="window.injected=1"> {{ 7*7 }} &amp;'
AUTHORS = ["<b>bold</b>", r"$\notatex{$", "=1+1"]
ENDINGS = ["So it goes.", "Nobody could ever say why that was.", MARKUP]
ROWS = [
    (narrative, author, f"{text} {ending}")
    for narrative, text in EXCERPTS.items()
    for author, ending in zip(AUTHORS, ENDINGS, strict=True)
]


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory, encoder):
    options = {"poolings": ["cls", "mean"], "evidence": {"random_weights": True}}
    study = Study.of_table(tmp_path_factory.mktemp("report"), encoder, ROWS, **options)
    study.run()
    return study


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


@pytest.fixture
def open_report(browser):
    context, problems = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

    def opened(study):
        page.goto((study.results / "report.html").as_uri())
        page.wait_for_selector("#probe-author .main-svg")
        return page

    yield opened
    assert page.evaluate("window.injected") is None
    context.close()
    assert problems == []


def drawn(page):
    """The coloured points by corpus row: (x, y, colour)."""
    trace = page.evaluate("document.getElementById('scatter').data[1]")
    points = zip(trace["x"], trace["y"], trace["marker"]["color"], strict=True)
    return dict(sorted(zip(trace["customdata"], points, strict=True)))


def point_at(page, row):
    page.locator("#scatter").scroll_into_view_if_needed()
    position = page.evaluate("row => scatter.data[1].customdata.indexOf(row)", row)
    position += page.evaluate("scatter.data[0].x.length")
    box = page.locator("#scatter .point").nth(position).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_controls_show_the_tables(marked_up, open_report):
    page = open_report(marked_up)
    [folder] = (marked_up.results / "projections").iterdir()
    for row in marked_up.table("gdv.csv"):
        if row["space"] == "full":
            continue
        page.select_option("#view", str(["cls", "mean"].index(row["pooling"])))
        page.select_option("#space", row["space"])
        page.select_option("#factor", row["factor"])
        page.locator("#layer").fill(row["layer"])
        expect(page.locator("#status")).to_contain_text(f"GDV {float(row['gdv']):.3f} in this")
        name = (
            f"projections/{folder.name}/{row['pooling']}/{row['space']}/layer_0{row['layer']}.csv"
        )
        expected = [(float(point["x"]), float(point["y"])) for point in marked_up.table(name)]
        points = list(drawn(page).values())
        assert pdist([point[:2] for point in points]) == pytest.approx(pdist(expected), abs=1e-5)
        labels = [text[row["factor"]] for text in marked_up.corpus()]
        colours = [point[2] for point in points]
        assert len({*zip(labels, colours, strict=True)}) == len({*colours}) == 3


def test_hover_click_search_and_legend(marked_up, open_report):
    page = open_report(marked_up)
    page.mouse.move(*point_at(page, 2))
    expect(page.locator("#tooltip p")).to_have_text(ROWS[2][2])
    page.mouse.click(*point_at(page, 2))
    expect(page.locator("#chosen h3")).to_have_text("storm · =1+1 · 1")
    with h5py.File(
        min(marked_up.results.glob("embeddings/*/cls/layer_01.h5"), key=lambda p: len(str(p)))
    ) as file:
        order = np.linalg.norm(file["embeddings"][:] - file["embeddings"][2], axis=1).argsort()
    expect(page.locator("#neighbours p")).to_have_text([ROWS[i][2] for i in order[1:6]])

    page.fill("#search", "BRASS key")
    assert list(drawn(page)) == [3, 4, 5]
    page.fill("#search", "")
    page.select_option("#factor", "author")
    page.get_by_role("button", name=AUTHORS[0]).click()
    assert list(drawn(page)) == [1, 2, 4, 5, 7, 8]
    page.click("#show-all")
    assert len(drawn(page)) == 9


def test_trends_and_answer_follow_the_evidence(marked_up, open_report):
    page = open_report(marked_up)
    page.select_option("#view", "1")

    def wanted(name, **keys):
        keys |= {"pooling": "mean", "factor": "author"}
        return [row for row in marked_up.table(name) if keys.items() <= row.items()]

    lines = {t["name"]: t["y"] for t in page.evaluate("document.getElementById('gdv-author').data")}
    rows, random = wanted("evidence.csv"), wanted("controls.csv", control="random weights")
    for name, key in (("Encoder", "gdv"), ("Permutation mean", "gdv_null"), ("low", "gdv_low")):
        assert lines[name] == [float(row[key]) for row in rows]
    assert lines["Random weights"] == [float(row["gdv"]) for row in random] != lines["Encoder"]
    peak = min(rows, key=lambda row: float(row["gdv"]))
    sentence = f"(author) peaks at layer {peak['layer']}: GDV {float(peak['gdv']):.3f}"
    expect(page.locator(".finding").nth(1)).to_contain_text(sentence)
    expect(page.locator("#caveats")).to_contain_text("With 3 narratives")
    expect(page.locator("#quality-author td.label")).to_have_text(AUTHORS)
    expect(page.locator("#figures img")).to_have_count(15)
    assert "'=1+1" in {row["author"] for row in marked_up.table("quality.csv")}


def test_a_rewrite_is_shown_beside_its_original_on_a_phone(finished, open_report):
    page = open_report(finished)
    page.set_viewport_size({"width": 390, "height": 844})
    page.wait_for_function("document.documentElement.scrollWidth <= 390")
    page.fill("#search", "garden · a poet · 2")
    page.mouse.click(*point_at(page, 7))
    expected = [finished.corpus()[7]["text"], EXCERPTS["garden"]]
    expect(page.locator("#chosen p")).to_have_text(expected)
