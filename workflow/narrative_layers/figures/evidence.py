"""Figures 6 and 7, and the comparison of encoders and poolings."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from narrative_layers.figures.style import (
    MARKERS,
    PAGE_WIDTH,
    column,
    save,
    style_line_chart,
    view_name,
)
from narrative_layers.formats.tables import Row, read_table, select
from narrative_layers.palette import CONTROLS, FACTOR_COLOURS, RANDOM_WEIGHTS, colour_and_shape

_VARIANTS = {
    "gdv_null": ("Permutation mean", "#888888", ":"),
    "gdv_within": ("Other factor's means removed", "#000000", "--"),
    "gdv_without_originals": ("Without originals", "#88CCEE", "-."),
}


def _estimate(axes: Axes, rows: list[Row], value: str, bounds: str, colour: str) -> None:
    layers = column(rows, "layer")
    low, high = column(rows, f"{bounds}_low"), column(rows, f"{bounds}_high")
    axes.fill_between(layers, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(layers, column(rows, value), "o-", color=colour, markersize=2.5, zorder=3)


def _controls(axes: Axes, rows: list[Row], view: dict[str, str], value: str) -> None:
    for index, (control, (label, colour)) in enumerate(CONTROLS.items()):
        own = select(rows, control=control, **(view if control == RANDOM_WEIGHTS else {}))
        if control == RANDOM_WEIGHTS and own:
            axes.plot(column(own, "layer"), column(own, value), "x-", color=colour, label=label)
        elif own:
            dashes = (0, (2 + 3 * index, 1.5))
            axes.axhline(column(own, value)[0], color=colour, linestyle=dashes, label=label)


def draw_evidence(
    evidence: Path,
    controls: Path,
    tests: list[Path],
    variance: list[Path],
    *,
    view: dict[str, str],
    factor_names: dict[str, str],
    confidence: float,
    dpi: int,
) -> None:
    table, control_table = select(read_table(evidence), **view), read_table(controls)
    page = Figure(figsize=(PAGE_WIDTH, 5))
    grid = page.subplots(2, 3, sharex=True)
    page.subplots_adjust(0.1, 0.2, 0.99, 0.87, wspace=0.27, hspace=0.14)
    for (variants, against, decoding), factor in zip(grid, FACTOR_COLOURS, strict=True):
        rows, colour = select(table, factor=factor), FACTOR_COLOURS[factor]
        layers = column(rows, "layer")
        _estimate(variants, rows, "gdv", "gdv", colour)
        for name, (label, shade, line) in _VARIANTS.items():
            if any(row[name] not in (None, row["gdv"]) for row in rows):
                variants.plot(layers, column(rows, name), line, color=shade, label=label)
        _estimate(against, rows, "gdv", "gdv", colour)
        _estimate(decoding, rows, "probe_accuracy", "probe", colour)
        for axes, value in ((against, "gdv"), (decoding, "probe_accuracy")):
            _controls(axes, select(control_table, factor=factor), view, value)
        decoding.plot(layers, column(rows, "chance"), color="#888888", lw=0.7, label="Chance")
        decoding.set_ylim(0, 1.03)
        variants.set_ylabel(factor_names[factor].capitalize(), color=colour, weight="bold", size=9)
    titles = ("GDV and its variants", "GDV against controls", "Probe's balanced accuracy")
    for top, bottom, title in zip(*grid, titles, strict=True):
        top.set_title(title)
        bottom.set_xlabel("Layer")
        style_line_chart(top)
        style_line_chart(bottom)
    handles = grid[0, 0].get_legend_handles_labels()[0] + grid[0, 2].get_legend_handles_labels()[0]
    page.legend(handles=handles, loc="lower center", ncols=3, handlelength=3)
    page.suptitle(f"Evidence: {view_name(**view)}", weight="bold")
    note = f"Dots are the encoder's values, with {confidence * 100:g}% intervals."
    page.text(0.5, 0.925, note, ha="center", color="#444444")
    save(page, tests, dpi)
    save(_variance_figure(table, view, factor_names), variance, dpi)


def _variance_figure(table: list[Row], view: dict[str, str], names: dict[str, str]) -> Figure:
    page = Figure(figsize=(PAGE_WIDTH, 3))
    axes = page.add_axes((0.08, 0.14, 0.7, 0.76))
    narrative = select(table, factor="narrative")
    shares = [
        (names[factor].capitalize(), colour, column(select(table, factor=factor), "variance_share"))
        for factor, colour in FACTOR_COLOURS.items()
    ]
    shares += [
        ("Interaction", "#DDCC77", column(narrative, "variance_interaction")),
        ("Repeats", "#BBBBBB", column(narrative, "variance_repeats")),
    ]
    base = column(narrative, "layer") * 0
    for label, colour, values in shares:
        if (values >= 0).any():
            axes.bar(column(narrative, "layer"), values, bottom=base, color=colour, label=label)
            base = base + values
    if axes.containers:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
    else:
        axes.text(0.5, 0.5, "Undefined for this design: see evidence.csv", ha="center")
    style_line_chart(axes)
    axes.set(xlabel="Layer", ylabel="Share of variance")
    axes.set_title(f"Sources of variance: {view_name(**view)}", loc="left", weight="bold")
    return page


def draw_comparison(
    evidence: Path, figure: list[Path], *, factor_names: dict[str, str], dpi: int
) -> None:
    table = read_table(evidence)
    views = list(dict.fromkeys((row["encoder"], row["pooling"]) for row in table))
    legend_height = 0.17 * ((len(views) + 1) // 2)
    height = 4.6 + legend_height
    page = Figure(figsize=(PAGE_WIDTH, height))
    grid = page.subplots(2, 2, sharex=True, sharey="row")
    page.subplots_adjust(0.09, (0.6 + legend_height) / height, 0.98, 1 - 0.55 / height, 0.08, 0.12)
    for (clustering, decoding), factor in zip(grid.T, FACTOR_COLOURS, strict=True):
        for index, (encoder, pooling) in enumerate(views):
            rows = select(table, encoder=encoder, pooling=pooling, factor=factor)
            depth = column(rows, "layer") / max(1, len(rows) - 1)
            colour, shape = colour_and_shape(index)
            for axes, value in ((clustering, "gdv"), (decoding, "probe_accuracy")):
                axes.plot(depth, column(rows, value), color=colour, marker=MARKERS[shape])
        decoding.plot(depth, column(rows, "chance"), color="#888888", linewidth=0.7)
        clustering.set_title(factor_names[factor].capitalize())
        decoding.set(xlabel="Relative depth", ylim=(0, 1.03))
        style_line_chart(clustering, by_layer=False)
        style_line_chart(decoding, by_layer=False)
    grid[0, 0].set_ylabel("GDV (full space)")
    grid[1, 0].set_ylabel("Probe's balanced accuracy")
    names = [view_name(*view) for view in views]
    page.legend(grid[1, 0].lines, [*names, "Chance"], loc="lower center", ncols=2)
    page.suptitle("Encoders and poolings by relative depth", weight="bold")
    save(page, figure, dpi)
