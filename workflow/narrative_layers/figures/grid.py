"""Figures 1-4: one projection, a panel a layer, coloured by one factor."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from narrative_layers.figures.palette import authors_of_works, class_styles
from narrative_layers.figures.style import MARKERS, Style, shorten
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import select

MAX_NAMED_CLASSES = 60
MAX_BESIDE_PANELS = 20  # a longer legend goes below them
NAMED_AMONG_MANY = 10  # with more classes than MAX_NAMED_CLASSES, the others are grey
VECTOR_POINTS = 3000  # above this, a PDF holds the points as an image
POINTS_PER_TURN = 25  # classes take turns to be drawn, so that none hides the others
FULL_SIZE_POINTS = 1000  # a panel with more coloured points gets smaller ones
# In inches, as is the whole canvas.
MARGIN, GAP, CAPTION, TEXT_ROW = 0.08, 0.08, 0.26, 0.17
LEGEND_COLUMN = 2.3

Group = tuple[str, np.ndarray, dict[str, Any]]  # legend entry, rows, line style


def _legend_entries(results: Results, factor: str) -> list[tuple[str, str, tuple[str, int]]]:
    """For each entry: its text, the label that it stands for, and its colour and shape."""
    texts = results.texts
    is_few = texts[factor].nunique() <= MAX_NAMED_CLASSES
    as_works = is_few and factor == "narrative" and results.nested
    by = {w: f"{results.title('author', a)}: " for w, a in authors_of_works(texts).items()}
    entries = [
        ((by[label] if as_works else "") + results.title(factor, label), label, style)
        for label, style in class_styles(texts, factor, as_works=as_works).items()
    ]
    return entries if is_few else entries[:NAMED_AMONG_MANY]


def _groups(results: Results, factor: str, size: float) -> tuple[list[Group], list[Group]]:
    """The classes that get a colour and, if there are too many, one grey group of the rest."""
    entries, member = _legend_entries(results, factor), results.texts[factor].to_numpy()
    coloured = np.isin(member, [label for _, label, _ in entries])
    size *= min(1, (FULL_SIZE_POINTS / coloured.sum()) ** 0.3)
    base = {"linestyle": "none", "markeredgewidth": 0}
    groups = []
    for text, label, (colour, shape) in entries:
        scale = {"s": 0.85, "D": 0.8, "*": 1.5, "o": 1.0}.get(MARKERS[shape], 1.15)
        style = {"color": colour, "marker": MARKERS[shape], "markersize": size * scale}
        groups.append((text, np.flatnonzero(member == label), base | style))
    if coloured.all():
        return groups, []
    grey = base | {"color": "#CCCCCC", "marker": "o", "markersize": size / 2}
    return groups, [(f"{len(set(member[~coloured])):,} others", np.flatnonzero(~coloured), grey)]


def _place(canvas: Axes, points: np.ndarray, corner: np.ndarray, side: float) -> np.ndarray:
    """Where one layer's points go in its panel. This also draws the bar that gives their scale."""
    low, high = points.min(axis=0), points.max(axis=0)
    span = (high - low).max() / 0.86  # one span for both axes keeps their scales equal
    power = 10 ** math.floor(math.log10(span / 4))
    bar = max(step * power for step in (1, 2, 5) if step * power <= span / 4)
    x, y = corner + 0.05
    end = x + bar / span * side
    canvas.add_artist(Line2D([x, end], [y, y], color="#555555", linewidth=0.7))
    canvas.text(end + 0.03, y, f"{bar:g}", size=5.5, color="#555555", va="center")
    return np.asarray(corner + side * ((points - (low + high) / 2) / span + [0.5, 0.53]))


def _draw_points(canvas: Axes, placed: np.ndarray, groups: list[Group]) -> None:
    """`placed` is panels x texts x 2. One artist serves all panels, which is far faster."""
    turns = min(20, max((len(rows) // POINTS_PER_TURN for _, rows, _ in groups), default=0)) or 1
    for turn in range(turns):
        for _, rows, style in groups:
            x, y = placed[:, rows[turn::turns]].reshape(-1, 2).T
            canvas.add_artist(Line2D(x, y, zorder=1, clip_on=False, snap=False, **style))


def _draw_panel(canvas: Axes, corner: np.ndarray, side: float, layer: int, gdv: float) -> None:
    x, y = corner
    canvas.add_artist(Rectangle((x, y), side, side, fill=False, ec="#888888", lw=0.5, zorder=2))
    value = "undefined" if math.isnan(gdv) else f"{gdv:z.3f}".replace("-", "\u2212")
    top, size = y + side + 0.05, 7.5 if side > 1.3 else 5.5
    canvas.text(x, top, f"Layer {layer}", weight="bold")
    canvas.text(x + side, top, f"GDV {value}", ha="right", size=size)


def draw_grid(results: Results, style: Style, space: str, label: str, factor: str) -> Figure:
    texts, width = results.texts, style.width
    scores = select(results.gdv, space=space, factor=factor).set_index("layer")["gdv"]
    layers = [layer for layer in scores.index if style.layers is None or layer in style.layers]
    if not layers:
        raise ValueError(f"layers must include one from 0 to {scores.index.max()}")
    named, rest = _groups(results, factor, style.point_size)
    entries = named + rest

    title = f"{label} of each layer, by {results.word(factor)}"
    if results.is_approximate(space):
        title += " (approximate)"
    title = style.wrap(title, 10)
    subtitle = f"{results.view_name()}, {len(texts):,} texts. Bars give the scale of both axes."
    subtitle = style.wrap(subtitle, 6.5)
    title_height, subtitle_height = (TEXT_ROW * len(t.splitlines()) for t in (title, subtitle))
    header = 2 * MARGIN + title_height + subtitle_height

    panel = 1.7 if len(layers) <= 16 else 1.15  # about this wide, in inches
    columns = min(len(layers), round(width / panel))
    rows = math.ceil(len(layers) / columns)
    side = (width - 2 * MARGIN - (columns - 1) * GAP) / columns
    # The legend goes in the last row's free panels where it fits, and else below.
    beside = (rows * columns - len(layers)) * side >= 2 * LEGEND_COLUMN and side > 1.5
    beside &= len(entries) <= MAX_BESIDE_PANELS
    legend_columns = (1 if len(entries) <= 5 else 2) if beside else int(width / LEGEND_COLUMN)
    below = 0 if beside else TEXT_ROW * (math.ceil(len(entries) / legend_columns) + 1.5)
    height = header + rows * (side + CAPTION) + below + MARGIN
    page = Figure(figsize=(width, height))
    # One axes in inches holds all panels: a dozen real ones would treble the drawing time.
    canvas = page.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    canvas.set_axis_off()
    if len(texts) > VECTOR_POINTS:
        canvas.set_rasterization_zorder(1.5)

    placed = []
    for index, layer in enumerate(layers):
        row, column = divmod(index, columns)
        x, y = MARGIN + column * (side + GAP), height - header - (row + 1) * (side + CAPTION)
        _draw_panel(canvas, np.array([x, y]), side, layer, scores[layer])
        points = results.points(space, layer)
        if np.ptp(points, axis=0).any():
            placed.append(_place(canvas, points, np.array([x, y]), side))
        else:
            message = "Constant layer:\nevery text has\nthe same vector"
            canvas.text(x + side / 2, y + side / 2, message, ha="center", va="center", c="#555555")
    for groups in (rest, named):
        _draw_points(canvas, np.reshape(placed, (-1, len(texts), 2)), groups)

    canvas.text(MARGIN, height - MARGIN, title, size=10, weight="bold", va="top")
    canvas.text(MARGIN, height - 1.5 * MARGIN - title_height, subtitle, color="#444444", va="top")
    enlarged = 6 / named[0][2]["markersize"]
    handles = [
        Line2D([], [], **line | {"markersize": line["markersize"] * enlarged})
        for _, _, line in entries
    ]
    centre = ((x + side + width) / 2, y + side / 2) if beside else (width / 2, below / 2)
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
    return page
