"""On a cluster, run the local rewriter as one submitted job, away from the submit host."""

from pathlib import Path
from typing import Any

from narrative_layers.files import write_json
from narrative_layers.rewrite.session import Session
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate


def run(weights: list[Path], receipt: Path, *, config: dict[str, Any]) -> None:
    study = validate(config)
    session = Session(study, receipt.with_suffix(".log"))
    missing = session.missing(t for t in plan_tasks(study).values() if not t.rewriter.base_url)
    session.fetch(missing)
    write_json(receipt, [task.fingerprint for task in missing])
