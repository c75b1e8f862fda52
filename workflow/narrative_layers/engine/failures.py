"""What every failed job does, whether it ran in its own process or inside Snakemake's."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path


def remove_outputs(outputs: Iterable[str]) -> None:
    """Snakemake does this too, unless a full disk has stopped it first."""
    for output in outputs:
        Path(output).unlink(missing_ok=True)


def failure_in(log: Path) -> str | None:
    """The error in a job's log, if it has one; of a traceback, the last line alone."""
    text = log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""
    if "Traceback (most recent call last)" in text:
        return text.strip().splitlines()[-1]
    _, failed, cause = f"\n{text}".partition("\nError: ")
    return f"Error: {cause.strip()}" if failed else None


def is_first_to_say(message: str) -> bool:
    """Jobs that run side by side often fail for one reason. The first leaves an empty file."""
    key = hashlib.sha256(message.encode(errors="replace")).hexdigest()
    try:
        Path(os.environ["NARRATIVE_LAYERS_SAID"], key).touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True
