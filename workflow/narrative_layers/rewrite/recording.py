"""Copy a study's replies from the store to a recording that can be shipped."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from narrative_layers.files import atomic
from narrative_layers.rewrite.cleaning import clean
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.store import ReplyStore
from narrative_layers.rewrite.tasks import Task


def record(tasks: Iterable[Task], store: ReplyStore, stem: Path) -> None:
    """Write STEM.jsonl with the replies used, and STEM.rejected.jsonl with those before them."""
    lines: dict[str, list[str]] = {".jsonl": [], ".rejected.jsonl": []}
    for task in tasks:
        history = look_up(task, store)
        for attempt, reply in enumerate(history.replies):
            suffix = ".rejected.jsonl" if attempt < len(history.faults) else ".jsonl"
            lines[suffix].append(
                replace(reply, text=clean(reply.raw, task.style)).serialise() + "\n"
            )
    for suffix, content in lines.items():
        with atomic(stem.with_name(stem.name + suffix)) as scratch:
            scratch.write_text("".join(content), encoding="utf-8")
