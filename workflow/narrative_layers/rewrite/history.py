"""Find the stored replies for a task, which is one text to rewrite, and pick the one to use."""

from dataclasses import dataclass, field
from pathlib import Path

from narrative_layers.config import Config
from narrative_layers.project import PROJECT
from narrative_layers.rewrite.checks import find_fault
from narrative_layers.rewrite.faults import Fault
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Task

# After this many replies in which the retelling's start or end is unclear, that check is loosened.
# Otherwise a model that never marks them, and likes to embellish, could never finish a study.
DOUBTS_BEFORE_LENIENCE = 2


@dataclass
class History:
    replies: list[Reply] = field(default_factory=list)  # the one in use, if any, comes last
    attempts: int = 0
    faults: list[Fault] = field(default_factory=list)  # of the rejected replies
    text: str | None = None  # None until a reply is usable


def open_store(config: Config) -> ReplyStore:
    folders = dict.fromkeys([PROJECT, Path.cwd().resolve()])
    recordings = [p for f in folders for p in sorted(f.glob("resources/recordings/*.jsonl"))]
    return ReplyStore(Path(config.store).expanduser() / "replies", recordings)


def look_up(task: Task, store: ReplyStore) -> History:
    """Check each of the task's stored replies, and take the latest usable one.

    An earlier one may be usable too, if the checks have become looser. But the latest is the one
    in the user's results, which should not change.
    """
    if task.original:
        return History(text=task.excerpt)
    history = History(*store.replies_to(task))
    used, unclear = None, set[str]()
    for reply in history.replies:
        passage, lenient = reply.passage(task), len(unclear) >= DOUBTS_BEFORE_LENIENCE
        if fault := find_fault(passage, reply.finish_reason, task, lenient=lenient):
            history.faults.append(fault)
            if fault is Fault.UNCLEAR_EDGES:
                unclear.add(reply.raw)
        else:
            used, history.text = reply, passage.text
    history.replies.sort(key=lambda reply: reply is used)
    return history
