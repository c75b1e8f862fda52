"""quality.csv: the texts' lengths, repeats and copying, by narrative, author and cell."""

from pathlib import Path

import pandas as pd

from narrative_layers.corpus.quality import measure_quality
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import groups_of, read_corpus
from narrative_layers.formats.tables import write_table


def run(corpus: Path, origins: Path, embedded: list[Path], table: Path) -> None:
    encoders = [read_json(path) for path in embedded]
    texts, origin = read_corpus(corpus), read_json(origins)
    parts = [
        measure_quality([texts[row] for row in rows], origin, encoders).assign(group=group)
        for group, rows in groups_of(texts).items()
    ]
    write_table(table, pd.concat(parts, ignore_index=True), grouped=len(parts) > 1)
