"""What every figure shares: print size, type and saving."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from narrative_layers.formats.tables import Row

PAGE_WIDTH = 7.2  # inches: two journal columns
MARKERS = "os^DvP<X>*"

matplotlib.rcParams.update(
    {
        "font.size": 7.5,
        "axes.titlesize": 8,
        "figure.titlesize": 9.5,
        "axes.linewidth": 0.5,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "text.parse_math": False,  # a $ in a label is a dollar sign
    }
)


def shorten(label: str, length: int) -> str:
    return label if len(label) <= length else f"{label[: length // 2]}…{label[-length // 2 :]}"


def view_name(encoder: str, pooling: str) -> str:
    return f"{shorten(encoder, 60)}, {pooling} pooling"


def column(rows: Sequence[Row], name: str) -> np.ndarray:
    return np.array([row[name] for row in rows], dtype=float)  # an empty cell becomes NaN


def is_approximate(gdv_rows: Sequence[Row]) -> bool:
    return any(row["note"].startswith("approximate") for row in gdv_rows)


def style_line_chart(axes: Axes, *, by_layer: bool = True) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(width=0.5, length=2.5)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if by_layer:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))


def save(figure: Figure, paths: Sequence[Path], dpi: int) -> None:
    for path in paths:
        if path.suffix == ".pdf":
            figure.savefig(path, dpi=dpi, metadata={"CreationDate": None})
        else:
            figure.savefig(path, dpi=dpi, pil_kwargs={"compress_level": 3})
        figure.set_layout_engine("none")  # laid out once, for every format
