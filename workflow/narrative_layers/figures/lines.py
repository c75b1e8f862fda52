"""The line charts that charts.py describes, as one figure with a panel for each."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from narrative_layers.figures.charts import Chart, Line, describe
from narrative_layers.figures.style import MARKERS, Style, style_line_chart
from narrative_layers.formats.results import Results


def _with_intervals(chart: Chart) -> list[Line]:
    return [line for line in chart.lines if any(low is not None for low in line.low or [])]


def _draw(axes: Axes, chart: Chart, bands: bool) -> None:
    uncertain = _with_intervals(chart)
    for line in chart.lines:
        x, y = (np.array(values, dtype=float) for values in (line.x, line.y))
        look: dict[str, Any] = {"color": line.colour}
        if line in uncertain:
            low, high = (np.array(values, dtype=float) for values in (line.low, line.high))
            if bands:
                axes.fill_between(x, low, high, alpha=0.12, linewidth=0, **look)
            else:  # each line steps a little aside, so that no bar hides another
                step = (np.ptp(x) or 1) / max(len(x), 12) / 2 / len(uncertain)
                x += step * (uncertain.index(line) - (len(uncertain) - 1) / 2)
                axes.vlines(x, low, high, alpha=0.55, linewidth=0.7, **look)
        if line.shape is not None:
            look |= {"marker": MARKERS[line.shape], "markersize": 2.8}
        elif len(x) == 1:  # a line through one point would not show
            look |= {"marker": "_", "markersize": 12}
        axes.plot(x, y, linestyle=line.dash, label=line.name, **look)
    style_line_chart(axes, by_layer=chart.x_label == "Layer")
    if chart.percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.update_datalim([(1, 0)], updatex=False)  # so that it starts from 0
    if chart.logarithmic:
        ticks = np.array(chart.lines[0].x, dtype=float)
        axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()


def draw_charts(results: Results, style: Style, title: str, kind: str, **options: Any) -> Figure:
    charts = describe(results, kind, **options)
    columns = (
        1 if len(charts) < 2 else 2 if style.narrow or len(charts) <= 6 else 3 + (len(charts) > 9)
    )
    rows, names = math.ceil(len(charts) / columns), {line.name for c in charts for line in c.lines}
    legend_columns = 1 if style.narrow else 2 if max(map(len, names), default=0) > 30 else 3
    panel_height = 2.8 if len(charts) < 3 else 4 / columns
    height = 0.9 + rows * panel_height + 0.17 * len(names) / legend_columns
    page = Figure(figsize=(style.width, height), layout="constrained")
    subject = f": {results.view_name()}" if kind != "comparison" else ""
    page.suptitle(style.wrap(title.format(by=results.names["by"]) + subject), weight="bold")
    if not charts:
        page.text(0.5, 0.3, "This study's design leaves nothing to draw here.", ha="center")
        return page
    # Two bands in one panel would blend, and a band at one layer would not show.
    intervals = max(len(_with_intervals(chart)) for chart in charts)
    bands = intervals == 1 and len(charts[0].lines[0].x) > 1
    entries, first_with_label = dict[str, Line2D](), dict[str, Axes]()
    for index, chart in enumerate(charts):
        axes = page.add_subplot(
            rows, columns, index + 1, sharey=first_with_label.get(chart.y_label)
        )
        first_with_label.setdefault(chart.y_label, axes)
        _draw(axes, chart, bands)
        letters = round((9 if style.narrow else 12) * style.width / columns)
        axes.set_title(textwrap.fill(chart.title, letters))
        axes.set_xlabel(chart.x_label if index + columns >= len(charts) else "")
        if index % columns == 0 or chart.y_label != charts[index - 1].y_label:
            axes.set_ylabel(chart.y_label)
        entries |= {line.name: drawn for line, drawn in zip(chart.lines, axes.lines, strict=True)}
    key = f"{'Bands' if bands else 'Bars'} are {results.confidence} intervals."
    page.legend(
        entries.values(),
        [style.wrap(name) for name in entries],
        title=key if intervals else None,
        loc="outside lower center",
        ncols=legend_columns,
        handlelength=3,
    )
    return page
