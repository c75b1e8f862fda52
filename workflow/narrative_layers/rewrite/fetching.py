"""Obtain a run's missing replies, many at once, asking for no more after the first failure."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from narrative_layers.config import Rewriter
from narrative_layers.errors import UserError
from narrative_layers.rewrite.client import Chat, ServerBusyError
from narrative_layers.rewrite.history import History, look_up
from narrative_layers.rewrite.local_server import local_server
from narrative_layers.rewrite.plan import describe_plan, describe_usage
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Task

LOCAL_CONCURRENCY = 64
REMOTE_CONCURRENCY = 8


def fetch(
    missing: Sequence[Task],
    rewriter: Rewriter,
    store: ReplyStore,
    server_log: Path,
    interrupted: threading.Event,
) -> None:
    """Return once every task has a usable reply in the store."""
    print(describe_plan(missing, rewriter), file=sys.stderr, flush=True)
    with ExitStack() as stack:
        if rewriter.base_url:
            base_url, model, concurrency = rewriter.base_url, rewriter.model, REMOTE_CONCURRENCY
        else:
            server = local_server(rewriter.model, server_log, interrupted)
            (base_url, model), concurrency = stack.enter_context(server), LOCAL_CONCURRENCY
        fetcher = _Fetcher(Chat(rewriter, base_url, model), rewriter, store, interrupted)
        try:
            fetcher.run(missing, rewriter.concurrency or concurrency)
        finally:
            if fetcher.received:
                print(describe_usage(fetcher.received, rewriter), file=sys.stderr, flush=True)


class _Fetcher:
    def __init__(
        self, chat: Chat, rewriter: Rewriter, store: ReplyStore, interrupted: threading.Event
    ) -> None:
        self.chat, self.rewriter, self.store = chat, rewriter, store
        self.interrupted = interrupted
        self.received: list[Reply] = []
        self.finished: list[Task] = []
        self.failures: list[Exception] = []
        self.give_up_at = float("inf")

    def run(self, tasks: Sequence[Task], concurrency: int) -> None:
        pending = iter(tasks)

        def work() -> None:
            try:
                for task in pending:
                    # A study that shares the store waits here, and does not pay again.
                    lock = self.store.folder.with_name("locks") / task.fingerprint
                    with FileLock(lock, poll_interval=0.2):
                        if not self._obtain(task):
                            return
                    self.finished.append(task)
            except Exception as error:
                # The requests in flight are paid for, so they get the time to arrive.
                self.give_up_at = min(self.give_up_at, time.monotonic() + self.rewriter.timeout)
                self.failures.append(error)

        # Daemon threads, unlike an executor's, cannot hold up the exit after Ctrl-C.
        workers = [threading.Thread(target=work, daemon=True) for _ in tasks[:concurrency]]
        for worker in workers:
            worker.start()
        interval = 0.5 if sys.stderr.isatty() else 60
        with tqdm(total=len(tasks), desc="Requests", mininterval=interval, smoothing=0) as progress:
            while any(worker.is_alive() for worker in workers):
                if self.interrupted.wait(0.05) or time.monotonic() > self.give_up_at:
                    break
                progress.update(len(self.finished) - progress.n)
            progress.update(len(self.finished) - progress.n)
        if self.failures:
            raise self.failures[0]
        if len(self.finished) < len(tasks):
            raise UserError("Interrupted. The same command goes on from here.")

    def _obtain(self, task: Task) -> bool:
        # The bound is on this run's requests, so that a rerun goes on with new seeds.
        asked = 0
        while (history := look_up(task, self.store)).text is None:
            if self.failures or self.interrupted.is_set():
                return False
            if asked == self.rewriter.attempts:
                raise UserError(_gave_up(task, history))
            before = len(self.received)
            try:
                reply = self.chat.ask(task.request(len(history.replies)), task.style)
            except ServerBusyError:
                if len(self.received) == before:
                    raise
                continue  # the server is answering; this request only lost to our other ones
            self.store.put(reply)
            self.received.append(reply)
            asked += 1
        return True


def _gave_up(task: Task, history: History) -> str:
    counts = ", ".join(f"{fault} ({count}x)" for fault, count in Counter(history.faults).items())
    setting = "rewriter.max_tokens" if "cut off" in history.faults else "rewriter.prompt"
    return (
        f"No usable rewrite for {task}: {counts}. The last began {history.replies[-1].raw[:80]!r}."
        f"\nRun again for more attempts, or change rewriter.attempts, {setting} or rewriter.model."
    )
