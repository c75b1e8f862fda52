"""Stale results that Snakemake itself would leave in place."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from narrative_layers.files import atomic, read_json

# Only names that the workflow writes: whatever else the user keeps there stays.
_OURS = {
    "embeddings": r"[^/]+/(embedding\.json|(cls|mean|last)/layer_\d+\.h5)",
    "projections": r"[^/]+/(cls|mean|last)/(pca|mds)/layer_\d+\.csv",
    "figures": r"[^/]+/(cls|mean|last)/"
    r"fig[1-7]_((mds|pca)_(author|narrative)|gdv|evidence|variance)\.(png|pdf)",
    "rewrites": r"[^/]+/[^/]+/\d+\.json",
}


def made_otherwise(study: Path, config: dict[str, Any], inputs: dict[str, str]) -> bool:
    """Whether the folder has results that its provenance does not show to be from these inputs."""
    if not (study / "provenance.json").exists():
        return (study / "corpus.jsonl").exists() or (study / "rewrites").exists()
    try:
        record = read_json(study / "provenance.json")
    except ValueError:  # cut short by a kill
        return True
    return bool(record["config"] != config or record["input_sha256"] != inputs)


def stamp(path: Path, now: bool) -> None:
    """Make sure of the file, dated now or long ago. Its content never changes."""
    if not path.exists():
        with atomic(path) as scratch:
            scratch.write_text(path.name)
            os.utime(scratch, (1, 1))
    if now:
        path.touch()


def remove_stale(study: Path, expected: Iterable[str]) -> None:
    """Remove the results of encoders, poolings, layers and rewrites that a study no longer has."""
    keep = set(expected)
    for name, pattern in _OURS.items():
        for path in list((study / name).rglob("*.*")):
            ours = re.fullmatch(pattern, path.relative_to(study / name).as_posix())
            if ours and str(path) not in keep:
                path.unlink()
                with suppress(OSError):  # stops at the first folder that is not empty
                    for folder in path.parents:
                        folder.rmdir()
