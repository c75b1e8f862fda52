"""Figure 6: the GDV with its variants, and the probe, beside the controls."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from narrative_layers.figures.palette import FACTOR_COLOURS
from narrative_layers.figures.style import Style, style_line_chart
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select

ControlLine = tuple[str, str, str]  # name, label, colour
_TITLES = ("GDV and its variants", "GDV against controls", "Probe's balanced accuracy")


def _estimate(axes: Axes, rows: pd.DataFrame, value: str, bounds: str, colour: str) -> None:
    low, high = rows[f"{bounds}_low"], rows[f"{bounds}_high"]
    axes.fill_between(rows["layer"], low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(rows["layer"], rows[value], "o-", color=colour, markersize=2.5, zorder=3)


def _controls(axes: Axes, table: pd.DataFrame, lines: list[ControlLine], value: str) -> None:
    for index, (control, label, colour) in enumerate(lines):
        dashes = (0, (2 + 3 * index, 1.5))
        level = select(table, control=control)[value].iloc[0]
        axes.axhline(level, color=colour, linestyle=dashes, label=label)


def draw_evidence(
    results: Results,
    style: Style,
    variants: list[tuple[str, str, str, str]],
    controls: list[ControlLine],
) -> Figure:
    page = Figure(figsize=(style.width, 6.8 if style.narrow else 5), layout="constrained")
    # A factor has a row of three panels, or a column of them on a narrow page.
    grid = page.subplots(3, 2, sharex=True).T if style.narrow else page.subplots(2, 3, sharex=True)
    for panels, (factor, colour) in zip(grid, FACTOR_COLOURS.items(), strict=True):
        own, against, decoding = panels
        rows = select(results.evidence, factor=factor)
        _estimate(own, rows, "gdv", "gdv", colour)
        for column, label, shade, line in variants:
            if (rows[column].notna() & (rows[column] != rows["gdv"])).any():
                own.plot(rows["layer"], rows[column], linestyle=line, color=shade, label=label)
        _estimate(against, rows, "gdv", "gdv", colour)
        _estimate(decoding, rows, "probe_accuracy", "probe", colour)
        for axes, value in ((against, "gdv"), (decoding, "probe_accuracy")):
            _controls(axes, select(results.controls, factor=factor), controls, value)
        decoding.plot(rows["layer"], rows["chance"], color="#888888", lw=0.7, label="Chance")
        decoding.set_ylim(0, 1.03)
        name = results.word(factor).capitalize()
        (own.set_title if style.narrow else own.set_ylabel)(
            name, color=colour, weight="bold", size=9
        )
    for axes, title in zip(grid[0], _TITLES, strict=True):
        (axes.set_ylabel if style.narrow else axes.set_title)(title)
    for axes in grid.flat:
        style_line_chart(axes)
    for axes in grid[:, -1] if style.narrow else grid[-1]:
        axes.set_xlabel("Layer")
    lines = {
        line.get_label(): line for axes in grid.flat for line in axes.get_legend_handles_labels()[0]
    }
    page.legend(
        handles=list(lines.values()),
        title=f"Dots are the encoder's, with {results.confidence} intervals.",
        loc="outside lower center",
        ncols=2 if style.narrow else 3,
        fontsize=6 if style.narrow else None,
        handlelength=3,
    )
    page.suptitle(style.wrap(f"Evidence: {results.view_name()}"), weight="bold")
    return page
