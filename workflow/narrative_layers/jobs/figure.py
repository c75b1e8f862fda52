"""One figure, as PNG and PDF."""

from pathlib import Path
from typing import Any

from fontTools import subset  # type: ignore[import-untyped]

from narrative_layers.figures.style import Drawing, Style, render, save
from narrative_layers.formats.keys import Names, ViewKey
from narrative_layers.formats.results import Results

# A PDF places each glyph itself, so its fonts need no tables on shaping text. Cutting those down
# to the glyphs in use would take longer than the rest of the PDF.
_SHAPING_TABLES = ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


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
    subset.Options._drop_tables_default += _SHAPING_TABLES
    results = Results(Path(folder), names, set(reads))
    save(render(draw, results.of(view) if view else results, Style(**style)), png, pdf)
