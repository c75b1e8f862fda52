"""provenance.json: what a study's results were made from."""

from pathlib import Path
from typing import Any

from narrative_layers.files import file_digest, read_json, write_json
from narrative_layers.formats.origins import Embedded, Origins, Prompts, Provenance
from narrative_layers.versions import installed_versions


def run(
    corpus: Path,
    origins: Path,
    embedded: list[Path],
    provenance: Path,
    witness: Path,
    reference_origins: Path | None = None,
    *,
    config: dict[str, Any],
    inputs: dict[str, str],
    prompts: dict[str, Prompts],
) -> None:
    origin: Origins = read_json(origins)
    readings = {"corpus": origin["reading"]}
    if reference_origins:
        readings["reference"] = read_json(reference_origins)["reading"]
    encoders: list[Embedded] = [read_json(path) for path in embedded]
    record: Provenance = {
        "format_version": 1,
        "config": config,
        "input_sha256": inputs,
        "corpus_sha256": file_digest(corpus),
        "model_written_stand_ins": [n["name"] for n in config["narratives"] if n["stand_in"]],
        "readings": {role: reading for role, reading in readings.items() if reading},
        "rewriter": origin["usage"],
        "prompts": next(iter(prompts.values()), None),
        "rewriters": {
            group: {**usage, **prompts[group]} for group, usage in origin["usage_by_group"].items()
        },
        "encoders": [
            {
                **encoder,
                "truncated": len(encoder["truncated"]),
                "unknown_tokens": sum(count for count, _ in encoder["unknown_tokens"].values()),
            }
            for encoder in encoders
        ],
        "versions": installed_versions(),
    }
    for path in (provenance, witness):  # engine/records.py explains the second copy
        write_json(path, record, indent=1)
