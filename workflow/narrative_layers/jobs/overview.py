"""What the target `corpus` prints: a summary of the texts, to check before they are embedded."""

import sys
from pathlib import Path

from narrative_layers.corpus.overview import describe_design, describe_reading, describe_texts
from narrative_layers.files import printable, read_json
from narrative_layers.formats.corpus import read_corpus


def run(corpus: str, origins: str, log: str, started: float) -> None:
    texts, reading = read_corpus(Path(corpus)), read_json(Path(origins)).get("reading")
    opening = [f"The corpus has {describe_design(texts)}", reading and describe_reading(reading)]
    # If the files were read in this very run, that job has just said as much.
    is_said = reading and Path(origins).stat().st_mtime >= started
    lines = [*([] if is_said else opening), *describe_texts(texts), f"\nAll texts: {corpus}"]
    shown = printable("\n".join(filter(None, lines)))
    Path(log).write_text(f"{shown}\n", encoding="utf-8")
    print(shown, file=sys.stderr)
