"""gdv.csv and projections.csv, from the jobs on each layer."""

from pathlib import Path

import pandas as pd

from narrative_layers.files import read_json
from narrative_layers.formats.tables import write_table


def run(scores: list[Path], fits: list[Path], gdv: Path, projections: Path) -> None:
    rows = [row for path in scores for row in read_json(path)]
    write_table(gdv, pd.DataFrame(rows), grouped=any(row["group"] for row in rows))
    write_table(projections, pd.DataFrame([read_json(path) for path in fits]))
