"""Ask an open model, which runs in a process of its own for as long as it is needed."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from narrative_layers.errors import UserError
from narrative_layers.models.hub import download, split_revision
from narrative_layers.project import PACKAGE
from narrative_layers.rewrite.advice import PromptRefusedError
from narrative_layers.rewrite.client import as_reply, request_body
from narrative_layers.rewrite.local.messages import Step, Written
from narrative_layers.rewrite.local.orders import as_order, ignored_fields
from narrative_layers.rewrite.local.pace import Pace
from narrative_layers.rewrite.store import Reply
from narrative_layers.rewrite.tasks import Task

MAX_ATTEMPTS_AT_ONCE = 3


@dataclass
class _Attempt:
    number: int
    answer: Future[Written] = field(default_factory=Future)


class LocalChat:
    """Many threads may ask at once.

    Near the end, the spare room goes to the next attempts of the texts that are left. They are
    used only in their turn, so the same attempt is taken as without them, but a retry is ready.
    """

    def __init__(self, model: str, gpus: int, concurrency: int, log: Path) -> None:
        folder = download(model, "rewriter.model")
        is_folder = Path(model).expanduser().is_dir()
        self.model = model if is_folder else f"{split_revision(model)[0]}@{folder.name}"
        self.log, self.concurrency = log, concurrency
        self.pace = Pace()
        self._lock, self._numbers = threading.RLock(), count()
        self._attempts: dict[str, dict[int, _Attempt]] = {}  # by task, the awaited one first
        self._tasks: dict[str, Task] = {}
        self._unanswered: dict[int, Future[Written]] = {}
        self._failure: UserError | None = None
        self._said: set[str] = set()
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-Pm", "narrative_layers.rewrite.local.worker", folder, str(gpus)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                env=os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(PACKAGE.parent)},
                start_new_session=True,  # Ctrl-C is for the workflow, which then ends this
            )
        threading.Thread(target=self._listen, daemon=True).start()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def ask(self, task: Task, attempt: int) -> Reply:
        with self._lock:
            if self._failure:
                raise self._failure
            self._tasks[str(task)] = task
            started = self._attempts.setdefault(str(task), {})
            started.pop(attempt - 1, None)
            if attempt not in started:
                self._start(task, attempt)
            answer = started[attempt].answer
        written = answer.result()
        body = request_body(task, attempt, self.model)
        counts = written["prompt_tokens"], written["completion_tokens"]
        return as_reply(
            task, attempt, body, written["text"], written["finish_reason"], self.model, *counts
        )

    def release(self, task: Task) -> None:
        """No more attempts at this task are wanted."""
        with self._lock:
            for attempt in self._attempts.pop(str(task), {}).values():
                if self._unanswered.pop(attempt.number, None):
                    self._send("cancel", attempt.number)

    def _start(self, task: Task, attempt: int) -> None:
        body = request_body(task, attempt, self.model)
        if ignored := ignored_fields(body):
            self._warn(f"The local model ignores rewriter.parameters: {', '.join(ignored)}.")
        order = as_order(next(self._numbers), body, task.max_tokens)
        started = self._attempts[str(task)][attempt] = _Attempt(order["number"])
        self._unanswered[started.number] = started.answer
        self._send("order", order)

    def _look_ahead(self, step: Step) -> None:
        lengths = dict(step["lengths"])
        awaited = {
            name: lengths[number]
            for name, attempts in self._attempts.items()
            if attempts and (number := attempts[min(attempts)].number) in lengths
        }
        self.pace.note(step, awaited)
        room = min(self.concurrency, step["nearly_free"])
        # The longest reply is the likeliest to be cut off.
        for name in sorted(awaited, key=lambda name: (len(self._attempts[name]), -awaited[name])):
            attempts = self._attempts[name]
            if len(self._unanswered) < room and len(attempts) < MAX_ATTEMPTS_AT_ONCE:
                self._start(self._tasks[name], max(attempts) + 1)

    def _send(self, kind: str, content: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # the process has ended, and _listen says why
            self._process.stdin.write(json.dumps([kind, content]).encode() + b"\n")
            self._process.stdin.flush()

    def _warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(f"Warning: {message}", file=sys.stderr, flush=True)

    def _hear(self, kind: str, content: Any) -> None:
        if kind == "step":
            self._look_ahead(content)
        elif kind == "written" and (answer := self._unanswered.pop(content["number"], None)):
            answer.set_result(content)
        elif kind == "overflow" and (answer := self._unanswered.pop(content, None)):
            answer.set_exception(PromptRefusedError("the prompt overflows the model's context"))
        elif kind == "warning":
            self._warn(content)
        elif kind == "error":
            self._failure = UserError(content)

    def _listen(self) -> None:
        assert self._process.stdout
        try:
            for line in self._process.stdout:
                with self._lock:
                    self._hear(*json.loads(line))
        finally:
            with self._lock:
                self._failure = self._failure or UserError(
                    f"The local model {self.model} stopped: see {self.log}. If that shows no "
                    "cause, it probably ran out of memory: lower rewriter.concurrency, or choose "
                    "a smaller rewriter.model."
                )
                for answer in self._unanswered.values():
                    answer.set_exception(self._failure)
                self._unanswered.clear()
