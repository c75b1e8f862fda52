"""Figure 5: the GDV by layer, for both factors in all three spaces."""

from pathlib import Path

from matplotlib.figure import Figure

from narrative_layers.figures.style import (
    PAGE_WIDTH,
    column,
    is_approximate,
    save,
    style_line_chart,
    view_name,
)
from narrative_layers.formats.tables import read_table, select
from narrative_layers.palette import FACTOR_COLOURS

_SPACES = {"full": ("full space", "o-"), "pca": ("PCA", "s--"), "mds": ("MDS", "^:")}


def draw_trends(
    gdv: Path, figure: list[Path], *, view: dict[str, str], factor_names: dict[str, str], dpi: int
) -> None:
    table = select(read_table(gdv), **view)
    page = Figure(figsize=(PAGE_WIDTH, 3.5), layout="constrained")
    axes = page.subplots()
    axes.axhline(0, color="#AAAAAA", linewidth=0.5)
    for factor, colour in FACTOR_COLOURS.items():
        for space, (name, line) in _SPACES.items():
            rows = select(table, factor=factor, space=space)
            label = f"{factor_names[factor].capitalize()}, {name}"
            if all(row["gdv"] is None for row in rows):
                label += " (undefined)"
            elif is_approximate(rows):
                label += " (approximate)"
            fill = colour if space == "full" else "white"
            layers, values = column(rows, "layer"), column(rows, "gdv")
            axes.plot(layers, values, line, color=colour, markerfacecolor=fill, label=label)
    style_line_chart(axes)
    axes.set(xlabel="Layer", ylabel="GDV (lower is more clustered)")
    axes.set_title(f"Clustering by layer: {view_name(**view)}", loc="left", weight="bold")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=3)
    save(page, figure, dpi)
