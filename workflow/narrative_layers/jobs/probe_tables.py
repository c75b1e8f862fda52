"""lengths.csv, works.csv and groups.csv: what else the probe was asked, at each layer."""

from pathlib import Path

import pandas as pd

from narrative_layers.evidence.attribution import NEAREST
from narrative_layers.evidence.peaks import peak
from narrative_layers.formats.measured import read_families
from narrative_layers.formats.tables import write_table

_KEYS = ("control", "encoder", "pooling", "layer")
_ACCURACY = ("accuracy", "low", "high", "chance")
_COLUMNS = {
    "lengths": ("group", "passages", "words", *_ACCURACY, "best"),
    "works": ("group", "narrative", "author", "has_other_works", *NEAREST, "best"),
    "groups": ("target", "fitted_on", "tested_on", *_ACCURACY),
}


def run(measured: list[Path], **tables: Path) -> None:
    families = read_families(measured)
    best = {
        family: peak([x.row for x in layers if x.row.factor == "author"], "probe", family.pooling)
        for family, layers in families.items()
    }
    for name, path in tables.items():
        rows = [
            family._asdict() | {"layer": each.row.layer, "best": each.row is best[family]} | row
            for family, layers in families.items()
            for each in layers
            for row in each.tables.get(name, [])
        ]
        table = pd.DataFrame(rows, columns=[*_KEYS, *_COLUMNS[name]])
        write_table(path, table, grouped=any(family.group for family in families))
