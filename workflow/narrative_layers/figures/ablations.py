"""Every measure, with one thing taken away from the texts or the encoder."""

from itertools import cycle

from matplotlib.figure import Figure

from narrative_layers.figures.curves import Curve, draw_curves
from narrative_layers.figures.style import Style
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select


def draw_ablations(results: Results, style: Style, ablations: list[tuple[str, str, str]]) -> Figure:
    curves = [Curve("Unaltered", results.evidence, "black", "o-")]
    for (name, label, colour), line in zip(ablations, cycle(("s--", "^-.", "D:", "x--"))):
        if len(rows := select(results.controls, control=name)):
            measured = rows[["gdv", "probe_accuracy"]].notna().any(axis=None)
            text = label if measured else f"{label} (cannot apply)"
            curves.append(Curve(text, rows, colour, line, band=False))
    return draw_curves(results, style, curves, f"Ablations: {results.view_name()}")
