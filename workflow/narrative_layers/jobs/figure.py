"""One figure, as PNG and PDF."""

from pathlib import Path
from typing import Any

from narrative_layers.figures.style import Drawing, Style, render, save
from narrative_layers.formats.keys import Names, ViewKey
from narrative_layers.formats.results import Results


def run(
    reads: list[Path],
    png: Path,
    pdf: Path,
    *,
    folder: str,
    view: ViewKey | None,
    draw: Drawing,
    style: dict[str, Any],
    names: Names,
) -> None:
    results = Results(Path(folder), names, set(reads))
    save(render(draw, results.of(view) if view else results, Style(**style)), png, pdf)
