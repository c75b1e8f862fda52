"""Figures 1-4: one projection, a panel a layer, coloured by one factor."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from narrative_layers.figures.style import (
    MARKERS,
    PAGE_WIDTH,
    is_approximate,
    save,
    shorten,
    view_name,
)
from narrative_layers.formats.corpus import labels, read_corpus
from narrative_layers.formats.points import read_points
from narrative_layers.formats.tables import read_table, select
from narrative_layers.palette import colour_and_shape

MAX_NAMED_CLASSES = 20
NAMED_AMONG_MANY = 10
VECTOR_POINTS = 3000  # above this, a PDF holds the points as an image
TURN_POINTS = 25  # classes are drawn in turns of this many, so that none hides the others
ROOMY_POINTS = 1000  # a panel with more coloured points gets smaller ones
# In inches, as is the whole canvas.
MARGIN, GAP, CAPTION, HEADER, LEGEND_ROW = 0.08, 0.08, 0.26, 0.5, 0.17

Group = tuple[str, np.ndarray, dict[str, Any]]  # legend entry, rows, line style


def _groups(
    classes: list[str], names: dict[str, str], size: float
) -> tuple[list[Group], list[Group]]:
    """The classes that get a colour and, if there are too many, one grey group of the rest."""
    order = list(dict.fromkeys(classes))
    named = order if len(order) <= MAX_NAMED_CLASSES else order[:NAMED_AMONG_MANY]
    member = np.array(classes)
    size *= min(1, (ROOMY_POINTS / np.isin(member, named).sum()) ** 0.3)
    base = {"linestyle": "none", "markeredgewidth": 0}
    groups = []
    for index, name in enumerate(named):
        colour, shape = colour_and_shape(index)
        scale = {"s": 0.85, "D": 0.8, "*": 1.5, "o": 1.0}.get(MARKERS[shape], 1.15)
        style = {"color": colour, "marker": MARKERS[shape], "markersize": size * scale}
        groups.append((names.get(name, name), np.flatnonzero(member == name), base | style))
    if len(named) == len(order):
        return groups, []
    grey = base | {"color": "#CCCCCC", "marker": "o", "markersize": size / 2}
    rest = np.flatnonzero(~np.isin(member, named))
    return groups, [(f"{len(order) - len(named):,} others", rest, grey)]


def _draw_points(
    canvas: Axes, points: np.ndarray, corner: np.ndarray, side: float, layers: list[list[Group]]
) -> None:
    low, high = points.min(axis=0), points.max(axis=0)
    span = (high - low).max() / 0.86  # one span for both axes keeps their scales equal
    to_panel = Affine2D().translate(*-(low + high) / 2).scale(side / span)
    placed = to_panel.translate(*corner + side * np.array([0.5, 0.53])).transform(points)
    for groups in layers:
        turns = min(20, max((len(rows) // TURN_POINTS for _, rows, _ in groups), default=0)) or 1
        for turn in range(turns):
            for _, rows, style in groups:
                if len(part := placed[rows[turn::turns]]):
                    line = Line2D(*part.T, zorder=1, clip_on=False, snap=False, **style)
                    canvas.add_artist(line)
    power = 10 ** math.floor(math.log10(span / 4))
    bar = max(step * power for step in (1, 2, 5) if step * power <= span / 4)
    x, y = corner + 0.05
    end = x + bar / span * side
    canvas.add_artist(Line2D([x, end], [y, y], color="#555555", linewidth=0.7))
    canvas.text(end + 0.03, y, f"{bar:g}", size=5.5, color="#555555", va="center")


def draw_grid(
    corpus: Path,
    layers: list[Path],
    gdv: Path,
    figure: list[Path],
    *,
    view: dict[str, str],
    space: str,
    factor: str,
    factor_name: str,
    names: dict[str, str],
    dpi: int,
    point_size: float,
) -> None:
    texts = read_corpus(corpus)
    ids = [text.id for text in texts]
    scores = select(read_table(gdv), **view, space=space, factor=factor)
    named, rest = _groups(labels(texts, factor), names, point_size)

    columns = min(len(layers), 4 if len(layers) <= 16 else 6)
    rows = math.ceil(len(layers) / columns)
    side = (PAGE_WIDTH - 2 * MARGIN - (columns - 1) * GAP) / columns
    # The legend goes in the last row's free panels where it fits, and else below.
    beside = rows * columns - len(layers) >= 3 and columns == 4
    entries = named + rest
    legend_columns = (1 if len(entries) <= 5 else 2) if beside else 3
    below = 0 if beside else LEGEND_ROW * (math.ceil(len(entries) / legend_columns) + 1.5)
    height = HEADER + rows * (side + CAPTION) + below + MARGIN
    page = Figure(figsize=(PAGE_WIDTH, height))
    # One axes in inches holds all panels: a dozen real ones would treble the drawing time.
    canvas = page.add_axes((0, 0, 1, 1), xlim=(0, PAGE_WIDTH), ylim=(0, height))
    canvas.set_axis_off()
    if len(texts) > VECTOR_POINTS:
        canvas.set_rasterization_zorder(1.5)

    for index, (path, score) in enumerate(zip(layers, scores, strict=True)):
        row, column = divmod(index, columns)
        x, y = MARGIN + column * (side + GAP), height - HEADER - (row + 1) * (side + CAPTION)
        canvas.add_artist(Rectangle((x, y), side, side, fill=False, ec="#888888", lw=0.5, zorder=2))
        value = (
            "undefined" if score["gdv"] is None else f"{score['gdv']:z.3f}".replace("-", "\u2212")
        )
        canvas.text(x, y + side + 0.05, f"Layer {score['layer']}", weight="bold")
        canvas.text(
            x + side, y + side + 0.05, f"GDV {value}", ha="right", size=7.5 if side > 1.3 else 5.5
        )
        points = read_points(path, ids)
        if np.ptp(points, axis=0).any():
            _draw_points(canvas, points, np.array([x, y]), side, [rest, named])
        else:
            message = "Constant layer:\nevery text has\nthe same vector"
            canvas.text(
                x + side / 2, y + side / 2, message, ha="center", va="center", color="#555555"
            )

    title = f"{space.upper()} of each layer, by {factor_name}"
    subtitle = f"{view_name(**view)}, {len(texts):,} texts. Bars give the scale of both axes."
    if is_approximate(scores):
        title += " (approximate, from landmarks)"
    canvas.text(MARGIN, height - 0.22, title, size=10, weight="bold")
    canvas.text(MARGIN, height - 0.4, subtitle, color="#444444")
    enlarged = 6 / named[0][2]["markersize"]
    handles = [
        Line2D([], [], **style | {"markersize": style["markersize"] * enlarged})
        for _, _, style in entries
    ]
    centre = ((x + side + PAGE_WIDTH) / 2, y + side / 2) if beside else (PAGE_WIDTH / 2, below / 2)
    canvas.legend(
        handles,
        [shorten(name, 34) for name, _, _ in entries],
        ncols=legend_columns,
        loc="center",
        bbox_to_anchor=centre,
        bbox_transform=canvas.transData,
        handletextpad=0.2,
        labelspacing=0.5 if len(entries) <= 14 else 0.35,
    )
    save(page, figure, dpi)
