"""contrasts.csv: which differences between layers, encoders, controls and groups are clear."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from narrative_layers.evidence.contrasts import contrasts
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.contrast import Contrast
from narrative_layers.formats.measured import read_families
from narrative_layers.formats.tables import write_table


def run(layers: list[Path], controls: list[Path], table: Path, *, settings: dict[str, Any]) -> None:
    families = read_families(layers + controls, matched=True)
    rows, columns = contrasts(families, Settings(**settings)), [f.name for f in fields(Contrast)]
    write_table(table, pd.DataFrame(rows, columns=columns), grouped=any(f.group for f in families))
