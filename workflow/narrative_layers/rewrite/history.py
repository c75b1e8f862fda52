"""What the store already holds for a task."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from narrative_layers.config import Config
from narrative_layers.project import PROJECT
from narrative_layers.rewrite.checks import judge
from narrative_layers.rewrite.faults import Fault
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Task

# Without this, a model that ignores the markers and likes to embellish could never finish a study.
DOUBTS_BEFORE_LENIENCE = 2


@dataclass
class History:
    replies: list[Reply] = field(default_factory=list)  # the one in use, if any, comes last
    faults: list[Fault] = field(default_factory=list)
    attempts: int = 0
    text: str | None = None  # None until a reply is usable


def open_store(config: Config) -> ReplyStore:
    folders = dict.fromkeys([PROJECT, Path.cwd().resolve()])
    recordings = [p for f in folders for p in sorted(f.glob("resources/recordings/*.jsonl"))]
    return ReplyStore(Path(config.store).expanduser() / "replies", recordings)


def look_up(task: Task, store: ReplyStore) -> History:
    """Judge the task's attempts afresh from the raw replies.

    The latest usable one is taken. It was bought because the earlier ones were rejected, so it is
    the one in the user's results, even if today's checks would pass an earlier one.
    """
    if task.original:
        return History(text=task.excerpt)
    history = History()
    while found := next(filter(None, map(store.get, task.requests(history.attempts))), None):
        history.replies += found
        history.attempts += 1

    def distance_from_limit(reply: Reply) -> int:
        """Format 1 kept a set of replies for each token limit. The nearest was the one in use."""
        return abs(int(reply.request.get("max_tokens", task.max_tokens)) - task.max_tokens)

    used, doubted = None, set[str]()
    for reply in sorted(history.replies, key=distance_from_limit, reverse=True):
        outcome = judge(reply, task, lenient=len(doubted) >= DOUBTS_BEFORE_LENIENCE)
        if isinstance(outcome, Fault):
            history.faults.append(outcome)
            if outcome is Fault.UNCLEAR_EDGES:
                doubted.add(reply.raw)
        else:
            used, history.text = reply, outcome
    history.replies.sort(key=lambda reply: reply is used)
    return history


def file_under_server_name(task: Task, history: History, store: ReplyStore) -> None:
    """Replies from before the server had a name must still be found when its address changes."""
    if name := task.rewriter.server_name:
        for reply in history.replies:
            if reply.request["base_url"] != name:
                store.put(replace(reply, request=reply.request | {"base_url": name}))
