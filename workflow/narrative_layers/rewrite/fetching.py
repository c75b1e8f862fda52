"""Request the rewrites that the store lacks, many at once, and retry each rejected reply with a new
seed. A task is one text to obtain. A cell that keeps failing does not hold up the others."""

import asyncio
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import AsyncFileLock
from tqdm import tqdm

from narrative_layers.config import Config
from narrative_layers.errors import INTERRUPTED, UserError
from narrative_layers.files import digest
from narrative_layers.rewrite.client import Chat
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.local.chat import LocalChat
from narrative_layers.rewrite.plan import describe_plan, describe_usage, expected_reply_tokens
from narrative_layers.rewrite.server_errors import PromptRefusedError, ServerBusyError
from narrative_layers.rewrite.shortfall import describe_shortfall
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Cell, Task, by_rewriter, one_per_cell, plan_tasks

LOCAL_CONCURRENCY = 64
REMOTE_CONCURRENCY = 8
FAILED_CELLS_IN_A_ROW = 6  # then the model or prompt is probably at fault, so we stop asking


def fetch(
    missing: Sequence[Task],
    config: Config,
    store: ReplyStore,
    server_log: Path,
    interrupted: threading.Event,
) -> None:
    """Return once every task has a usable reply in the store."""
    print(describe_plan(missing), file=sys.stderr, flush=True)
    store.check_disk_space()
    cells = {task.cell for task in missing}
    in_cells = (task for task in plan_tasks(config).values() if task.cell in cells)
    working = {task.cell for task in in_cells if look_up(task, store).text is not None}
    left, refused = [], dict[Cell, str]()
    for tasks in by_rewriter(missing):
        fetcher = _Fetcher(tasks, store, working, interrupted)
        try:
            fetcher.run(int(config.gpu), server_log)
        finally:
            if fetcher.received:
                usage = describe_usage(fetcher.received, fetcher.rewriter)
                print(usage, file=sys.stderr, flush=True)
        left += [task for task in tasks if str(task) not in fetcher.finished]
        refused |= fetcher.refused
    if left:
        raise UserError(describe_shortfall(left, working, refused, store, config.exclude))


class _Fetcher:
    """Asks one rewriter for its tasks, until each has a usable reply or is given up."""

    chat: Chat | LocalChat

    def __init__(
        self,
        tasks: Sequence[Task],
        store: ReplyStore,
        working: set[Cell],
        interrupted: threading.Event,
    ) -> None:
        self.tasks, self.rewriter = tasks, tasks[0].rewriter
        self.store, self.interrupted = store, interrupted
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

    def run(self, gpus: int, server_log: Path) -> None:
        if base_url := self.rewriter.base_url:
            concurrency = self.rewriter.concurrency or REMOTE_CONCURRENCY
            self.chat = Chat(self.rewriter, base_url)
            # One text of each cell goes first, so a bad cell shows before its repeats are paid for.
            order = [*one_per_cell(self.tasks), *self.tasks]
        else:
            concurrency = self.rewriter.concurrency or LOCAL_CONCURRENCY
            self.chat = LocalChat(self.rewriter.model, gpus, concurrency, server_log)
            order = list(self.tasks)  # the repeats of a prompt go together, to share its KV cache

        async def converse() -> None:
            async with self.chat:
                await self._ask_all(self._failed_cells_last(order), concurrency)

        # In a thread of its own, since Snakemake may already run an event loop in this one.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, converse()).result()
        if self.errors:
            raise self.errors[0]
        if self.interrupted.is_set() and len(self.finished) < len(self.tasks):
            raise UserError(INTERRUPTED)

    def _failed_cells_last(self, order: Sequence[Task]) -> list[Task]:
        """Each task once. Cells that failed in an earlier run must not stop this one early."""
        rejected: Counter[Cell] = Counter()
        for task in self.tasks:
            rejected[task.cell] += look_up(task, self.store).attempts
        return sorted({str(t): t for t in order}.values(), key=lambda task: rejected[task.cell])

    async def _ask_all(self, tasks: Sequence[Task], concurrency: int) -> None:
        planned = expected_reply_tokens(tasks)
        with tqdm(
            total=len(tasks),
            desc="Requests",
            # A local model finishes most replies at about one time, so their rate predicts nothing.
            bar_format=None if self.rewriter.base_url else "{n}/{total} texts [{elapsed}{postfix}]",
            mininterval=0.5 if sys.stderr.isatty() else 20,
            miniters=0,
            smoothing=0,
        ) as bar:
            # A good reply that arrives late can make tasks that were passed over worth asking.
            while wanted := list(filter(self._is_worth_asking, tasks)):
                queue = iter(wanted)
                workers = {asyncio.create_task(self._work(queue)) for _ in wanted[:concurrency]}
                while workers and not self._must_stop():
                    _, workers = await asyncio.wait(workers, timeout=0.2)
                    if isinstance(self.chat, LocalChat):
                        written = sum(self.chat.lengths.values())
                        bar.set_postfix_str(f"{written:,} tokens; {planned:,} planned", False)
                    bar.update(len(self.finished) - bar.n)
                for worker in workers:
                    worker.cancel()

    def _must_stop(self) -> bool:
        return self.interrupted.is_set() or time.monotonic() > self.give_up_at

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

    async def _work(self, queue: Iterator[Task]) -> None:
        try:
            for task in filter(self._is_worth_asking, queue):
                # Another study with the same store waits here, and does not pay again.
                path = self.store.folder.with_name("locks") / digest(task.request(0))
                async with AsyncFileLock(path, poll_interval=0.2, run_in_executor=False):
                    await self._obtain(task)
                if isinstance(self.chat, LocalChat):
                    self.chat.cancel_retries(task)
        except Exception as error:
            # The requests in flight are paid for, so they get the time to arrive.
            self.give_up_at = min(self.give_up_at, time.monotonic() + self.rewriter.timeout)
            self.errors.append(error)

    async def _obtain(self, task: Task) -> None:
        while (history := look_up(task, self.store)).text is None:
            if self._is_given_up(task):
                self.failed_in_a_row.add(task.cell)
            if not self._is_worth_asking(task):
                return
            await self._ask(task, history.attempts)
        self.working.add(task.cell)
        self.failed_in_a_row.clear()
        self.finished.add(str(task))

    async def _ask(self, task: Task, attempt: int) -> None:
        before = len(self.received)
        try:
            reply = await self.chat.ask(task, attempt)
        except PromptRefusedError as error:
            self.refused[task.cell] = str(error)
        except ServerBusyError:
            # If other requests were answered meanwhile, the limit is not final: ask again.
            if len(self.received) == before:
                raise
        else:
            self.received.append(reply)
            # In a thread, or a slow disk would make other replies time out and be paid for again.
            await asyncio.to_thread(self.store.put, reply)
            self.asked[str(task)] += 1
            self.asked_in_cell[task.cell] += 1
