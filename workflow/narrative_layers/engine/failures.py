"""What every failed job does, whether it ran in its own process or inside Snakemake's."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path


def remove_outputs(outputs: Iterable[str]) -> None:
    """Snakemake does this too, unless a full disk has stopped it first."""
    for output in outputs:
        Path(output).unlink(missing_ok=True)


def is_first_to_say(message: str) -> bool:
    """Jobs that run side by side often fail for one reason. The first leaves an empty file."""
    run = os.getenv("NARRATIVE_LAYERS_RUN")
    key = hashlib.sha256(f"{run}{message}".encode(errors="replace")).hexdigest()
    try:
        Path(tempfile.gettempdir(), f"narrative-layers-{key[:32]}").touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True
