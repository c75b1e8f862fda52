"""How far each factor is held by a few units, beside the same vectors randomly rotated."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from narrative_layers.figures.palette import FACTOR_COLOURS
from narrative_layers.figures.style import Style, style_line_chart
from narrative_layers.formats.evidence import TOP_UNITS
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select


def draw_localisation(results: Results, style: Style) -> Figure:
    page = Figure(figsize=(style.width, 5 if style.narrow else 3), layout="constrained")
    top, overlap = page.subplots(2, 1) if style.narrow else page.subplots(1, 2)
    for factor, colour in FACTOR_COLOURS.items():
        rows, name = select(results.evidence, factor=factor), results.word(factor).capitalize()
        top.plot(rows["layer"], rows["top_units_share"], "o-", color=colour, label=name)
        rotated = f"{name}, rotated"
        top.plot(rows["layer"], rows["top_units_rotated"], "--", color=colour, label=rotated)
    top.axhline(TOP_UNITS, color="#888888", linewidth=0.7, label="All units alike")
    top.set(title=f"Held by the top {TOP_UNITS:.0%} of units", ylabel="Share of the factor")
    top.set_ylim(bottom=0)
    top.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    overlap.plot(rows["layer"], rows["unit_overlap"], "o-", color="black", label="Both factors")
    overlap.plot(rows["layer"], rows["unit_overlap_rotated"], "k--", label="Both, rotated")
    overlap.set(title="Do the factors share units?", ylabel="Correlation of units' shares")
    overlap.set_ylim(-1, 1)
    for axes in (top, overlap):
        style_line_chart(axes)
        axes.set_xlabel("Layer")
        if rows["top_units_share"].isna().all():
            axes.text(0.5, 0.5, "Undefined in this study", ha="center", transform=axes.transAxes)
    page.legend(loc="outside lower center", ncols=2 if style.narrow else 4)
    page.suptitle(style.wrap(f"Localisation: {results.view_name()}"), weight="bold")
    return page
