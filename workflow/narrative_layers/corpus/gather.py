"""The corpus from the rewrite jobs, and beside it where each text came from."""

from collections.abc import Iterable
from pathlib import Path

from narrative_layers.files import atomic, read_json, write_json
from narrative_layers.formats.corpus import Text, write_corpus


def gather(rewrites: Iterable[str], gathered: Path) -> None:
    """Put the rewrites in one file, in place of any gathered under other settings."""
    for earlier in gathered.parent.glob("*.json"):
        earlier.unlink()
    with atomic(gathered) as scratch:
        write_json(scratch, [read_json(Path(path)) for path in rewrites])


def write_rewritten(gathered: Path, corpus: Path, origins: Path) -> None:
    records = read_json(gathered)
    texts = [Text(*(record[field] for field in Text.__dataclass_fields__)) for record in records]
    write_corpus(corpus, texts)
    origin = {
        "originals": {record["narrative"]: record["excerpt"] for record in records},
        "faults": {t.id: r["faults"] for t, r in zip(texts, records, strict=True) if r["faults"]},
        "served_models": sorted({record["served_model"] for record in records} - {None}),
        "prompt_tokens": sum(record["prompt_tokens"] for record in records),
        "completion_tokens": sum(record["completion_tokens"] for record in records),
    }
    write_json(origins, origin)
