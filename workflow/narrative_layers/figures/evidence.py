"""Figure 6: the GDV beside its variants, and the other measures beside the controls."""

from itertools import cycle

from matplotlib.figure import Figure

from narrative_layers.figures.curves import Curve, draw_curves
from narrative_layers.figures.style import Style
from narrative_layers.formats.contrast import MEASURES
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select

_LINES = {"solid": "-", "dashed": "--", "dotted": ":", "dashdot": "-."}


def draw_evidence(
    results: Results,
    style: Style,
    variants: list[tuple[str, str, str, str]],
    controls: list[tuple[str, str, str]],
) -> Figure:
    table = results.evidence
    curves = [Curve("Language model", table, "black", "o-")]
    for column, label, colour, line in variants:
        if (table[column].notna() & (table[column] != table["gdv"])).any():
            rows = table.assign(gdv=table[column])
            curves.append(Curve(label, rows, colour, _LINES[line], band=False, measures=["gdv"]))
    # Sparse counts pull a GDV towards 0, so the controls stand beside the other measures only.
    shares = [measure for measure in MEASURES if measure != "gdv"]
    for (name, label, colour), line in zip(controls, cycle(("s--", "^-.", "D:", "x--"))):
        own = select(results.controls, control=name).drop(columns="layer")
        level = table[["layer", "factor"]].merge(own)
        curves.append(Curve(label, level, colour, line, band=False, measures=shares))
    return draw_curves(results, style, curves, f"Evidence: {results.view_name()}")
