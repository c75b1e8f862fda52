"""Every line chart, as numbers and labels. lines.py draws them for print, and the report's
lines.js for the screen."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import cycle

import pandas as pd

from narrative_layers.figures.palette import FACTOR_COLOURS, colour_and_shape
from narrative_layers.formats.contrast import EVEN, MEASURE_COLUMNS, MEASURES, Measure
from narrative_layers.formats.evidence import TOP_UNITS
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, views_in

Values = list[float | None]
Look = tuple[str, str, str]  # the name in the tables, the label and the colour

PANELS: dict[tuple[Measure, str], str] = {
    ("gdv", "narrative"): "Clustering by {narrative}",
    ("gdv", "author"): "Clustering by {author}",
    ("probe", "narrative"): "Naming the {narrative}",
    ("probe", "author"): "Naming the {author}",
    ("style_beats_content", "author"): "Nearer by {author} than by {narrative}",
    ("match_accuracy", "author"): "Matching the {author}",
}
MAX_AUTHORS = 23  # with a panel of their own
_GDV, _NAMED, _COMPARED = "GDV (lower: tighter clusters)", "Named correctly", "Share of comparisons"
_DASHES = ("dashed", "dashdot", "dotted")
_GREY = "#777777"


@dataclass
class Line:
    name: str
    x: Values
    y: Values
    colour: str
    dash: str = "solid"
    shape: int | None = None  # of its markers, if it has any
    low: Values | None = None
    high: Values | None = None


@dataclass
class Chart:
    name: str
    title: str
    y_label: str
    lines: list[Line]
    x_label: str = "Layer"
    percent: bool = True
    logarithmic: bool = False  # the x axis

    def __post_init__(self) -> None:
        """What the design leaves undefined is not drawn."""
        self.lines = [line for line in self.lines if any(y is not None for y in line.y)]
        if all(line.colour == _GREY and line.shape is None for line in self.lines):
            self.lines = []


def _values(column: pd.Series) -> Values:
    return [None if pd.isna(value) else float(value) for value in column]


def _line(
    name: str,
    rows: pd.DataFrame,
    column: str,
    colour: str,
    dash: str = "solid",
    shape: int | None = None,
    band: str | None = None,
    x: str = "layer",
) -> Line:
    """`band` is what the names of the interval's two columns start with."""
    ends = [None if band is None else _values(rows[f"{band}{end}"]) for end in ("low", "high")]
    return Line(name, _values(rows[x]), _values(rows[column]), colour, dash, shape, *ends)


@dataclass(frozen=True)
class _Curve:
    """Rows like those of evidence.csv, which give one line in each panel."""

    name: str
    rows: pd.DataFrame
    colour: str
    dash: str = "solid"
    shape: int | None = 0
    measures: Collection[Measure] = MEASURES


def _panels(results: Results, curves: Sequence[_Curve], x_label: str = "Layer") -> list[Chart]:
    charts = []
    for (measure, factor), title in PANELS.items():
        column, band, first = MEASURE_COLUMNS[measure], f"{measure}_", curves[0].rows
        if measure == "style_beats_content" and first["nested"].any():
            # A passage's own work hardly ever loses, so another measure decides for works.
            column, band = "author_outweighs_work", "author_outweighs_work_"
            title = "How often the {author} outweighs the work"
        lines = []
        for curve in (curve for curve in curves if measure in curve.measures):
            look = (curve.colour, curve.dash, curve.shape, band if curve.dash == "solid" else None)
            lines.append(_line(curve.name, select(curve.rows, factor=factor), column, *look))
        if measure != "gdv":
            level = select(first, factor=factor)
            level = level if measure == "probe" else level.assign(chance=EVEN)
            lines.append(_line("Chance", level, "chance", _GREY))
        y_label = {"gdv": _GDV, "probe": _NAMED}.get(measure, _COMPARED)
        named = title.format(**results.factor_words)
        charts.append(
            Chart(f"{measure}-{factor}", named, y_label, lines, x_label, measure != "gdv")
        )
    return charts


def _rivals(
    looks: Sequence[Look],
    rows_of: Callable[[str], pd.DataFrame],
    measures: Collection[Measure] = MEASURES,
) -> list[_Curve]:
    return [
        _Curve(label, rows_of(name), colour, dash, shape, measures)
        for shape, ((name, label, colour), dash) in enumerate(zip(looks, cycle(_DASHES)), 1)
    ]


def overview(results: Results) -> list[Chart]:
    lines = [
        _line(
            f"By {results.word(factor)}",
            select(results.evidence, factor=factor),
            "gdv",
            colour,
            "solid",
            shape,
            "gdv_",
        )
        for shape, (factor, colour) in enumerate(FACTOR_COLOURS.items())
    ]
    return [Chart("gdv", "How tightly the texts cluster", _GDV, lines, percent=False)]


def clustering(results: Results, projections: Sequence[tuple[str, str]]) -> list[Chart]:
    lines = []
    for factor, colour in FACTOR_COLOURS.items():
        spaces = zip([("full", "full space"), *projections], cycle(("solid", *_DASHES)))
        for shape, ((space, label), dash) in enumerate(spaces):
            name = f"{results.word(factor).capitalize()}, {label}"
            name += " (approximate)" if results.is_approximate(space) else ""
            rows = select(results.gdv, factor=factor, space=space)
            lines.append(_line(name, rows, "gdv", colour, dash, shape))
    return [Chart("gdv", "", _GDV, lines, percent=False)]


def evidence(
    results: Results, variants: Sequence[tuple[str, str, str, str]], controls: Sequence[Look]
) -> list[Chart]:
    table = results.evidence
    curves = [_Curve(results.subject, table, "#000000")]
    for column, label, colour, dash in variants:
        differs = (table[column] - table["gdv"]).abs().groupby(table["factor"]).transform("max")
        rows = table.assign(gdv=table[column].where(differs.isna() | (differs > 1e-6)))
        curves.append(_Curve(label, rows, colour, dash, None, ["gdv"]))

    def at_every_layer(control: str) -> pd.DataFrame:
        own = select(results.controls, control=control).drop(columns="layer")
        return table[["layer", "factor"]].merge(own)

    # Sparse counts pull a GDV towards 0, so the controls stand beside the other measures only.
    shares = [measure for measure in MEASURES if measure != "gdv"]
    return _panels(results, curves + _rivals(controls, at_every_layer, shares))


def ablations(results: Results, ablations: Sequence[Look]) -> list[Chart]:
    altered = _rivals(ablations, lambda name: select(results.controls, control=name))
    if not any(curve.rows["gdv"].notna().any() for curve in altered):
        return []
    return _panels(results, [_Curve("Unaltered", results.evidence, "#000000"), *altered])


def _side_by_side(results: Results, tables: dict[str, pd.DataFrame]) -> list[Chart]:
    depths = {table["layer"].max() for table in tables.values()}
    curves = []
    for index, (name, rows) in enumerate(tables.items()):
        if len(depths) > 1:
            rows = rows.assign(layer=rows["layer"] / max(1, rows["layer"].max()))
        colour, shape = colour_and_shape(index)
        curves.append(_Curve(name, rows, colour, shape=shape))
    return _panels(
        results, curves, "Layer" if len(depths) == 1 else "Depth, from first layer to last"
    )


def comparison(results: Results) -> list[Chart]:
    views = (results.of(view, results.group or "") for view in views_in(results.whole.evidence))
    return _side_by_side(results, {own.view_name(with_group=False): own.evidence for own in views})


def groups(results: Results) -> list[Chart]:
    view = results.view()
    return _side_by_side(results, {g: results.of(view, g).evidence for g in results.group_names})


def lengths(results: Results, controls: Sequence[Look]) -> list[Chart]:
    table = select(results.lengths, best=1)
    own = select(table, control="")
    if len(own) < 2:
        return []
    name = results.subject + (
        f", layer {own['layer'].iloc[0]:.0f}" if results.lengths["layer"].any() else ""
    )
    lines = [_line(name, own, "accuracy", "#000000", "solid", 0, "", x="passages")]
    for curve in _rivals(controls, lambda control: select(table, control=control)):
        look = (curve.colour, curve.dash, curve.shape)
        lines.append(_line(curve.name, curve.rows, "accuracy", *look, x="passages"))
    lines.append(_line("Chance", own, "chance", _GREY, x="passages"))
    title = f"Naming the {results.word('author')} of unseen {results.word('narrative')}s"
    return [Chart("accuracy", title, _NAMED, lines, "Passages taken together", logarithmic=True)]


def localisation(results: Results) -> list[Chart]:
    lines = []
    for shape, (factor, colour) in enumerate(FACTOR_COLOURS.items()):
        rows, name = select(results.evidence, factor=factor), results.word(factor).capitalize()
        lines.append(_line(name, rows, "top_units_share", colour, shape=shape))
        lines.append(_line(f"{name}, rotated", rows, "top_units_rotated", colour, "dashed"))
    overlap = [
        _line("Both factors", rows, "unit_overlap", "#000000", shape=0),
        _line("Both, rotated", rows, "unit_overlap_rotated", "#000000", "dashed"),
    ]
    return [
        Chart(
            "top",
            f"Held by the top {TOP_UNITS:.0%} of units",
            "Share of the factor's variance",
            lines,
        ),
        Chart(
            "overlap",
            "Do the factors share units?",
            "Correlation across units",
            overlap,
            percent=False,
        ),
    ]


def fidelity(results: Results) -> list[Chart]:
    table = results.fidelity
    if table.empty:
        return []
    overall = table.groupby("layer", as_index=False).mean(numeric_only=True)
    overall = overall.assign(
        low=overall["overall_low"], high=overall["overall_high"], real_low=None, real_high=None
    )
    authors = list(table.groupby("author", sort=False))
    panels = [(f"All {len(authors)} authors", overall)]
    panels += [(results.title("author", str(name)), own) for name, own in authors[:MAX_AUTHORS]]
    charts = []
    for number, (title, rows) in enumerate(panels):
        lines = []
        for shape, (prefix, name, colour) in enumerate(
            (("", "Imitations", "#D55E00"), ("real_", "Unseen real works", "#117733"))
        ):
            lines.append(_line(name, rows, f"{prefix}accuracy", colour, "solid", shape, prefix))
            control = f"control_{prefix}accuracy"
            lines.append(_line(f"{name}, character n-grams", rows, control, colour, "dashed"))
        lines.append(_line("Chance", rows, "chance", _GREY))
        charts.append(Chart(str(number), title, _NAMED, lines))
    return charts


def describe(results: Results, kind: str, **options: object) -> list[Chart]:
    """The charts of one of the functions above, without those that have nothing to show."""
    kinds: list[Callable[..., list[Chart]]] = [
        overview,
        clustering,
        evidence,
        ablations,
        comparison,
        groups,
        lengths,
        localisation,
        fidelity,
    ]
    [function] = (each for each in kinds if each.__name__ == kind)
    return [chart for chart in function(results, **options) if chart.lines]
