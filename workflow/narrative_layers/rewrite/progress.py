"""The bar that shows how many texts are done, and how long the rest will take."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from narrative_layers.rewrite.local.pace import Pace
from narrative_layers.rewrite.tasks import Task

Show = Callable[[Collection[str]], object]  # takes the names of the finished tasks
_BY_TIME = "Rewriting: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


@contextmanager
def progress_bar(tasks: Sequence[Task], pace: Pace | None) -> Iterator[Show]:
    """The local model's replies all end at about one time, so its bar goes by its pace."""
    interval = 0.5 if sys.stderr.isatty() else 20
    if pace is None:
        with tqdm(total=len(tasks), desc="Requests", mininterval=interval, smoothing=0) as bar:
            yield lambda finished: bar.update(len(finished) - bar.n)
        return

    next_estimate, shown = 0.0, 0

    def show(finished: Collection[str]) -> None:
        nonlocal next_estimate, shown
        # An estimate goes through every task, and the model needs the processor.
        if time.monotonic() < next_estimate and len(finished) == shown:
            return
        next_estimate, shown = time.monotonic() + min(interval, 2), len(finished)
        left = pace.seconds_left([task for task in tasks if str(task) not in finished])
        if left is not None:
            amount = f"{left / 60:.0f} min" if left >= 90 else f"{left:.0f} s"
            bar.set_postfix_str(f"{len(finished)}/{len(tasks)} texts, about {amount} left", False)
            bar.n = max(bar.n, pace.spent / (pace.spent + left))
        bar.update(0)

    with tqdm(
        total=1, bar_format=_BY_TIME, postfix="loading the model", mininterval=interval, miniters=0
    ) as bar:
        yield show
