"""Obtain a run's missing replies, many at once, stopping all at the first failure."""

import queue
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from narrative_layers.config import Rewriter
from narrative_layers.errors import UserError
from narrative_layers.rewrite.client import Chat
from narrative_layers.rewrite.history import look_up
from narrative_layers.rewrite.local_server import local_server
from narrative_layers.rewrite.plan import describe_plan, describe_usage
from narrative_layers.rewrite.store import Reply, ReplyStore
from narrative_layers.rewrite.tasks import Task

LOCAL_CONCURRENCY = 64
REMOTE_CONCURRENCY = 8
GRACE_SECONDS = 3  # after a failure, for replies that are on their way and already paid for


def fetch(
    missing: Sequence[Task],
    rewriter: Rewriter,
    store: ReplyStore,
    server_log: Path,
    stop: threading.Event,
) -> None:
    """Return once every task has a usable reply in the store; setting `stop` ends it early."""
    print(describe_plan(missing, rewriter), file=sys.stderr, flush=True)
    received: list[Reply] = []
    with ExitStack() as stack:
        if rewriter.base_url:
            base_url, model, concurrency = rewriter.base_url, rewriter.model, REMOTE_CONCURRENCY
        else:
            base_url, model = stack.enter_context(local_server(rewriter.model, server_log, stop))
            concurrency = LOCAL_CONCURRENCY
        chat = Chat(rewriter, base_url, model)

        def obtain(task: Task) -> None:
            # A study that shares the store waits here, and does not pay for the same reply.
            with FileLock(store.folder.with_name("locks") / task.fingerprint, poll_interval=0.2):
                ask_until_usable(task)

        def ask_until_usable(task: Task) -> None:
            # The bound is on this run's requests, so that a rerun goes on with new seeds.
            asked = 0
            while (history := look_up(task, store)).text is None and not stop.is_set():
                if asked == rewriter.attempts:
                    raise UserError(_gave_up(task, history.faults, history.replies[-1]))
                reply = chat.ask(task.request(len(history.replies)), task.style)
                store.put(reply)
                received.append(reply)
                asked += 1

        try:
            _run_all(obtain, missing, rewriter.concurrency or concurrency, stop)
        finally:
            if received:
                print(describe_usage(received, rewriter), file=sys.stderr, flush=True)


def _gave_up(task: Task, faults: list[str], last: Reply) -> str:
    counts = ", ".join(f"{fault} ({count}x)" for fault, count in Counter(faults).items())
    setting = "rewriter.max_tokens" if "cut off" in faults else "rewriter.prompt"
    return (
        f"No usable rewrite for {task}: {counts}. The last reply began {last.raw[:80]!r}.\n"
        f"Run again for more attempts, or change rewriter.attempts, {setting} or rewriter.model."
    )


def _run_all(
    work: Callable[[Task], None], tasks: Sequence[Task], concurrency: int, stop: threading.Event
) -> None:
    # Daemon threads, unlike an executor's, cannot hold up the exit while a request waits to retry.
    pending = iter(tasks)
    outcomes: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def worker() -> None:
        for task in pending:
            try:
                work(task)
            except Exception as error:
                outcomes.put(error)
                stop.set()
            if stop.is_set():
                return
            outcomes.put(None)

    workers = [threading.Thread(target=worker, daemon=True) for _ in tasks[:concurrency]]
    for thread in workers:
        thread.start()
    failure: Exception | None = None
    interval = 0.5 if sys.stderr.isatty() else 60
    with tqdm(total=len(tasks), desc="Requests", mininterval=interval, smoothing=0) as progress:
        done = 0
        while done < len(tasks) and not failure:
            try:
                failure = outcomes.get(timeout=0.2)
            except queue.Empty:
                if stop.is_set() and outcomes.empty():
                    failure = UserError("Interrupted. The same command goes on from here.")
            else:
                done += 1
                progress.update(failure is None)
    if failure:
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in workers:
            thread.join(max(0, deadline - time.monotonic()))
        raise failure
