"""Figure 8: how often a probe fitted on real works names each imitated author."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from narrative_layers.figures.style import Style, shorten, style_line_chart
from narrative_layers.formats.results import Results

MAX_AUTHORS = 23
_REAL, _IMITATED = "#117733", "#D55E00"


def _panel(axes: Axes, rows: pd.DataFrame, title: str) -> None:
    for prefix, label, colour in (
        ("real_", "Unseen real works", _REAL),
        ("", "Imitations", _IMITATED),
    ):
        low, high = rows[f"{prefix}low"], rows[f"{prefix}high"]
        axes.fill_between(rows.index, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.plot(rows[f"{prefix}accuracy"], "o-", color=colour, markersize=2, label=label)
        control = rows[f"control_{prefix}accuracy"]
        axes.plot(control, "--", color=colour, linewidth=0.8, label=f"{label}, character n-grams")
    axes.plot(rows["chance"], color="#888888", linewidth=0.7, label="Chance")
    axes.set(title=shorten(title, 24), ylim=(0, 1.03))
    style_line_chart(axes)


def draw_fidelity(results: Results, style: Style) -> Figure:
    table = results.fidelity
    overall = table.groupby("layer").mean(numeric_only=True)
    overall = overall.assign(
        low=overall["overall_low"],
        high=overall["overall_high"],
        real_low=math.nan,
        real_high=math.nan,
    )
    panels = [("All authors", overall)]
    for author, own in list(table.groupby("author", sort=False))[:MAX_AUTHORS]:
        panels.append((results.title("author", str(author)), own.set_index("layer")))
    columns = min(len(panels), 2 if style.narrow else 3 if len(panels) <= 9 else 4)
    rows = math.ceil(len(panels) / columns)
    page = Figure(figsize=(style.width, 1.3 + 1.45 * rows), layout="constrained")
    for index, (title, values) in enumerate(panels):
        axes = page.add_subplot(rows, columns, index + 1)
        _panel(axes, values, title)
        axes.set_xlabel("Layer" if index + columns >= len(panels) else "")
    page.supylabel("Share given to the right author", size=7.5)
    page.legend(
        *page.axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=1 if style.narrow else 3,
        title=f"Bands are {results.confidence} intervals.",
    )
    cut = f" (the first {MAX_AUTHORS} authors)" if table["author"].nunique() > MAX_AUTHORS else ""
    page.suptitle(
        style.wrap(f"A probe fitted on real works{cut}: {results.view_name()}"), weight="bold"
    )
    return page
