"""The report's line charts, as numbers and labels. page/lines.js draws and saves them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, product

from narrative_layers.catalogue import ABLATIONS, CONTROLS, GDV_VARIANTS
from narrative_layers.figures.palette import FACTOR_COLOURS, colour_and_shape
from narrative_layers.formats.contrast import EVEN, MEASURE_COLUMNS, MEASURES, Measure
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import TOP_UNITS, Evidence
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows
from narrative_layers.report.view import View

Values = list[float | None]
_TITLES: dict[Measure, str] = {
    "gdv": "Clustering by {factor}",
    "probe": "Naming the {factor}",
    "match_accuracy": "Matching the {factor}",
    "style_beats_content": "Nearer by {factor} than by {narrative}",
}
_AXES: dict[Measure, str] = {
    "gdv": "GDV (lower: tighter clusters)",
    "probe": "Share named correctly",
    "match_accuracy": "Share matched correctly",
    "style_beats_content": "Share of comparisons",
}
_DASHES = ("dashed", "dashdot", "dotted", "longdash")
_GREY = "#777777"


@dataclass
class Line:
    name: str
    layers: Sequence[int | None]
    values: Values
    colour: str
    dash: str = "solid"
    shape: int | None = None  # of its markers, if it has any
    low: Values | None = None
    high: Values | None = None
    panel: int = 0


@dataclass
class Chart:
    title: str
    axis: str
    lines: list[Line]
    percent: bool = False
    panels: list[str] = field(default_factory=list)  # their titles; they share the y axis
    by_depth: bool = False  # the x axis runs from each line's first layer to its last
    limits: tuple[float, float] = (0, 0)


def _column(rows: Sequence[Evidence], name: str) -> Values:
    return [getattr(row, name) for row in rows]


def _line(name: str, rows: Sequence[Evidence], column: str, colour: str, dash: str) -> Line:
    return Line(name, [row.layer for row in rows], _column(rows, column), colour, dash)


def _estimate(name: str, rows: Sequence[Evidence], measure: Measure, colour: str) -> Line:
    line = _line(name, rows, MEASURE_COLUMNS[measure], colour, "solid")
    line.low, line.high = _column(rows, f"{measure}_low"), _column(rows, f"{measure}_high")
    line.shape = 0
    return line


def _chart(view: View, factor: str, measure: Measure, lines: list[Line]) -> Chart:
    title = _TITLES[measure].format(factor=view.words[factor], **view.words)
    return Chart(title, _AXES[measure], lines, percent=measure != "gdv")


def _beside_controls(view: View, factor: str, measure: Measure) -> Chart:
    rows = view.rows(factor)
    lines = [_estimate("Language model", rows, measure, FACTOR_COLOURS[factor])]
    if measure == "gdv":
        variants = (_line(label, rows, key, *look) for key, label, *look in GDV_VARIANTS)
        lines += [line for line in variants if line.values != lines[0].values]
    else:
        for shape, (control, dash) in enumerate(zip(CONTROLS, cycle(_DASHES)), 1):
            level = _column(view.rows(factor, control.name), MEASURE_COLUMNS[measure]) * len(rows)
            lines.append(Line(control.label, lines[0].layers, level, control.colour, dash, shape))
        chance: Values = _column(rows, "chance") if measure == "probe" else [EVEN] * len(rows)
        lines.append(Line("Chance", lines[0].layers, chance, _GREY))
    return _chart(view, factor, measure, lines)


def _beside_ablations(view: View, factor: str, measure: Measure) -> Chart:
    lines = [_estimate("Unaltered", view.rows(factor), measure, FACTOR_COLOURS[factor])]
    for shape, (each, dash) in enumerate(zip(ABLATIONS, cycle(_DASHES)), 1):
        rows = view.rows(factor, each.name)
        lines.append(_line(each.label, rows, MEASURE_COLUMNS[measure], each.colour, dash))
        lines[-1].shape = shape
    return _chart(view, factor, measure, lines)


def _localisation(view: View) -> Chart:
    lines = []
    for shape, (factor, colour) in enumerate(FACTOR_COLOURS.items()):
        rows, name = view.rows(factor), view.words[factor].capitalize()
        lines.append(_line(name, rows, "top_units_share", colour, "solid"))
        lines[-1].shape = shape
        lines.append(_line(f"{name}, rotated", rows, "top_units_rotated", colour, "dashed"))
    title = f"Held by the top {TOP_UNITS:.0%} of units"
    return Chart(title, "Share of the factor's variance", lines, percent=True)


def fidelity_chart(results: Results) -> Chart:
    rows = plain_rows(results.fidelity.groupby("layer", as_index=False).mean(numeric_only=True))
    column = {key: [row[key] for row in rows] for key in rows[0]}
    layers = column["layer"]
    lines: list[Line] = []
    for prefix, name, colour in (("", "Imitations", "#D55E00"), ("real_", "Real works", "#117733")):
        lines.append(Line(name, layers, column[f"{prefix}accuracy"], colour, shape=len(lines)))
        control = column[f"control_{prefix}accuracy"]
        lines.append(Line(f"{name}, counting characters", layers, control, colour, "dashed"))
    lines[0].low, lines[0].high = column["overall_low"], column["overall_high"]
    lines.append(Line("Chance", layers, column["chance"], _GREY))
    return Chart("A probe trained on real works", _AXES["probe"], lines, percent=True)


def charts_of(view: View) -> dict[str, Chart]:
    """By name, which starts with that of the page's section."""
    charts = {"units": _localisation(view)}
    for measure, factor in product(MEASURES, FACTORS):
        charts[f"layers-{measure}-{factor}"] = _beside_controls(view, factor, measure)
        charts[f"ablations-{measure}-{factor}"] = _beside_ablations(view, factor, measure)
    return charts


def overview(views: Sequence[View], measure: Measure) -> Chart:
    """Both factors in one panel; for several views, in a panel each."""
    clustering = "Clustering: the Generalized Discrimination Value (GDV)"
    title = clustering if measure == "gdv" else "How well the probe names them"
    chart = Chart(title, _AXES[measure], [], percent=measure == "probe")
    for (panel, factor), (index, view) in product(enumerate(FACTORS), enumerate(views)):
        name = f"By {view.words[factor]}"
        line = _estimate(name, view.rows(factor), measure, FACTOR_COLOURS[factor])
        line.shape = panel
        if len(views) > 1:
            line.name, line.panel = view.name, panel
            line.colour, line.shape = colour_and_shape(index)
            chart.panels += [name] if index == 0 else []
        chart.lines.append(line)
    chart.by_depth = len({len(view.evidence) for view in views}) > 1
    return chart


def _numbers(lines: Iterable[Line]) -> list[float]:
    columns = (column for line in lines for column in (line.values, line.low, line.high))
    return [value for column in columns for value in column or [] if value is not None]


def finished(by_view: Sequence[dict[str, Chart]]) -> list[dict[str, Chart]]:
    """Without what has nothing to show, and with the same y axis in every view."""
    kept: list[dict[str, Chart]] = [{} for _ in by_view]
    for name in by_view[0]:
        charts = [own[name] for own in by_view]
        values = [0, *_numbers(line for chart in charts for line in chart.lines)]
        room = 0.05 * (max(values) - min(values)) or 0.05
        for own, chart in zip(kept, charts, strict=True):
            if _numbers(chart.lines[:1] if not chart.panels else chart.lines):
                chart.lines = [line for line in chart.lines if _numbers([line])]
                chart.limits = (min(values) - room, max(values) + room)
                own[name] = chart
    return kept
