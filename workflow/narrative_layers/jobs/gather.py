"""The corpus from the rewrite jobs, and beside it where each text came from."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from narrative_layers.files import read_json, write_json
from narrative_layers.formats.corpus import Text, write_corpus
from narrative_layers.formats.origins import Origins, Usage


def _usage(records: list[dict[str, Any]]) -> Usage:
    return {
        "served_models": sorted({record["served_model"] for record in records} - {None}),
        "prompt_tokens": sum(record["prompt_tokens"] for record in records),
        "completion_tokens": sum(record["completion_tokens"] for record in records),
        "rewrites": sum(not record["original"] for record in records),
        "asked_for_markers": sum(record["asked_for_markers"] for record in records),
        "rejected": dict(Counter(f for record in records for f in record["faults"]).most_common()),
    }


def run(rewrites: Iterable[str], corpus: str, origins: str) -> None:
    records = [read_json(Path(path)) for path in rewrites]
    texts = [Text.of_record(record) for record in records]
    write_corpus(Path(corpus), texts)
    origin: Origins = {
        "originals": {record["narrative"]: record["excerpt"] for record in records},
        "faults": {t.id: r["faults"] for t, r in zip(texts, records, strict=True) if r["faults"]},
        "usage": _usage(records),
        "usage_by_group": {
            group: _usage([record for record in records if record["group"] == group])
            for group in dict.fromkeys(text.group for text in texts)
        },
        "reading": None,
    }
    write_json(Path(origins), origin)
