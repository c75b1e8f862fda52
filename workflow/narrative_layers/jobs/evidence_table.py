"""evidence.csv and controls.csv, with p-values adjusted across layers."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from narrative_layers.evidence.adjustment import adjust
from narrative_layers.evidence.measure import Measured
from narrative_layers.files import read_json
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.tables import write_table


def run(layers: list[Path], model_free: list[Path], evidence: Path, controls: Path) -> None:
    families = defaultdict(list)
    for part in map(read_json, layers + model_free):
        for each in part["factors"]:
            families[tuple(part["family"])].append(Measured(Evidence(**each.pop("row")), **each))
    rows = []
    for (control, encoder, pooling), family in families.items():
        adjust(family)
        key = {"control": control, "encoder": encoder, "pooling": pooling}
        rows += [key | asdict(each.row) for each in family]
    table = pd.DataFrame(rows)
    write_table(evidence, table[table["control"].isna()].drop(columns="control"))
    write_table(controls, table[table["control"].notna()])
