"""The static figures, made small enough to go inside the page."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from narrative_layers.catalogue import figures_of
from narrative_layers.files import slug
from narrative_layers.formats.results import Results

FIGURE_PIXELS = 1440


def _inline(path: Path) -> dict[str, Any]:
    buffer = io.BytesIO()
    with Image.open(path, formats=["PNG"]) as image:
        image.thumbnail((FIGURE_PIXELS, 2 * FIGURE_PIXELS), Image.Resampling.HAMMING)
        image.convert("RGB").save(buffer, "JPEG", quality=82)
    source = f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    return {"source": source, "width": image.width, "height": image.height}


def figures(results: Results, config: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One encoder and pooling's, but for those that the page draws as charts."""
    view = results.view()
    folder = results.folder / "figures" / slug(view["encoder"]) / view["pooling"]
    return [
        _inline(folder / f"{figure.name}.png")
        | {"caption": figure.caption.format(**results.factor_words)}
        for figure in figures_of(config).values()
        if figure.per_view and (figure.paper or not figure.is_chart)
    ]
