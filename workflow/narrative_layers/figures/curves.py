"""Several curves through the layers, with a panel for each measure and factor."""

import textwrap
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from narrative_layers.figures.style import Style, style_line_chart
from narrative_layers.formats.contrast import EVEN, MEASURE_COLUMNS, MEASURES, Measure
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select

_PANELS: dict[tuple[Measure, str], str] = {
    ("gdv", "narrative"): "GDV by {narrative}",
    ("gdv", "author"): "GDV by {author}",
    ("probe", "narrative"): "Probe for the {narrative}",
    ("probe", "author"): "Probe for the {author}",
    ("style_beats_content", "author"): "Nearer by {author} than by {narrative}",
    ("match_accuracy", "author"): "Matching the {author}",
}
_AXES = ("GDV (lower is more clustered)", "Balanced accuracy", "Share of comparisons")
_CHANCE_COLOUR = "#888888"


@dataclass(frozen=True)
class Curve:
    name: str
    evidence: pd.DataFrame
    colour: str
    line: str  # matplotlib's format string
    band: bool = True
    measures: Collection[Measure] = MEASURES


def draw_curves(
    results: Results, style: Style, curves: list[Curve], title: str, *, by_depth: bool = False
) -> Figure:
    columns = 1 if style.narrow else 2 if by_depth else 3
    page = Figure(figsize=(style.width, 6.6 + 0.17 * len(curves) / columns), layout="constrained")
    grid = page.subplots(3, 2, sharex=True, sharey="row")
    words = {factor: results.word(factor) for factor in ("narrative", "author")}
    for axes, ((measure, factor), heading) in zip(grid.flat, _PANELS.items(), strict=True):
        for curve in (curve for curve in curves if measure in curve.measures):
            rows = select(curve.evidence, factor=factor)
            x = rows["layer"] / (max(1, len(rows) - 1) if by_depth else 1)
            values = rows[MEASURE_COLUMNS[measure]]
            axes.plot(x, values, curve.line, color=curve.colour, markersize=2.8)
            if curve.band:
                low, high = rows[f"{measure}_low"], rows[f"{measure}_high"]
                axes.fill_between(x, low, high, color=curve.colour, alpha=0.12, linewidth=0)
            if curve is curves[0] and measure != "gdv":
                chance = rows["chance"] if measure == "probe" else [EVEN] * len(rows)
                axes.plot(x, chance, color=_CHANCE_COLOUR, linewidth=0.7)
                axes.set_ylim(0, 1.03)
        axes.set_title(textwrap.fill(heading.format(**words), round(style.width * 6)))
        style_line_chart(axes, by_layer=not by_depth)
    for axes, label in zip(grid[:, 0], _AXES, strict=True):
        axes.set_ylabel(label)
    for axes in grid[-1]:
        axes.set_xlabel("Relative depth" if by_depth else "Layer")
    samples = [grid[0, 0].plot([], c.line, color=c.colour, markersize=2.8)[0] for c in curves]
    page.legend(
        [*samples, Line2D([], [], color=_CHANCE_COLOUR, linewidth=0.7)],
        [*(style.wrap(curve.name) for curve in curves), "Chance"],
        title=f"Bands are {results.confidence} intervals.",
        loc="outside lower center",
        ncols=columns,
        handlelength=3,
    )
    page.suptitle(style.wrap(title), weight="bold")
    return page
