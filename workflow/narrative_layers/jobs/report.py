"""report.html."""

from pathlib import Path

from narrative_layers.files import read_json
from narrative_layers.formats.keys import names_in
from narrative_layers.formats.results import Results
from narrative_layers.report.page import render_page


def run(provenance: Path, origins: Path, explorers: list[Path], page: Path) -> None:
    record = read_json(provenance)
    results = Results(page.parent, names_in(record["config"]))
    views = [read_json(path) for path in explorers]
    page.write_text(render_page(results, record, read_json(origins), views), encoding="utf-8")
