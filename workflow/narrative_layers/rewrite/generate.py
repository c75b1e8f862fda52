"""On a cluster, run the local rewriter as one submitted job, away from the submit host."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from narrative_layers.config import validate
from narrative_layers.files import digest, read_json, write_json
from narrative_layers.rewrite.session import Session
from narrative_layers.rewrite.tasks import Task, plan_tasks


def receipts_by_task(folder: Path, missing: Iterable[Task]) -> dict[str, str]:
    """The `generate` output that each task waits for, by fingerprint. A task keeps the receipt
    that served it, because Snakemake reruns a job whose set of inputs changes."""
    receipts = {
        task: str(path) for path in sorted(folder.glob("*.json")) for task in read_json(path)
    }
    wanted = sorted(task.fingerprint for task in missing)
    name = digest([wanted, sorted(set(receipts.values()))])[:12]
    return receipts | dict.fromkeys(wanted, str(folder / f"{len(receipts):08d}-{name}.json"))


def generate(weights: Path, receipt: Path, *, config: dict[str, Any]) -> None:
    study = validate(config)
    session = Session(study, receipt.with_suffix(".log"))
    missing = session.missing(plan_tasks(study).values())
    session.fetch(missing)
    write_json(receipt, [task.fingerprint for task in missing])
