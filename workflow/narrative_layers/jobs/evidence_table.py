"""evidence.csv or controls.csv, with p-values adjusted across layers."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from narrative_layers.evidence.adjustment import adjust
from narrative_layers.formats.measured import read_families
from narrative_layers.formats.tables import write_table


def run(measured: list[Path], table: Path) -> None:
    rows, families = [], read_families(measured)
    for family, layers in families.items():
        adjust(layers)
        key = {"encoder": family.encoder, "pooling": family.pooling, "group": family.group}
        key |= {"control": family.control} if family.control else {}
        rows += [key | asdict(each.row) for each in layers]
    write_table(table, pd.DataFrame(rows), grouped=any(family.group for family in families))
