"""Ask a rewriter on an OpenAI-compatible server for one retelling, and return it as a `Reply`."""

import asyncio
import json
import os
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2
import openai

from narrative_layers.config import Rewriter
from narrative_layers.errors import UserError
from narrative_layers.rewrite.cleaning import MARKER_INSTRUCTION, extract
from narrative_layers.rewrite.server_errors import NO_CREDIT, diagnose
from narrative_layers.rewrite.store import Reply
from narrative_layers.rewrite.tasks import LIMIT_FIELDS, Request, Task

_NOT_CHAT = "The answer was no chat completion. Check rewriter.base_url."


def is_openai(base_url: str | None) -> bool:
    address = urlsplit(base_url or "")
    return address.scheme == "https" and f".{address.netloc}".endswith(".api.openai.com")


def key_variable(rewriter: Rewriter) -> str | None:
    """The variable whose value may be sent: OPENAI_API_KEY goes elsewhere only on request."""
    return rewriter.api_key_env or ("OPENAI_API_KEY" if is_openai(rewriter.base_url) else None)


def request_body(task: Task, attempt: int, model: str) -> Request:
    """What is sent: the request that keys the store, plus a token limit and the instruction to put
    the retelling between markers. `attempt` counts retries, and changes the seed."""
    request, rewriter = task.request(attempt), task.rewriter
    *system, user = request["messages"]
    marked = user | {"content": f"{user['content']}\n\n{MARKER_INSTRUCTION}"}
    body: Request = {"model": model, "messages": [*system, marked]}
    body |= {name: request[name] for name in ("seed", "temperature", "top_p")}
    # OpenAI's newer models take only the first name, and Ollama only the second.
    limit = "max_completion_tokens" if is_openai(rewriter.base_url) else "max_tokens"
    if not any(rewriter.parameters.get(name) for name in LIMIT_FIELDS):
        body[limit] = task.max_tokens
    body |= rewriter.parameters
    return {name: value for name, value in body.items() if value is not None}


def as_reply(
    task: Task,
    attempt: int,
    body: Request,
    raw: str,
    finish_reason: str | None,
    served_model: str,
    prompt_tokens: int | None,
    completion_tokens: int | None,
) -> Reply:
    return Reply(
        request=task.request(attempt),
        sent=body,
        raw=raw,
        text=extract(raw, task.style).text,
        finish_reason=finish_reason,
        served_model=served_model,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        received=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _field(value: Any, *path: str | int) -> Any:
    """A part of a server's JSON, or None wherever the server departs from the usual shape."""
    try:
        for step in path:
            value = value[step]
    except LookupError, TypeError:
        return None
    return value


def _json(response: httpx2.Response) -> Any:
    try:
        return json.loads(response.text)
    except ValueError:
        return None


def _text(value: Any) -> str:
    if isinstance(value, list):  # some servers send the content in parts, reasoning among them
        return "".join(
            _text(p) for p in value if _field(p, "type") in ("text", "output_text", None)
        )
    if isinstance(value, dict):
        return _text(value.get("text"))
    # Half a surrogate pair is no character, and could not be written to a file.
    return "" if value is None else str(value).encode(errors="ignore").decode()


def _count(value: Any) -> int | None:
    try:
        return int(float(value))
    except TypeError, ValueError, OverflowError:
        return None


class _Http(httpx2.AsyncClient):
    """The openai client decides on a retry by the status and headers alone. So an error in the body
    is copied into those, and an answer that never ends becomes a timeout."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            # The client's own timeout starts again with every byte that arrives.
            async with asyncio.timeout(self.timeout.read):
                response = await super().send(request, **options)
                await response.aread()
        except TimeoutError:
            raise httpx2.ReadTimeout("no whole answer in time", request=request) from None
        answer = _json(response)
        has_text = _field(answer, "choices", 0, "message", "content")
        error = _field(answer, "error") or _field(answer, "choices", 0, "error")
        if response.is_success and error and not has_text:
            code = _count(_field(error, "code")) or 0
            response.status_code = code if 400 <= code < 600 else 502
        # OpenAI reports an empty account as a rate limit, but no wait ends it.
        if response.is_error and NO_CREDIT.search(response.text):
            response.headers["x-should-retry"] = "false"
        return response


class _OtherServer(openai.AsyncOpenAI):
    """The stock client adds headers from OPENAI_* variables, which are meant for OpenAI alone."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        json_only = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        return {**json_only, "User-Agent": self.user_agent}


class Chat:
    """A rewriter on a server."""

    def __init__(self, rewriter: Rewriter, base_url: str) -> None:
        self.base_url, self.model = base_url, rewriter.model
        self.variable = key_variable(rewriter)
        self.key = os.environ.get(self.variable, "").strip() if self.variable else ""
        if self.variable and not self.key:
            raise UserError(f"{base_url} needs a key. Set {self.variable} in the environment.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise UserError(f"{self.variable} holds an invisible or accented character. Reset it.")
        client = openai.AsyncOpenAI if is_openai(base_url) else _OtherServer
        self.client = client(
            base_url=base_url,
            api_key=self.key or "none",
            # Otherwise an Authorization in OPENAI_CUSTOM_HEADERS would replace the key.
            default_headers={"Authorization": f"Bearer {self.key}"},
            max_retries=rewriter.retries,
            timeout=rewriter.timeout,
            http_client=_Http(
                timeout=rewriter.timeout,
                limits=openai.DEFAULT_CONNECTION_LIMITS,
                follow_redirects=True,
            ),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.client.close()

    async def ask(self, task: Task, attempt: int) -> Reply:
        body = request_body(task, attempt, self.model)
        try:
            response = await self.client.post(
                "/chat/completions", body=body, cast_to=httpx2.Response
            )
        except openai.APIError as error:
            cause = diagnose(error, body, task.rewriter, self.variable)
            raise type(cause)(self._quoting(str(cause), error.body or error)) from None
        answer = _json(response)
        choice = _field(answer, "choices", 0)
        if not (_field(choice, "message") or _field(choice, "finish_reason")):
            raise UserError(self._quoting(_NOT_CHAT, response.text))
        refusal = _text(_field(choice, "message", "refusal"))
        raw = _text(_field(choice, "message", "content")) or refusal
        finish_reason = (
            "error" if _field(choice, "error") else _text(_field(choice, "finish_reason"))
        )
        return as_reply(
            task,
            attempt,
            body,
            raw,
            finish_reason="refusal" if refusal else finish_reason or None,
            served_model=_text(_field(answer, "model")) or self.model,
            prompt_tokens=_count(_field(answer, "usage", "prompt_tokens")),
            completion_tokens=_count(_field(answer, "usage", "completion_tokens")),
        )

    def _quoting(self, advice: str, said: object) -> str:
        detail = _text(str(said).replace(self.key, "[key]") if self.key else str(said))
        return f"{advice}\n  {self.base_url}: {detail[:400]}"
