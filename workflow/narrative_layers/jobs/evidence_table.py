"""evidence.csv and controls.csv, with p-values adjusted across layers."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from narrative_layers.evidence.measure import Row
from narrative_layers.files import read_json
from narrative_layers.formats.tables import write_table

COLUMNS = (
    *("encoder", "pooling", "layer", "factor", "gdv_null", "gdv_within", "p_value", "p_adjusted"),
    *("variance_share", "probe_accuracy", "chance", "gdv", "gdv_low", "gdv_high"),
    *("gdv_without_originals", "variance_interaction", "variance_repeats"),
    *("probe_low", "probe_high", "probe_p", "probe_p_adjusted", "p_smallest", "note"),
)


def holm(rows: list[Row], raw: str, adjusted: str) -> None:
    tested = sorted((row for row in rows if row.get(raw) is not None), key=lambda row: row[raw])
    running = 0.0
    for rank, row in enumerate(tested):
        running = row[adjusted] = min(1.0, max(running, (len(tested) - rank) * row[raw]))


def run(layers: list[Path], model_free: list[Path], evidence: Path, controls: Path) -> None:
    rows = [row for part in layers + model_free for row in read_json(part)]
    families = defaultdict(list)
    for row in rows:
        families[tuple(map(row.get, ("control", "encoder", "pooling", "factor")))].append(row)
    for family in families.values():
        holm(family, "p_value", "p_adjusted")
        holm(family, "probe_p", "probe_p_adjusted")
    write_table(
        evidence, pd.DataFrame([r for r in rows if "control" not in r]).reindex(columns=COLUMNS)
    )
    write_table(
        controls,
        pd.DataFrame([r for r in rows if "control" in r]).reindex(columns=("control", *COLUMNS)),
    )
