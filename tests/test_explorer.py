"""The report's explorer, in a real browser."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import narrative_layers as nl
from browser import AUTHORS, PHONE, ROWS, drawn, lines_of, needs_browser, point_at, saved_table
from narrative_layers.formats.tables import select
from narrative_layers.report.explorer import nearest_neighbours
from study import EXCERPTS

pytestmark = needs_browser
CONTROLS = ("view", "space", "factor", "layer", "search")


def everything_shown(page):
    parts = ("#status", "#filters", "#found", "#selection")
    texts = [page.locator(part).inner_text() for part in parts]
    return [page.input_value(f"#{name}") for name in CONTROLS], texts, drawn(page)


def test_the_gdv_is_that_of_the_tables_and_of_the_points_drawn(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    rows = select(study.gdv, encoder="deeper").query("space != 'full'")
    for row in rows[::3].itertuples():  # every pooling, layer, projection and factor occurs
        page.select_option("#view", f"deeper, {row.pooling} pooling")
        page.select_option("#space", row.space)
        page.select_option("#factor", row.factor)
        page.locator("#layer").fill(str(row.layer))
        expect(page.locator("#status")).to_contain_text(f"{row.gdv:.3f} in this projection")
        points, labels = list(drawn(page).values()), study.texts[row.factor]
        xy = np.array([point[:2] for point in points], dtype=float)
        expected = study.points(row.space, row.layer, row.encoder, row.pooling)
        assert xy == pytest.approx(expected, abs=1e-5)
        assert nl.gdv(xy, labels) == pytest.approx(row.gdv, abs=1e-5)
        colours = [point[2] for point in points]
        assert len({*zip(labels, colours, strict=True)}) == len({*colours}) == 3


def test_back_a_reload_and_a_link_restore_the_view(marked_up, open_report):
    page = open_report(marked_up)
    at_first = everything_shown(page)
    page.select_option("#view", "deeper, mean pooling")
    page.get_by_role("button", name="market", exact=False).first.click()
    page.select_option("#space", "mds")
    page.select_option("#factor", "author")
    page.locator("#layer").fill("0")
    page.fill("#search", "brass key")
    page.locator("#texts [role=option]").nth(2).click()
    page.get_by_role("link", name="Texts and methods").click()
    chosen, address = everything_shown(page), "#" + page.url.partition("#")[2]
    assert all(new != old for new, old in zip(chosen[0], at_first[0], strict=True))

    expect(page.locator("#methods")).to_be_in_viewport()
    page.goto("about:blank")
    for step in (page.go_back, page.reload):
        step()
        assert everything_shown(page) == chosen
    linked = open_report(marked_up, address)
    assert everything_shown(linked) == chosen
    expect(linked.locator("#methods")).to_be_in_viewport()
    nonsense = "#view=gone&layer=-3&projection=x&text=y&hide-author=z&by=1&at=%22"
    linked.goto(linked.url.partition("#")[0] + nonsense)
    assert everything_shown(linked) == at_first


def test_a_filter_stays_visible_and_moves_no_axis(marked_up, open_report):
    page = open_report(marked_up)
    ticks = "[...scatter.querySelectorAll(':is(.xtick, .ytick) text')].map((t) => t.outerHTML)"
    before = page.evaluate(ticks)
    for name in ("garden", "market"):
        page.locator("#legend").get_by_role("button", name=name).click()
    page.select_option("#factor", "author")
    assert list(drawn(page)) == [0, 1, 2]
    assert page.evaluate(ticks) == before
    expect(page.locator("#filters")).to_contain_text("Only: storm")
    expect(page.locator("#status")).to_contain_text("of all 9 texts")
    expect(page.locator("#status")).to_contain_text("shows 3 of 9")
    page.locator("#legend").get_by_role("button", name=AUTHORS[0]).click()
    page.locator("#filters").get_by_role("button", name="storm").click()
    assert list(drawn(page)) == [1, 2, 4, 5, 7, 8]
    page.click("#show-all")
    assert len(drawn(page)) == 9


def test_the_search_finds_whole_words_and_counts_labels_apart(marked_up, open_report):
    page = open_report(marked_up)
    for query, rows, first_mark in (
        ('"BRASS  key"', [3, 4, 5], "brass key"),
        ('"key brass"', [], None),
        ("thou key", [3], "key"),
        ("thou", [0, 3, 6], "Thou"),
        ("thou*", [0, 1, 3, 4, 6, 7], "Thou"),
        ("don't", [0, 1, 3, 4, 6, 7], "don't"),
        ("don\u2019t", [0, 1, 3, 4, 6, 7], "don't"),
        ("cafe", [1, 4, 7], "café"),
        ("船走", [1, 4, 7], "船走"),
        ("zork", [1, 4, 7], "Zork"),
        ("<img", [2, 5, 8], "<img"),
        ("don", [], None),
        ("(", [], None),
        ("bronte", [], None),
    ):
        page.fill("#search", query)
        assert list(drawn(page)) == rows, query
        expect(page.locator("#texts [role=option]")).to_have_count(len(rows))
        assert page.locator("#texts mark").all_inner_texts()[:1] == [first_mark] * bool(rows)
    expect(page.locator("#found")).to_contain_text("0 texts with “bronte”. It is in 1 label")
    page.locator("#found button").click()
    assert list(drawn(page)) == [0, 3, 6]


def test_a_text_its_neighbours_and_the_plot_fit_one_screen(marked_up, open_report):
    page, study = open_report(marked_up), nl.load(marked_up.results)
    page.mouse.move(*point_at(page, 2))
    expect(page.locator("#tooltip p")).to_have_text(ROWS[2][2])
    page.mouse.click(*point_at(page, 2))
    expect(page.locator("#chosen h3")).to_have_text("storm · =1+1 · no. 1")
    x = study.embeddings(1, "model", "cls")
    nearest = np.linalg.norm(x - x[2], axis=1).argsort()[1:6].tolist()
    expect(page.locator("#neighbours span")).to_have_text([ROWS[i][2] for i in nearest])
    assert page.evaluate("scatter.data[2].customdata") == nearest
    page.evaluate("explorer.scrollIntoView()")
    for part in ("#layer", "#scatter", "#chosen", "#neighbours"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.locator("#neighbours button").nth(1).click()
    expect(page.locator("#chosen p")).to_have_text([ROWS[2][2], ROWS[nearest[1]][2]])
    left, right = (card.bounding_box() for card in page.locator("#chosen article").all())
    assert left["y"] == right["y"]
    page.locator("#chosen").get_by_role("button", name="Choose").click()
    expect(page.locator("#chosen p")).to_have_text([ROWS[nearest[1]][2]])


def zoomed(page):
    return page.evaluate("[...scatter.layout.xaxis.range, ...scatter.layout.yaxis.range]")


def test_the_zoom_the_hidden_lines_and_the_place_outlast_a_choice_and_a_link(
    marked_up, open_report
):
    page = open_report(marked_up)
    whole, (x, y) = zoomed(page), point_at(page, 4)
    page.mouse.move(x - 15, y - 15)
    page.mouse.down()
    page.mouse.move(x + 15, y + 15, steps=3)
    page.mouse.up()
    page.wait_for_url(re.compile("zoom="))
    zoom = zoomed(page)
    assert zoom[1] - zoom[0] < (whole[1] - whole[0]) / 5
    page.locator("#texts [role=option]").nth(4).click()
    page.fill("#search", "key")
    assert zoomed(page) == pytest.approx(zoom, abs=1e-3)

    page.locator("#evidence-probe-author .legendtoggle").nth(1).click()
    page.wait_for_url(re.compile("hide-line=Word"))
    page.wait_for_url(re.compile("at=layers"))
    assert "Word TF-IDF" not in {row["line"] for row in saved_table(page, "evidence-probe-author")}
    page.wait_for_timeout(200)
    linked = open_report(marked_up, "#" + page.url.partition("#")[2])
    assert zoomed(linked) == pytest.approx(zoom, abs=1e-3)
    assert lines_of(linked, "evidence-probe-author")["Word TF-IDF"]["visible"] == "legendonly"
    assert linked.evaluate("scrollY") == pytest.approx(page.evaluate("scrollY"), abs=2)
    linked.locator("#scatter .nsewdrag").dblclick()
    linked.wait_for_function("!location.hash.includes('zoom')")
    assert zoomed(linked) == pytest.approx(whole, abs=1e-3)


def test_identical_texts_are_listed_once_and_a_layer_keeps_the_readers_place(finished, open_report):
    page = open_report(finished)
    different = {line["text"] for line in finished.corpus()}
    expect(page.locator("#texts [role=option]")).to_have_count(len(different))
    expect(page.locator("#texts [role=option]").first).to_contain_text("original, and 1 identical")
    page.locator("#texts [role=option]").last.click()
    card = page.locator("#chosen article").last.element_handle()
    assert card.inner_text().endswith(EXCERPTS["garden"])
    page.locator("#layer").fill("0")
    assert card.evaluate("card => card.isConnected")


def test_the_legends_by_work_and_by_author_agree(shelf, open_report):
    page = open_report(shelf)
    struck, by_work = page.locator("#legend [aria-pressed=false]"), drawn(page)
    page.locator("#legend .group").first.click()
    expect(struck).to_have_count(7)
    page.select_option("#factor", "author")
    expect(struck).to_contain_text(["Austen"])
    page.click("#show-all")
    assert drawn(page) == by_work
    page.locator("#legend").get_by_role("button", name="Poe").click()
    page.select_option("#factor", "narrative")
    expect(struck).to_have_count(7)
    struck.last.click()
    expect(struck).to_have_count(0)


def test_a_phone_shows_the_whole_legend_and_a_cells_texts(shelf, open_report):
    page = open_report(shelf, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("legend.scrollHeight <= legend.clientHeight")
    page.locator("#matrix button").first.tap()
    expect(page.locator("#texts [role=option]").first).to_be_in_viewport()
    page.locator("#texts [role=option]").first.tap()
    expect(page.locator("#chosen h3")).to_be_in_viewport()


def test_copies_count_as_one_neighbour():
    x = np.array([0, 0, 0, 0, 0, 0, 0.1, 1, 2, 3, 4, 5])[:, None] * np.ones(3)
    assert nearest_neighbours(x)[[3, 6]].tolist() == [[6, 7, 8, 9, 10], [0, 7, 8, 9, 10]]
    assert nearest_neighbours(x[:7])[1].tolist() == [6, 1, 1, 1, 1]


def test_the_keyboard_alone_selects_any_text_and_escape_clears_it(marked_up, open_report):
    page = open_report(marked_up)
    page.focus("#search")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "texts":
            break
    for row in ROWS:
        page.keyboard.press("ArrowDown")
        expect(page.locator("#chosen p")).to_have_text(row[2])
    page.keyboard.press("Escape")
    expect(page.locator("#chosen article")).to_have_count(0)
    assert page.evaluate("scatter.data[3].x") == []


@pytest.mark.slow
def test_on_a_phone_a_swipe_scrolls_and_a_tap_shows_the_original(finished, open_report):
    page = open_report(finished, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    touch = page.context.new_cdp_session(page)
    for chart in ("#evidence-probe-author", "#scatter"):
        page.locator(chart).scroll_into_view_if_needed()
        box, top = page.locator(chart).bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 8, "touchEnd"]):
            points = [{"x": x, "y": y - 12 * step}] * (kind != "touchEnd")
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.wait_for_timeout(100 if step == 8 else 0)  # a resting finger starts no fling
        page.wait_for_function("top => scrollY > top + 40", arg=top)
    page.touchscreen.tap(*point_at(page, 7))
    expected = [finished.corpus()[7]["text"], EXCERPTS["garden"]]
    expect(page.locator("#chosen p")).to_have_text(expected)
