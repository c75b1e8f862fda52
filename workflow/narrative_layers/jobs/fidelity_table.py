"""fidelity.csv, with the character control beside each layer."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from narrative_layers.evidence.permutation import adjust_across_layers
from narrative_layers.files import read_json
from narrative_layers.formats.fidelity import Fidelity
from narrative_layers.formats.tables import write_table


def run(layers: list[Path], control: Path, table: Path) -> None:
    characters = {row["author"]: Fidelity(**row) for row in read_json(control)["rows"]}
    views = defaultdict(list)
    for part in map(read_json, layers):
        views[part["key"]["encoder"], part["key"]["pooling"]].append(part)
    rows = []
    for parts in views.values():
        adjusted = adjust_across_layers([np.array(part["shuffles"]) for part in parts])
        for part, p_adjusted in zip(parts, adjusted, strict=True):
            for row in (Fidelity(**fields) for fields in part["rows"]):
                row.control_accuracy = characters[row.author].accuracy
                row.control_real_accuracy = characters[row.author].real_accuracy
                row.overall_p_adjusted = p_adjusted
                rows.append(asdict(row) | part["key"])
    write_table(table, pd.DataFrame(rows))
