"""To which author the probe gives each author's texts."""

import numpy as np
from matplotlib.figure import Figure

from narrative_layers.figures.style import Style, shorten
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, square

LABELLED_CELLS = 14  # with more classes a cell is too small for its number


def draw_confusion(results: Results, style: Style) -> Figure:
    rows, name = select(results.confusion, factor="author", best=1), results.word("author")
    page = Figure(figsize=(style.width, min(style.width, 5.6)), layout="compressed")
    axes = page.subplots()
    page.suptitle(style.wrap(f"Who is confused with whom: {results.view_name()}"), weight="bold")
    if rows.empty:
        axes.set_axis_off()
        axes.text(0.5, 0.5, f"No {name} probe in this design:\nsee evidence.csv", ha="center")
        return page
    matrix = square(rows)
    shares, count = 100 * matrix.to_numpy(), len(matrix)
    cells = axes.pcolormesh(range(count), range(count), shares, cmap="Blues", vmin=0, vmax=100)
    cells.set(edgecolor="face", linewidth=0.2)  # or a PDF shows seams between them
    axes.set(aspect="equal", yinverted=True)
    if count <= LABELLED_CELLS:
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 55 else "black"
            weight = "bold" if row == column else None
            look = {"size": 5.5 if style.narrow else 7, "color": colour, "weight": weight}
            axes.text(column, row, f"{share:.0f}", look, ha="center", va="center", in_layout=False)
    elif not style.narrow:
        page.colorbar(cells, shrink=0.6)
    titles = [shorten(results.title("author", t), 13 if style.narrow else 24) for t in matrix.index]
    axes.set_xticks(range(count), titles, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(count), titles)
    axes.tick_params(length=0)
    axes.set(xlabel="Given to", ylabel=f"True {name}")
    cut = f", first {count} {name}s" if count < rows["true"].nunique() else ""
    axes.set_title(f"Layer {rows['layer'].iloc[0]}, in % of each row{cut}")
    return page
