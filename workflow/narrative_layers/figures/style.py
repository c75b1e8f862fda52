"""What every figure shares: print size, type and saving."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from PIL import Image

from narrative_layers.figures.fonts import check_font, fonts_for
from narrative_layers.figures.settings import Style as Style
from narrative_layers.formats.results import Results

MARKERS = "os^DvP<X>*"


Drawing = Callable[[Results, Style], Figure]


def render(draw: Drawing, results: Results, style: Style) -> Figure:
    """Draw with our type and line settings, which no matplotlibrc or notebook's own can change."""
    check_font(style.font)
    settings: dict[Any, Any] = {
        "font.family": style.font,
        "font.size": 7.5,
        "axes.titlesize": 8,
        "axes.titley": 1,  # spares measuring the ticks to find room for each title
        "figure.titlesize": 9.5,
        "axes.linewidth": 0.5,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "legend.frameon": False,
        "text.parse_math": False,  # a $ in a label is a dollar sign
    }
    with matplotlib.style.context(["default", settings]):
        figure = draw(results, style)
        labels = figure.findobj(Text)
        fonts = fonts_for("".join(label.get_text() for label in labels), style.font)
        for label in labels:
            label.set_fontfamily(fonts)
        # Ticks are made only when the figure is shown, by which time these settings are gone.
        for axes in figure.axes:
            axes.tick_params(labelsize=7.5, labelfontfamily=fonts)
    figure.set_dpi(style.dpi)
    return figure


def save(figure: Figure, png: Path, pdf: Path) -> None:
    """`savefig` would lay out and draw the figure twice for each format."""
    # Publishers refuse Type 3 fonts. Hinting fits letters to a screen's pixels, and is slow.
    with matplotlib.style.context(["default", {"pdf.fonttype": 42, "text.hinting": "no_hinting"}]):
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        image = Image.frombytes("RGB", size, pixels, "raw", "RGBX")
        image.save(png, dpi=(figure.dpi, figure.dpi), compress_level=3)
        figure.set_layout_engine(None)
        FigureCanvasPdf(figure).print_figure(pdf, figure.dpi, metadata={"CreationDate": None})


def shorten(label: str, length: int) -> str:
    return label if len(label) <= length else f"{label[: length // 2]}…{label[-length // 2 :]}"


def style_line_chart(axes: Axes, *, by_layer: bool = True) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(width=0.5, length=2.5)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if by_layer:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
