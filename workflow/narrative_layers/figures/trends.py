"""Figure 5: the GDV by layer, for both factors, in the full space and in each projection."""

from itertools import cycle

from matplotlib.figure import Figure

from narrative_layers.figures.palette import FACTOR_COLOURS
from narrative_layers.figures.style import Style, is_approximate, style_line_chart
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select

_LINES = ("o-", "s--", "^:", "D-.", "v--", "P:")


def draw_trends(results: Results, style: Style, projections: list[tuple[str, str]]) -> Figure:
    table, fits = results.gdv, results.projections
    page = Figure(figsize=(style.width, 3.5), layout="constrained")
    axes = page.subplots()
    axes.axhline(0, color="#AAAAAA", linewidth=0.5)
    for factor, colour in FACTOR_COLOURS.items():
        for (space, name), line in zip([("full", "full space"), *projections], cycle(_LINES)):
            rows = select(table, factor=factor, space=space)
            label = f"{results.word(factor).capitalize()}, {name}"
            if rows["gdv"].isna().all():
                label += " (undefined)"
            elif is_approximate(fits, space):
                label += " (approximate)"
            fill = colour if space == "full" else "white"
            axes.plot(rows["layer"], rows["gdv"], line, color=colour, mfc=fill, label=label)
    style_line_chart(axes)
    axes.set(xlabel="Layer", ylabel="GDV (lower is more clustered)")
    page.suptitle(style.wrap(f"Clustering by layer: {results.view_name()}"), weight="bold")
    if style.narrow:
        page.legend(loc="outside lower center", ncols=2, fontsize=6)
    else:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=3)
    return page
