"""One layer's MDS."""

from pathlib import Path
from typing import Any

from narrative_layers.files import write_json
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.points import write_points
from narrative_layers.geometry.mds import mds


def project(
    layer: Path,
    points: Path,
    rows: Path,
    *,
    keys: dict[str, Any],
    max_iter: int,
    landmarks: int,
    seed: int,
) -> str | None:
    ids, embeddings = read_layer(layer)
    layout = mds(embeddings, max_iter, landmarks, seed)
    write_points(points, ids, layout.points)
    notes = []
    if layout.fitted < len(ids):
        notes.append(f"approximate: MDS fitted {layout.fitted} landmarks and placed the rest")
    if not layout.converged:
        notes.append("MDS did not converge: raise mds.max_iter")
    row = {
        "space": "mds",
        "stress": layout.stress,
        "iterations": layout.iterations,
        "converged": int(layout.converged),
        "note": "; ".join(notes),
    }
    write_json(rows, [keys | row])
    return None if layout.converged else f"{points}: {notes[-1]}."
