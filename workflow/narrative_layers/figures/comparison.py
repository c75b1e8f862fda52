"""All encoders and poolings, by relative depth."""

from matplotlib.figure import Figure

from narrative_layers.figures.curves import Curve, draw_curves
from narrative_layers.figures.palette import colour_and_shape
from narrative_layers.figures.style import MARKERS, Style
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select, views_in


def draw_comparison(results: Results, style: Style) -> Figure:
    table, curves = results.evidence, []
    for index, view in enumerate(views_in(table)):
        colour, shape = colour_and_shape(index)
        name = results.of(view).view_name()
        curves.append(Curve(name, select(table, **view), colour, f"{MARKERS[shape]}-"))
    title = "Encoders and poolings by relative depth"
    return draw_curves(results, style, curves, title, by_depth=True)
