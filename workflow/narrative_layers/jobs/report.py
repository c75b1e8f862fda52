"""report.html, and its answer for the console."""

from collections import defaultdict
from pathlib import Path

from narrative_layers.files import printable, read_json
from narrative_layers.formats.keys import names_in
from narrative_layers.formats.results import Results
from narrative_layers.report.page import Views, render_page, views_of


def _answer(views: Views) -> str:
    """The page's headlines, each with the encoders, poolings and groups that gave it."""
    names = defaultdict(list)
    for _, view in views:
        names[view.headline].append(view.name)
    if len(names) == 1 < len(views):
        return f"{views[0][1].headline} (in all {len(views)} views of the report)\n"
    return printable("".join(f"{headline} ({'; '.join(own)})\n" for headline, own in names.items()))


def run(
    provenance: Path,
    origins: Path,
    embedded: list[Path],
    explorers: list[Path],
    page: Path,
    answer: Path,
) -> None:
    record = read_json(provenance)
    results = Results(page.parent, names_in(record["config"]))
    encoders, points = ([read_json(path) for path in paths] for paths in (embedded, explorers))
    views = views_of(results)
    html = render_page(results, views, record, read_json(origins), encoders, points)
    page.write_text(html, encoding="utf-8")
    answer.write_text(_answer(views), encoding="utf-8")
