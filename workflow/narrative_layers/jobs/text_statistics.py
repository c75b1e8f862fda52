"""The texts' surface and their copies, which the evidence of every layer needs."""

from pathlib import Path

from narrative_layers.evidence.text_statistics import text_statistics
from narrative_layers.files import write_json
from narrative_layers.formats.corpus import read_corpus


def run(corpus: Path, statistics: Path) -> None:
    write_json(statistics, text_statistics([text.text for text in read_corpus(corpus)]))
