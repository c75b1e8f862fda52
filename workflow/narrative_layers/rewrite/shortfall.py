"""Explain a run that ends with rewrites missing: which ones, why they failed, and what to
change."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from narrative_layers.config import Rewriter
from narrative_layers.rewrite.faults import Fault
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.store import ReplyStore
from narrative_layers.rewrite.tasks import LIMIT_FIELDS, Cell, Task


def _remedies(faults: set[Fault], rewriter: Rewriter) -> list[str]:
    limits = [f"parameters.{name}" for name in LIMIT_FIELDS if rewriter.parameters.get(name)]
    limit = limits[0] if limits else "max_tokens"
    remedies = {
        Fault.CUT_OFF: f"Raise rewriter.{limit}; the replies that finished are kept.",
        Fault.OTHER_STORY: "A style that shares few words, such as another language, needs a "
        "lower rewriter.min_overlap.",
        Fault.UNCLEAR_EDGES: "A model that does not mark its passage needs more rewriter.attempts.",
        Fault.TOO_SHORT: "A very short form needs a wider rewriter.length_range.",
        Fault.TOO_LONG: "A very long form needs a wider rewriter.length_range.",
    }
    return [remedy for fault, remedy in remedies.items() if fault in faults]


def describe_shortfall(
    left: Sequence[Task],
    working: set[Cell],
    refused: Mapping[Cell, str],
    store: ReplyStore,
    excluded: Sequence[str],
) -> str:
    """`working` has the cells with a usable text. Their missing texts are listed one by one, and
    any other cell is listed as a whole."""
    groups = defaultdict(list)
    for task in left:
        groups[str(task) if task.cell in working else "/".join(task.cell)].append(task)
    reasons, remedies, untried = {}, [], 0
    for name, tasks in groups.items():
        histories = [look_up(task, store) for task in tasks]
        faults = Counter(fault for history in histories for fault in history.faults)
        if tasks[0].cell in refused:
            reasons[name] = refused[tasks[0].cell].replace("\n", "\n  ")
        elif faults.total() >= tasks[0].rewriter.attempts:
            counts = ", ".join(f"{fault.label} ({count}x)" for fault, count in faults.items())
            last = [reply for history in histories for reply in history.replies][-1]
            reasons[name] = f"{counts}. One began {last.raw[:60]!r}"
            remedies += _remedies(set(faults), tasks[0].rewriter)
        else:
            untried += len(tasks)
    lines = ["No usable rewrite for:", *(f"  {name}: {why}" for name, why in reasons.items())]
    if untried:
        lines.append(f"So many failed in a row that the run stopped, with {untried:,} more to do.")
    lines += dict.fromkeys(remedies)
    lines += [
        "Every reply is stored. Run again for more attempts, change rewriter.prompt or "
        "rewriter.model, or leave these out with this line in the config:",
        f"exclude: [{', '.join([*excluded, *reasons])}]",
    ]
    return "\n".join(lines)
