"""projections/.../layer_NN.csv: id, x, y. Small jobs use this, so it imports no pandas."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from narrative_layers.errors import UserError


def write_points(path: Path, ids: Sequence[str], points: NDArray[np.floating]) -> None:
    rows = zip(ids, (points + 0.0).tolist(), strict=True)  # adding 0 turns -0 into 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("id", "x", "y"))
        writer.writerows((text_id, f"{x:.9g}", f"{y:.9g}") for text_id, (x, y) in rows)


def read_points(path: Path, expected_ids: Sequence[str]) -> NDArray[np.float64]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    if [row[0] for row in rows] != list(expected_ids):
        raise UserError(f"{path} does not match the corpus. Delete it and run again.")
    return np.array([row[1:] for row in rows], dtype=np.float64)
