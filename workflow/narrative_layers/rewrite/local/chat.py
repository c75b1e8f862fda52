"""The workflow's side of a local rewriter. It starts the model in a process of its own, and
exchanges numbered requests and replies with it, as lines of JSON on its stdin and stdout."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Self

from openai.types.chat.completion_create_params import CompletionCreateParamsBase

from narrative_layers.errors import UserError
from narrative_layers.models.hub import download, split_revision
from narrative_layers.project import PACKAGE
from narrative_layers.rewrite.client import as_reply, request_body
from narrative_layers.rewrite.local.protocol import Completion, GenerationRequest, Step
from narrative_layers.rewrite.server_errors import PromptRefusedError
from narrative_layers.rewrite.store import Reply
from narrative_layers.rewrite.tasks import LIMIT_FIELDS, Request, Task

MAX_ATTEMPTS_AT_ONCE = 3
SAMPLING = ("temperature", "top_p", "top_k", "min_p", "repetition_penalty")
_USED = {"model", "messages", "seed", "chat_template_kwargs", "generation_config"}
_USED |= {*SAMPLING, *LIMIT_FIELDS}
_REAL = ("temperature", "repetition_penalty")  # transformers refuses a whole number for these


def ignored_fields(body: Request) -> list[str]:
    """The fields that only a hosted model has. Any other that is unknown is refused."""
    unused = sorted(body.keys() - _USED)
    if unknown := set(unused) - CompletionCreateParamsBase.__annotations__.keys():
        raise UserError(
            f"rewriter.parameters: the local model has no field {min(unknown)}. "
            f"It takes {', '.join(SAMPLING)}, seed and chat_template_kwargs."
        )
    return unused


def generation_request(number: int, body: Request, usual_limit: int) -> GenerationRequest:
    """The body of a chat request, in the terms of the local model."""
    try:
        sampling: dict[str, Any] = json.loads(body.get("generation_config", "{}"))
        sampling |= {name: body[name] for name in SAMPLING if name in body}
        return GenerationRequest(
            number=number,
            messages=body["messages"],
            limit=next((int(body[name]) for name in LIMIT_FIELDS if name in body), usual_limit),
            seed=int(body["seed"]) if "seed" in body else None,
            sampling={k: float(v) if k in _REAL else v for k, v in sampling.items()},
            template=dict(body.get("chat_template_kwargs", {})),
        )
    except (TypeError, ValueError) as error:
        raise UserError(f"rewriter.parameters has a value of the wrong kind: {error}") from None


@dataclass
class _Attempts:
    """One task's requests: the awaited one, and any retries that were started ahead of need."""

    task: Task
    numbers: dict[int, int] = field(default_factory=dict)  # by attempt, the awaited one first


class LocalChat:
    """A rewriter on this machine. Its process runs for the length of an `async with`.

    Near the end of a run the batch has room to spare, so retries are started before it is known
    whether they are needed. One is used only if the attempt before it is rejected, so this changes
    the time alone.
    """

    def __init__(self, model: str, gpus: int, concurrency: int, log: Path) -> None:
        self.folder = download(model, "rewriter.model")
        is_folder = Path(model).expanduser().is_dir()
        self.model = model if is_folder else f"{split_revision(model)[0]}@{self.folder.name}"
        self.gpus, self.concurrency, self.log = gpus, concurrency, log
        self.lengths: dict[int, int] = {}  # the tokens generated so far, by request number
        self._numbers = count()
        self._attempts: dict[str, _Attempts] = {}  # by task
        self._answers: dict[int, asyncio.Future[Completion | None]] = {}  # None: prompt too long
        self._failure: UserError | None = None
        self._warned: set[str] = set()

    async def __aenter__(self) -> Self:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("wb") as output:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-Pm", "narrative_layers.rewrite.local.worker"),
                *(self.folder, str(self.gpus)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=output,
                limit=2**26,  # of one line, which may hold a whole reply
                env=os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(PACKAGE.parent)},
                start_new_session=True,  # Ctrl-C is for the workflow, which then ends this
            )
        self._listening = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._process.returncode is None:
            self._process.kill()
        await self._process.wait()

    async def ask(self, task: Task, attempt: int) -> Reply:
        attempts = self._attempts.setdefault(str(task), _Attempts(task))
        if attempt not in attempts.numbers:
            self._submit(attempts, attempt)
        answer = self._answers[attempts.numbers[attempt]]
        either: list[asyncio.Future[Any]] = [answer, self._listening]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            self._listening.result()  # raises if the listener itself failed
            raise self._failure or UserError(
                f"The local model {self.model} stopped: see {self.log}. If that shows no cause, it "
                "probably ran out of memory: lower rewriter.concurrency, or choose a smaller "
                "rewriter.model."
            )
        del self._answers[attempts.numbers.pop(attempt)]
        if not (done := answer.result()):
            raise PromptRefusedError("the prompt overflows the model's context")
        body = request_body(task, attempt, self.model)
        counts = done["prompt_tokens"], done["completion_tokens"]
        return as_reply(
            task, attempt, body, done["text"], done["finish_reason"], self.model, *counts
        )

    def cancel_retries(self, task: Task) -> None:
        for number in self._attempts.pop(str(task), _Attempts(task)).numbers.values():
            del self._answers[number]
            self.lengths.pop(number, None)
            self._send("cancel", number)

    def _submit(self, attempts: _Attempts, attempt: int) -> None:
        body = request_body(attempts.task, attempt, self.model)
        if ignored := ignored_fields(body):
            self._warn(f"The local model ignores rewriter.parameters: {', '.join(ignored)}.")
        number = attempts.numbers[attempt] = next(self._numbers)
        self._answers[number] = asyncio.Future()
        self._send("request", generation_request(number, body, attempts.task.max_tokens))

    def _start_retries_ahead(self, step: Step) -> None:
        unanswered = sum(not answer.done() for answer in self._answers.values())
        room = min(self.concurrency, step["free_batch_size"]) - unanswered
        running = dict(step["lengths"])
        candidates = [
            # The task with the fewest attempts goes first, and then the one with the longest reply,
            # which is the likeliest to be cut off.
            (len(numbers), -running[numbers[0]], name)
            for name, attempts in self._attempts.items()
            if 0 < len(numbers := list(attempts.numbers.values())) < MAX_ATTEMPTS_AT_ONCE
            and numbers[0] in running
        ]
        for *_, name in sorted(candidates)[: max(0, room)]:
            attempts = self._attempts[name]
            self._submit(attempts, max(attempts.numbers) + 1)

    def _send(self, kind: str, content: object) -> None:
        assert self._process.stdin
        if not self._process.stdin.is_closing():  # otherwise the process has ended
            self._process.stdin.write(json.dumps([kind, content]).encode() + b"\n")

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            print(f"Warning: {message}", file=sys.stderr, flush=True)

    async def _listen(self) -> None:
        """Returns when the model's process has ended."""
        assert self._process.stdout
        while (line := await self._process.stdout.readline()).endswith(b"\n"):
            kind, content = json.loads(line)
            if kind == "step":
                self.lengths |= {n: size for n, size in content["lengths"] if n in self._answers}
                self._start_retries_ahead(content)
            elif kind == "completion" and content["number"] in self._answers:
                self._answers[content["number"]].set_result(content)
            elif kind == "overflow" and content in self._answers:
                self._answers[content].set_result(None)
            elif kind == "warning":
                self._warn(content)
            elif kind == "error":
                self._failure = UserError(content)
