"""quality.csv."""

from pathlib import Path

from narrative_layers.corpus.quality import measure_quality
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.tables import write_table


def run(corpus: Path, origins: Path, embedded: list[Path], table: Path) -> None:
    encoders = [read_json(path) for path in embedded]
    write_table(table, measure_quality(read_corpus(corpus), read_json(origins), encoders))
