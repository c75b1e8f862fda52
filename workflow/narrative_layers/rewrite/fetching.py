"""Obtain a run's missing replies, many at once. A cell that fails does not hold up the others."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from filelock import FileLock

from narrative_layers.config import Config, Rewriter
from narrative_layers.errors import INTERRUPTED, UserError
from narrative_layers.files import digest
from narrative_layers.rewrite.advice import PromptRefusedError, ServerBusyError
from narrative_layers.rewrite.client import Chat
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.local.chat import LocalChat
from narrative_layers.rewrite.plan import describe_plan, describe_usage
from narrative_layers.rewrite.progress import progress_bar
from narrative_layers.rewrite.shortfall import describe_shortfall
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Cell, Task, by_rewriter, plan_tasks, spread

LOCAL_CONCURRENCY = 64
REMOTE_CONCURRENCY = 8
FAILED_CELLS_IN_A_ROW = 6


def fetch(
    missing: Sequence[Task],
    config: Config,
    store: ReplyStore,
    server_log: Path,
    interrupted: threading.Event,
) -> None:
    """Return once every task has a usable reply in the store."""
    print(describe_plan(missing), file=sys.stderr, flush=True)
    store.check_room()
    cells = {task.cell for task in missing}
    neighbours = (task for task in plan_tasks(config).values() if task.cell in cells)
    working = {task.cell for task in neighbours if look_up(task, store).text is not None}
    left, refused = [], dict[Cell, str]()
    for own in by_rewriter(missing):
        fetcher = _ask_rewriter(own, int(config.gpu), store, working, server_log, interrupted)
        left += [task for task in own if str(task) not in fetcher.finished]
        refused |= fetcher.refused
    if left:
        raise UserError(describe_shortfall(left, working, refused, store, config.exclude))


def _ask_rewriter(
    missing: Sequence[Task],
    gpus: int,
    store: ReplyStore,
    working: set[Cell],
    server_log: Path,
    interrupted: threading.Event,
) -> _Fetcher:
    rewriter = missing[0].rewriter
    with ExitStack() as stack:
        chat: Chat | LocalChat
        if rewriter.base_url:
            concurrency = rewriter.concurrency or REMOTE_CONCURRENCY
            chat = Chat(rewriter, rewriter.base_url, rewriter.model)
            # One text of each cell goes first, so a bad cell shows before its repeats are bought.
            order = [*spread(missing), *missing]
        else:
            concurrency = rewriter.concurrency or LOCAL_CONCURRENCY
            local = LocalChat(rewriter.model, gpus, concurrency, server_log)
            chat = stack.enter_context(closing(local))
            order = list(missing)  # the repeats of a prompt go together, and share its reading
        fetcher = _Fetcher(chat, rewriter, store, working, interrupted)
        try:
            fetcher.run(_failed_cells_last(order, store), concurrency)
        finally:
            if fetcher.received:
                print(describe_usage(fetcher.received, rewriter), file=sys.stderr, flush=True)
    return fetcher


def _failed_cells_last(tasks: Sequence[Task], store: ReplyStore) -> list[Task]:
    """Each task once. Cells that failed in an earlier run must not stop this one early."""
    distinct = {str(task): task for task in tasks}.values()
    rejected: Counter[Cell] = Counter()
    for task in distinct:
        rejected[task.cell] += look_up(task, store).attempts
    return sorted(distinct, key=lambda task: rejected[task.cell])


class _Fetcher:
    def __init__(
        self,
        chat: Chat | LocalChat,
        rewriter: Rewriter,
        store: ReplyStore,
        working: set[Cell],
        interrupted: threading.Event,
    ) -> None:
        self.chat, self.rewriter, self.store = chat, rewriter, store
        self.interrupted = interrupted
        self.working = working  # the cells that have given a usable text
        self.refused: dict[Cell, str] = {}
        self.received: list[Reply] = []
        self.finished: set[str] = set()
        self.errors: list[Exception] = []
        self.give_up_at = float("inf")
        # These count this run's requests alone, so that a rerun goes on with new seeds.
        self.asked: Counter[str] = Counter()
        self.asked_in_cell: Counter[Cell] = Counter()
        self.failed_in_a_row: set[Cell] = set()

    def _is_given_up(self, task: Task) -> bool:
        """Until a cell has given one usable text, its repeats share one text's attempts."""
        asked = (
            self.asked[str(task)] if task.cell in self.working else self.asked_in_cell[task.cell]
        )
        return asked >= self.rewriter.attempts or task.cell in self.refused

    def _is_worth_asking(self, task: Task) -> bool:
        return not (
            self.errors
            or self.interrupted.is_set()
            or len(self.failed_in_a_row) >= FAILED_CELLS_IN_A_ROW
            or str(task) in self.finished
            or self._is_given_up(task)
        )

    def run(self, tasks: Sequence[Task], concurrency: int) -> None:
        pace = self.chat.pace if isinstance(self.chat, LocalChat) else None
        with progress_bar(tasks, pace) as show:
            # A good reply that arrives late can make tasks that were passed over worth asking.
            while wanted := list(filter(self._is_worth_asking, tasks)):
                pending = iter(wanted)
                # Daemon threads, unlike an executor's, cannot hold up the exit after Ctrl-C.
                workers = [
                    threading.Thread(target=self._work, args=(pending,), daemon=True)
                    for _ in wanted[:concurrency]
                ]
                for worker in workers:
                    worker.start()
                while any(worker.is_alive() for worker in workers):
                    if (
                        self.interrupted.wait(0.2 if pace else 0.05)
                        or time.monotonic() > self.give_up_at
                    ):
                        break
                    show(self.finished)
            show(self.finished)
        if self.errors:
            raise self.errors[0]
        if self.interrupted.is_set() and len(self.finished) < len(tasks):
            raise UserError(INTERRUPTED)

    def _work(self, pending: Iterator[Task]) -> None:
        try:
            for task in pending:
                if self._is_worth_asking(task):
                    # A study that shares the store waits here, and does not pay again.
                    lock = self.store.folder.with_name("locks") / digest(task.request(0))
                    with FileLock(lock, poll_interval=0.2):
                        self._obtain(task)
                    self.chat.release(task)
        except Exception as error:
            # The requests in flight are paid for, so they get the time to arrive.
            self.give_up_at = min(self.give_up_at, time.monotonic() + self.rewriter.timeout)
            self.errors.append(error)

    def _obtain(self, task: Task) -> None:
        while (history := look_up(task, self.store)).text is None:
            if self._is_given_up(task):
                self.failed_in_a_row.add(task.cell)
            if not self._is_worth_asking(task):
                return
            self._ask(task, history.attempts)
        self.working.add(task.cell)
        self.failed_in_a_row.clear()
        self.finished.add(str(task))

    def _ask(self, task: Task, attempt: int) -> None:
        before = len(self.received)
        try:
            reply = self.chat.ask(task, attempt)
        except PromptRefusedError as error:
            self.refused[task.cell] = str(error)
        except ServerBusyError:
            # While the server answers our other requests, this one has only lost to them.
            if len(self.received) == before:
                raise
        else:
            self.store.put(reply)
            self.received.append(reply)
            self.asked[str(task)] += 1
            self.asked_in_cell[task.cell] += 1
