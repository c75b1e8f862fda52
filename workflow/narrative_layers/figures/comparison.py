"""All encoders and poolings, by relative depth."""

from matplotlib.figure import Figure

from narrative_layers.figures.palette import FACTOR_COLOURS, colour_and_shape
from narrative_layers.figures.style import MARKERS, Style, style_line_chart, view_name
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, views_in


def draw_comparison(results: Results, style: Style) -> Figure:
    table = results.evidence
    views = views_in(table)
    columns = 1 if style.narrow else 2
    page = Figure(figsize=(style.width, 4.6 + 0.17 * len(views) / columns), layout="constrained")
    grid = page.subplots(2, 2, sharex=True, sharey="row")
    for (clustering, decoding), factor in zip(grid.T, FACTOR_COLOURS, strict=True):
        for index, view in enumerate(views):
            rows = select(table, **view, factor=factor)
            depth = rows["layer"] / max(1, len(rows) - 1)
            colour, shape = colour_and_shape(index)
            for axes, value in ((clustering, "gdv"), (decoding, "probe_accuracy")):
                axes.plot(depth, rows[value], color=colour, marker=MARKERS[shape])
        decoding.plot(depth, rows["chance"], color="#888888", linewidth=0.7)
        clustering.set_title(results.names["factors"][factor].capitalize())
        decoding.set(xlabel="Relative depth", ylim=(0, 1.03))
        style_line_chart(clustering, by_layer=False)
        style_line_chart(decoding, by_layer=False)
    grid[0, 0].set_ylabel("GDV (full space)")
    grid[1, 0].set_ylabel("Probe's balanced accuracy")
    names = [style.wrap(view_name(view)) for view in views]
    page.legend(grid[1, 0].lines, [*names, "Chance"], loc="outside lower center", ncols=columns)
    page.suptitle(style.wrap("Encoders and poolings by relative depth"), weight="bold")
    return page
