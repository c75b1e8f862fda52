"""A few rewrites to read before paying for them all."""

from collections.abc import Iterable
from textwrap import indent

from narrative_layers.files import printable
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.store import ReplyStore
from narrative_layers.rewrite.tasks import Task, by_rewriter, one_per_cell

MAX_STYLES = 10


def choose_preview(tasks: Iterable[Task]) -> list[Task]:
    """From each rewriter, one rewrite in each style, of different narratives if possible."""
    preview = []
    for own in by_rewriter(task for task in tasks if not task.original):
        chosen: dict[str, Task] = {}
        for task in one_per_cell(own):
            chosen.setdefault(task.author, task)
        preview += list(chosen.values())[:MAX_STYLES]
    return preview


def describe_preview(tasks: Iterable[Task], store: ReplyStore) -> str:
    sections = []
    for task in tasks:
        history = look_up(task, store)
        if history.text is not None:
            faults = ", ".join(fault.label for fault in history.faults)
            sections.append(
                f"=== {task}\nExcerpt:\n{indent(task.excerpt, '    ')}\n"
                f"Rewrite ({task.style}):\n{indent(history.text, '    ')}\n"
                + (f"Rejected before it: {faults}\n" if faults else "")
            )
    # A control character in a text must not steer the terminal.
    return printable("\n".join(sections))
