"""What the store already holds for a task."""

from dataclasses import dataclass, field
from pathlib import Path

from narrative_layers.config import Config
from narrative_layers.project import PROJECT
from narrative_layers.rewrite.cleaning import clean, find_fault
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Task


@dataclass
class History:
    replies: list[Reply] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    text: str | None = None  # None until a reply is usable


def open_store(config: Config) -> ReplyStore:
    folders = dict.fromkeys([PROJECT, Path.cwd().resolve()])
    recordings = [p for f in folders for p in sorted(f.glob("resources/recordings/*.jsonl"))]
    return ReplyStore(Path(config.store).expanduser() / "replies", recordings)


def look_up(task: Task, store: ReplyStore) -> History:
    """Walk the task's attempts up to the first usable one, judged afresh from the raw replies."""
    if task.unseeded is None:
        return History(text=task.excerpt)
    history = History()
    while reply := store.get(task.request(len(history.replies))):
        history.replies.append(reply)
        passage = clean(reply.raw, task.style)
        if fault := find_fault(passage, reply.finish_reason, task.excerpt, task.style, task.voice):
            history.faults.append(fault)
        else:
            history.text = passage
            break
    return history
