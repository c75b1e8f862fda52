"""How long the local model will take for the texts that are left."""

from collections import deque
from collections.abc import Sequence

from narrative_layers.rewrite.local.messages import Step
from narrative_layers.rewrite.plan import BYTES_PER_TOKEN, expected_reply_tokens
from narrative_layers.rewrite.tasks import Task

USUAL_SHARE = 0.85  # of the length that the plan expects, which errs on the long side
USABLE = 0.85  # the share of replies that need no retry
INSTRUCTION_TOKENS = 100


class Pace:
    def __init__(self) -> None:
        self.spent = 0.0  # seconds, not counting the loading
        self._written: dict[str, int] = {}  # the tokens so far of each task's awaited reply
        self._nearly_free = 1
        self._recent: deque[tuple[int, float]] = deque(maxlen=10)

    def note(self, step: Step, written: dict[str, int]) -> None:
        self._written, self._nearly_free = written, step["nearly_free"]
        self.spent += step["seconds"]
        self._recent.append((max(step["tokens"], self._nearly_free), step["seconds"]))

    def seconds_left(self, tasks: Sequence[Task]) -> float | None:
        """None until the model has made its first step."""
        if not (recent := list(self._recent)):
            return None
        if not tasks:
            return 0
        usual = [USUAL_SHARE * expected_reply_tokens([task]) for task in tasks]
        written = [self._written.get(str(task), 0) for task in tasks]
        replies = [max(length - n, length / 5) for length, n in zip(usual, written, strict=True)]
        begun = {task.cell for task, n in zip(tasks, written, strict=True) if n}
        unread = [task for task in tasks if task.cell not in begun]
        excerpts = sum(len(text.encode()) for text in {task.excerpt for task in unread})
        prompts = excerpts / BYTES_PER_TOKEN + INSTRUCTION_TOKENS * len({t.cell for t in unread})
        # The longest reply, and a retry after it, end the run almost alone.
        last_steps = max(replies) + (1 - USABLE ** len(tasks)) * sum(usual) / len(tasks)
        tokens, seconds = map(sum, zip(*recent, strict=True))
        return float((prompts + sum(replies) + self._nearly_free * last_steps) * seconds / tokens)
