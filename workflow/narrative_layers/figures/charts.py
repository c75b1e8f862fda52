"""Every line chart, as numbers and labels. lines.py draws them for print, and the report's
lines.js for the screen."""

from collections.abc import Collection, Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property
from itertools import cycle
from pkgutil import resolve_name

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
_BLACK = "#000000"


@dataclass
class Line:
    name: str
    x: Values
    y: Values
    colour: str
    dash: str
    shape: int | None  # of its markers, if it has any
    low: Values | None
    high: Values | None


@dataclass(frozen=True)
class _Series:
    """Rows of a table, and how a line through any of their columns looks."""

    name: str
    rows: pd.DataFrame
    colour: str = _BLACK
    dash: str = "solid"
    shape: int | None = None
    measures: Collection[Measure] = MEASURES  # whose panels show it

    @cached_property
    def of(self) -> dict[str, pd.DataFrame]:
        """The rows of each factor."""
        return {factor: select(self.rows, factor=factor) for factor in FACTOR_COLOURS}

    def line(self, column: str, band: str = "", x: str = "layer", factor: str = "") -> Line:
        """`band` names the columns of the interval, as in "gdv_{}". Only solid lines show it."""
        rows = self.of[factor] if factor else self.rows

        def values(name: str) -> Values:
            return [None if pd.isna(value) else float(value) for value in rows[name]]

        shown = band and self.dash == "solid"
        low, high = (values(band.format(end)) if shown else None for end in ("low", "high"))
        look = (self.colour, self.dash, self.shape)
        return Line(self.name, values(x), values(column), *look, low, high)


@dataclass
class Chart:
    name: str
    title: str
    y_label: str
    lines: list[Line]
    x_label: str = "Layer"
    percent: bool = True
    logarithmic: bool = False  # the x axis
    chance: InitVar[Line | None] = None

    def __post_init__(self, chance: Line | None) -> None:
        """What the design leaves undefined is not drawn, and nor is chance alone."""
        self.lines = [line for line in self.lines if any(y is not None for y in line.y)]
        if self.lines and chance and any(chance.y):
            self.lines.append(chance)


def _chance(rows: pd.DataFrame, x: str = "layer") -> Line:
    return _Series("Chance", rows, "#777777").line("chance", x=x)


def _panels(results: Results, series: Sequence[_Series], x_label: str = "Layer") -> list[Chart]:
    """A chart for each of PANELS, from rows like those of evidence.csv."""
    charts = []
    for (measure, factor), title in PANELS.items():
        column, band = MEASURE_COLUMNS[measure], f"{measure}_{{}}"
        if measure == "style_beats_content" and series[0].rows["nested"].any():
            # A passage's own work hardly ever loses, so another measure decides for works.
            column, band = "author_outweighs_work", "author_outweighs_work_{}"
            title = "How often the {author} outweighs the work"
        lines = [s.line(column, band, factor=factor) for s in series if measure in s.measures]
        level, is_share = series[0].of[factor], measure != "gdv"
        chance = _chance(level if measure == "probe" else level.assign(chance=EVEN))
        y_label = {"gdv": _GDV, "probe": _NAMED}.get(measure, _COMPARED)
        labels = (f"{measure}-{factor}", title.format(**results.factor_words), y_label)
        charts.append(Chart(*labels, lines, x_label, is_share, chance=chance if is_share else None))
    return charts


def _rivals(
    looks: Sequence[Look], table: pd.DataFrame, measures: Collection[Measure] = MEASURES
) -> list[_Series]:
    """The controls or ablations in a table, each with a dash and a shape of its own."""
    return [
        _Series(label, select(table, control=name), colour, dash, shape, measures)
        for shape, ((name, label, colour), dash) in enumerate(zip(looks, cycle(_DASHES)), 1)
    ]


def overview(results: Results) -> list[Chart]:
    lines = []
    for shape, (factor, colour) in enumerate(FACTOR_COLOURS.items()):
        series = _Series(f"By {results.word(factor)}", results.evidence, colour, shape=shape)
        lines.append(series.line("gdv", "gdv_{}", factor=factor))
    return [Chart("gdv", "How tightly the texts cluster", _GDV, lines, percent=False)]


def clustering(results: Results, projections: Sequence[tuple[str, str]]) -> list[Chart]:
    lines = []
    for factor, colour in FACTOR_COLOURS.items():
        spaces = zip([("full", "full space"), *projections], cycle(("solid", *_DASHES)))
        for shape, ((space, label), dash) in enumerate(spaces):
            name = f"{results.word(factor).capitalize()}, {label}"
            name += " (approximate)" if results.is_approximate(space) else ""
            rows = select(results.gdv, factor=factor, space=space)
            lines.append(_Series(name, rows, colour, dash, shape).line("gdv"))
    return [Chart("gdv", "", _GDV, lines, percent=False)]


def evidence(
    results: Results, variants: Sequence[tuple[str, str, str, str]], controls: Sequence[Look]
) -> list[Chart]:
    table = results.evidence
    series = [_Series(results.subject, table, shape=0)]
    for column, label, colour, dash in variants:
        # A variant that equals the GDV at every layer would only hide its line.
        differs = (table[column] - table["gdv"]).abs().groupby(table["factor"]).transform("max")
        rows = table.assign(gdv=table[column].where(differs.isna() | (differs > 1e-6)))
        series.append(_Series(label, rows, colour, dash, measures=["gdv"]))
    at_every_layer = table[["layer", "factor"]].merge(results.controls.drop(columns="layer"))
    # Sparse counts pull a GDV towards 0, so the controls stand beside the other measures only.
    shares = [measure for measure in MEASURES if measure != "gdv"]
    return _panels(results, series + _rivals(controls, at_every_layer, shares))


def ablations(results: Results, ablations: Sequence[Look]) -> list[Chart]:
    altered = _rivals(ablations, results.controls)
    if not any(each.rows["gdv"].notna().any() for each in altered):
        return []
    return _panels(results, [_Series("Unaltered", results.evidence, shape=0), *altered])


def _side_by_side(results: Results, tables: dict[str, pd.DataFrame]) -> list[Chart]:
    is_one_depth = len({table["layer"].max() for table in tables.values()}) == 1
    series = []
    for index, (name, rows) in enumerate(tables.items()):
        if not is_one_depth:
            rows = rows.assign(layer=rows["layer"] / max(1, rows["layer"].max()))
        colour, shape = colour_and_shape(index)
        series.append(_Series(name, rows, colour, shape=shape))
    return _panels(results, series, "Layer" if is_one_depth else "Depth, from first layer to last")


def comparison(results: Results) -> list[Chart]:
    views = (results.of(view, results.group or "") for view in views_in(results.whole.evidence))
    return _side_by_side(results, {own.view_name(with_group=False): own.evidence for own in views})


def groups(results: Results) -> list[Chart]:
    view = results.view()
    return _side_by_side(results, {g: results.of(view, g).evidence for g in results.group_names})


def lengths(results: Results, controls: Sequence[Look]) -> list[Chart]:
    table = select(results.lengths, best=1)
    if len(own := select(table, control="")) < 2:
        return []
    layer = f", layer {own['layer'].iloc[0]:.0f}" if results.lengths["layer"].any() else ""
    series = [_Series(results.subject + layer, own, shape=0), *_rivals(controls, table)]
    lines = [each.line("accuracy", "{}", x="passages") for each in series]
    title = "Naming the {author} of unseen {narrative}s".format(**results.factor_words)
    x_label, chance = "Passages taken together", _chance(own, "passages")
    return [Chart("accuracy", title, _NAMED, lines, x_label, logarithmic=True, chance=chance)]


def variance(results: Results) -> list[Chart]:
    lines = []
    for shape, (factor, colour) in enumerate(FACTOR_COLOURS.items()):
        rows, name = select(results.evidence, factor=factor), f"By {results.word(factor)}"
        if results.nested and factor == "narrative":
            name += f", within one {results.word('author')}"
        lines.append(_Series(name, rows, colour, shape=shape).line("variance_share"))
    rest = "Between passages" if results.nested else "Between repeats"
    lines += [  # which are the same in either factor's rows
        _Series("The rest", rows, dash="dashed").line("variance_interaction"),
        _Series(rest, rows, "#777777", "dotted").line("variance_repeats"),
    ]
    return [Chart("shares", "Where the vectors' spread comes from", "Share of variance", lines)]


def localisation(results: Results) -> list[Chart]:
    top = []
    for shape, (factor, colour) in enumerate(FACTOR_COLOURS.items()):
        rows, name = select(results.evidence, factor=factor), results.word(factor).capitalize()
        top.append(_Series(name, rows, colour, shape=shape).line("top_units_share"))
        top.append(_Series(f"{name}, rotated", rows, colour, "dashed").line("top_units_rotated"))
    both = [  # which is the same in either factor's rows
        _Series("Both factors", rows, shape=0).line("unit_overlap"),
        _Series("Both, rotated", rows, dash="dashed").line("unit_overlap_rotated"),
    ]
    held, shared = f"Held by the top {TOP_UNITS:.0%} of units", "Do the factors share units?"
    return [
        Chart("top", held, "Share of the factor's variance", top),
        Chart("overlap", shared, "Correlation across units", both, percent=False),
    ]


def fidelity(results: Results) -> list[Chart]:
    """All authors together, and then each alone."""
    if (table := results.fidelity).empty:
        return []
    mean = table.groupby("layer", as_index=False).mean(numeric_only=True)
    mean[["low", "high"]] = mean[["overall_low", "overall_high"]]
    authors = list(table.groupby("author", sort=False))
    panels = [(f"All {len(authors)} authors", mean.assign(real_low=None, real_high=None))]
    panels += [(results.title("author", str(name)), own) for name, own in authors[:MAX_AUTHORS]]
    tested = (("", "Imitations", "#D55E00"), ("real_", "Unseen real works", "#0072B2"))
    charts = []
    for number, (title, rows) in enumerate(panels):
        lines = []
        for shape, (prefix, name, colour) in enumerate(tested):
            probe = _Series(name, rows, colour, shape=shape)
            control = _Series(f"{name}, character n-grams", rows, colour, "dashed")
            lines.append(probe.line(f"{prefix}accuracy", prefix + "{}"))
            lines.append(control.line(f"control_{prefix}accuracy"))
        charts.append(Chart(str(number), title, _NAMED, lines, chance=_chance(rows)))
    return charts


def describe(results: Results, kind: str, **options: object) -> list[Chart]:
    """The charts of the function above that `kind` names, but for those with nothing to show."""
    charts = resolve_name(f"{__name__}:{kind}")(results, **options)
    return [chart for chart in charts if chart.lines]
