"""Vectors that were made outside the workflow, and come as a .npy file."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrative_layers.errors import UserError, first_line


def open_vectors(name: str) -> NDArray[Any]:
    """As layers x texts x dimensions. They stay on disk until a layer is used."""
    try:
        vectors = np.lib.format.open_memmap(Path(name).expanduser(), mode="r")
    except (OSError, ValueError) as error:
        raise UserError(
            f"encoders: {name} cannot be read as an array of numbers ({first_line(error)}). Save "
            "one with numpy.save."
        ) from None
    if vectors.dtype.kind not in "fiub":
        raise UserError(f"encoders: {name} holds {vectors.dtype}, and not real numbers.")
    if vectors.ndim not in (2, 3) or not vectors.size or vectors.shape[-1] < 2:
        raise UserError(
            f"encoders: {name} has the shape {vectors.shape}. Save it as texts x dimensions, or "
            "layers x texts x dimensions, with two dimensions or more."
        )
    return vectors if vectors.ndim == 3 else vectors[np.newaxis]
