"""report.html, and its answer for the console."""

from collections import defaultdict
from pathlib import Path

from narrative_layers.files import read_json
from narrative_layers.formats.keys import names_in
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import views_in
from narrative_layers.report.page import render_page
from narrative_layers.report.view import View


def _answer(results: Results) -> str:
    """The page's headlines, each with the encoders and poolings that gave it."""
    names = defaultdict(list)
    for key in views_in(results.gdv):
        view = View.of(results.of(key))
        names[view.headline].append(view.name)
    return "".join(f"{headline} ({'; '.join(own)})\n" for headline, own in names.items())


def run(provenance: Path, origins: Path, explorers: list[Path], page: Path, answer: Path) -> None:
    record = read_json(provenance)
    results = Results(page.parent, names_in(record["config"]))
    views = [read_json(path) for path in explorers]
    page.write_text(render_page(results, record, read_json(origins), views), encoding="utf-8")
    answer.write_text(_answer(results), encoding="utf-8")
