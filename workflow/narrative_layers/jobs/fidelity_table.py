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
    characters = {
        (part["key"]["group"], row["author"]): Fidelity(**row)
        for part in read_json(control)
        for row in part["rows"]
    }
    views = defaultdict(list)
    for part in (part for path in layers for part in read_json(path)):
        views[tuple(part["key"][name] for name in ("encoder", "pooling", "group"))].append(part)
    rows = []
    for parts in views.values():
        adjusted = adjust_across_layers([np.array(part["shuffles"]) for part in parts])
        for part, p_adjusted in zip(parts, adjusted, strict=True):
            for row in (Fidelity(**fields) for fields in part["rows"]):
                rival = characters[part["key"]["group"], row.author]
                row.control_accuracy = rival.accuracy
                row.control_real_accuracy = rival.real_accuracy
                row.overall_p_adjusted = p_adjusted
                rows.append(asdict(row) | part["key"])
    write_table(table, pd.DataFrame(rows), grouped=any(row["group"] for row in rows))
