"""The texts that the browser tests use, and ways to read the report's page."""

import csv
import os
import shutil

import pytest

from study import EXCERPTS

BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
needs_browser = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH or in $CHROMIUM")
LAPTOP = {"width": 1366, "height": 680}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

MARKUP = '</script><!--<script><img src=x onerror="window.injected=1"> {{ 7*7 }} &amp;'
AUTHORS = ["<b>Brontë</b>", r"$\notatex{$", "=1+1"]
ENDINGS = [
    "Thou, I don't know.",
    "Nobody knew, though I don\u2019t go to the café. 渡船走了Zork了",
    MARKUP,
]
ROWS = [
    (narrative, author, f"{text} {ending}")
    for narrative, text in EXCERPTS.items()
    for author, ending in zip(AUTHORS, ENDINGS, strict=True)
]
MANNERS = {"Austen": "Indeed", "Melville": "Ahoy", "Poe": "Nevermore", "Twain": "Reckon"}
FILLER = " ".join(EXCERPTS.values()).lower().replace(".", "").split()


def drawn(page):
    """The coloured points by corpus row: (x, y, colour)."""
    trace = page.evaluate("document.getElementById('scatter').data[1]")
    points = zip(trace["x"], trace["y"], trace["marker"].get("color", []), strict=True)
    return dict(sorted(zip(trace["customdata"], points, strict=True)))


def point_at(page, row):
    """Where on the screen a text's coloured point is."""
    page.locator("#scatter").scroll_into_view_if_needed()
    position = page.evaluate("row => scatter.data[1].customdata.indexOf(row)", row)
    position += page.evaluate("scatter.data[0].x.length")
    box = page.locator("#scatter .point").nth(position).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def saved(page, chart, kind):
    page.wait_for_timeout(150)  # Chromium drops downloads that come faster than ten a second
    with page.expect_download() as download:
        page.locator(f"[data-save={chart}]").get_by_role("button", name=kind).click()
    return download.value


# Presses a chart's CSV button, and returns what the link that it makes would have downloaded.
_CSV = """async (chart) => {
  const link = new Promise((made) => (HTMLAnchorElement.prototype.click = function () {
    delete HTMLAnchorElement.prototype.click;
    made(this);
  }));
  document.querySelector(`[data-save="${chart}"] [value=csv]`).click();
  return (await fetch((await link).href)).text();
}"""


def saved_table(page, chart):
    """Many times faster than `saved`, which makes a real download."""
    return list(csv.DictReader(page.evaluate(_CSV, chart).splitlines()))


def lines_of(page, chart):
    """The curves by name, once the chart has been drawn for the current view."""
    page.evaluate("new Promise((resolve) => setTimeout(resolve))")  # after the charts' own timers
    traces = page.evaluate("id => document.getElementById(id).data", chart)
    return {trace["name"]: trace for trace in traces if trace.get("hoverinfo") != "skip"}


def start_again(page):
    page.mouse.move(0, 0)
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = false))")
    page.goto(page.url.partition("#")[0] + "#start")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    page.wait_for_timeout(50)
