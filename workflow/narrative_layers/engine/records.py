"""Rebuild a study whose results Snakemake's records do not describe.

Snakemake keeps what made each file in .snakemake/metadata. Without a record it compares only
times, and would keep results that came from other settings. So the first rules read a marker, which
is kept among those records, and a new marker rebuilds everything.
"""

import uuid
from pathlib import Path

_FOLDER = Path(".snakemake/metadata/narrative-layers")


def provenance_copy(study: str) -> str:
    """Where the provenance job leaves a copy of what it wrote."""
    return str(_FOLDER / study / "provenance.json")


def records_marker(study: str) -> str:
    return str(_FOLDER / study / "marker")


def renew_marker(study: str, results: Path) -> None:
    """Write a new marker if the records were deleted, or the results replaced by another copy."""
    marker, found, copy = (
        Path(records_marker(study)),
        results / "provenance.json",
        Path(provenance_copy(study)),
    )
    marker.parent.mkdir(parents=True, exist_ok=True)
    replaced = found.exists() and copy.exists() and found.read_bytes() != copy.read_bytes()
    if replaced or not marker.exists():
        marker.write_text(uuid.uuid4().hex)  # new content, since Snakemake compares that too
        copy.unlink(missing_ok=True)
