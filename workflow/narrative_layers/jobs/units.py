"""units.csv: the share of each unit's variance that each factor explains."""

from pathlib import Path

import pandas as pd

from narrative_layers.formats.measured import read_families
from narrative_layers.formats.tables import write_table


def run(layers: list[Path], table: Path) -> None:
    families = read_families(layers)
    parts = [
        pd.DataFrame({"narrative_share": narrative.unit_shares, "author_share": author.unit_shares})
        .reset_index(names="unit")
        .assign(
            encoder=family.encoder,
            pooling=family.pooling,
            layer=author.row.layer,
            group=family.group,
        )
        for family, measured in families.items()
        for narrative, author in zip(measured[::2], measured[1::2], strict=True)
    ]
    write_table(
        table, pd.concat(parts, ignore_index=True), grouped=any(family.group for family in families)
    )
