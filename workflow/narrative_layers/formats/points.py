"""projections/.../layer_NN.csv: id, x, y."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from narrative_layers.errors import UserError
from narrative_layers.formats.tables import read_table, write_table


def write_points(path: Path, ids: Sequence[str], points: NDArray[np.float64]) -> None:
    rows = ({"id": i, "x": x, "y": y} for i, (x, y) in zip(ids, points.tolist(), strict=True))
    write_table(path, ("id", "x", "y"), rows)


def read_points(path: Path, expected_ids: Sequence[str]) -> NDArray[np.float64]:
    rows = read_table(path)
    if [row["id"] for row in rows] != list(expected_ids):
        raise UserError(f"{path} does not match the corpus. Delete it and run again.")
    return np.array([(row["x"], row["y"]) for row in rows], dtype=np.float64)
