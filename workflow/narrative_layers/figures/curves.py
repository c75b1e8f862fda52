"""Several curves through the layers: a column for each factor, the GDV above the probe."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from narrative_layers.figures.style import Style, style_line_chart
from narrative_layers.formats.contrast import MEASURE_COLUMNS
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select


@dataclass(frozen=True)
class Curve:
    name: str
    evidence: pd.DataFrame
    colour: str
    line: str  # matplotlib's format string
    band: bool = True


def draw_curves(
    results: Results, style: Style, curves: list[Curve], title: str, *, by_depth: bool = False
) -> Figure:
    columns = 1 if style.narrow else 2 if by_depth else 3
    page = Figure(figsize=(style.width, 4.8 + 0.17 * len(curves) / columns), layout="constrained")
    grid = page.subplots(2, 2, sharex=True, sharey="row")
    for panels, factor in zip(grid.T, FACTORS, strict=True):
        for curve in curves:
            rows = select(curve.evidence, factor=factor)
            x = rows["layer"] / (max(1, len(rows) - 1) if by_depth else 1)
            for axes, (measure, value) in zip(panels, MEASURE_COLUMNS.items(), strict=True):
                axes.plot(x, rows[value], curve.line, color=curve.colour, markersize=2.8)
                if curve.band:
                    low, high = rows[f"{measure}_low"], rows[f"{measure}_high"]
                    axes.fill_between(x, low, high, color=curve.colour, alpha=0.12, linewidth=0)
        clustering, decoding = panels
        chance = select(curves[0].evidence, factor=factor)["chance"].iloc[0]
        decoding.axhline(chance, color="#888888", linewidth=0.7)
        clustering.set_title(results.word(factor).capitalize())
        decoding.set(xlabel="Relative depth" if by_depth else "Layer", ylim=(0, 1.03))
        for axes in panels:
            style_line_chart(axes, by_layer=not by_depth)
    grid[0, 0].set_ylabel("GDV (lower is more clustered)")
    grid[1, 0].set_ylabel("Probe's balanced accuracy")
    page.legend(
        grid[1, 0].lines,
        [*(style.wrap(curve.name) for curve in curves), "Chance"],
        title=f"Bands are {results.confidence} intervals.",
        loc="outside lower center",
        ncols=columns,
    )
    page.suptitle(style.wrap(title), weight="bold")
    return page
