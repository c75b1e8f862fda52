"""gdv.csv and projections.csv, from the per-layer jobs."""

from pathlib import Path

from narrative_layers.files import read_json
from narrative_layers.formats.tables import write_table

_KEYS = ("encoder", "pooling", "layer", "space")
_FIT = ("variance_explained", "stress", "iterations", "converged")


def collect(scores: list[Path], fits: list[Path], gdv: Path, projections: Path) -> None:
    write_table(gdv, (*_KEYS, "factor", "gdv", "note"), (r for p in scores for r in read_json(p)))
    write_table(projections, (*_KEYS, *_FIT, "note"), (r for p in fits for r in read_json(p)))
