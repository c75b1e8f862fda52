"""evidence.csv or controls.csv, with p-values adjusted across layers."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from narrative_layers.evidence.adjustment import adjust
from narrative_layers.formats.measured import read_families
from narrative_layers.formats.tables import write_table


def run(measured: list[Path], table: Path) -> None:
    rows = []
    for family, layers in read_families(measured).items():
        adjust(layers)
        key = family._asdict()
        if not family.control:
            del key["control"]
        rows += [key | asdict(each.row) for each in layers]
    write_table(table, pd.DataFrame(rows))
