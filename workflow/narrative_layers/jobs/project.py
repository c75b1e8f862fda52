"""One projection of one layer."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from narrative_layers.files import write_json
from narrative_layers.formats.keys import LayerKey
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import write_points
from narrative_layers.geometry.projected import Projected


def run(
    layer: Path,
    points: Path,
    fit: Path,
    *,
    key: LayerKey,
    space: str,
    project: Callable[[np.ndarray], Projected],
) -> None:
    ids, embeddings = read_layer(layer)
    projected = project(embeddings)
    # An axis's direction is arbitrary. One rule for all layers keeps the picture steady between
    # them: the later texts of the corpus lie to the right, and above.
    trend = (np.arange(len(ids)) - (len(ids) - 1) / 2) @ projected.points
    write_points(
        points,
        ids,
        np.where(trend < -1e-6 * np.abs(projected.points).sum(), -1, 1) * projected.points,
    )
    write_json(fit, {**key, "space": space, **asdict(projected.fit)})
    if projected.fit.converged is False:
        print(f"{points}: {projected.fit.note}.")
