"""The static figures, made small enough to go inside the page."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from narrative_layers.catalogue import figures_of
from narrative_layers.files import slug
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.keys import ViewKey
from narrative_layers.formats.results import Results

FIGURE_PIXELS = 1440


def _inline(path: Path) -> dict[str, Any]:
    with Image.open(path) as original:
        image = original.convert("RGB")
    image.thumbnail((FIGURE_PIXELS, 2 * FIGURE_PIXELS), Image.Resampling.HAMMING)
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", quality=80, method=0)
    source = f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    return {"source": source, "width": image.width, "height": image.height}


def figures(
    results: Results, config: Mapping[str, Any], view: ViewKey | None
) -> list[dict[str, Any]]:
    """Those of one encoder and pooling, or those of the whole study."""
    folder, words = results.folder / "figures", {f: results.word(f) for f in FACTORS}
    if view:
        folder = folder / slug(view["encoder"]) / view["pooling"]
    numbered_first = sorted(
        figures_of(config).values(), key=lambda f: (f.name[:3] != "fig", f.name)
    )
    return [
        _inline(folder / f"{figure.name}.png")
        | {"name": figure.name, "caption": figure.caption.format(**words)}
        for figure in numbered_first
        if figure.per_view == bool(view)
    ]
