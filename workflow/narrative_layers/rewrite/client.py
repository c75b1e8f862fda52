"""One chat request through the openai client, with failures put in terms of settings."""

import os
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import openai

from narrative_layers.config import Rewriter
from narrative_layers.errors import UserError
from narrative_layers.rewrite.cleaning import clean
from narrative_layers.rewrite.store import Reply
from narrative_layers.rewrite.tasks import Request

QUOTA = "insufficient_quota"
_NOT_CHAT = "The answer was no chat completion. Check rewriter.base_url."


class ServerBusyError(UserError):
    """A rate limit that outlasted the client's retries."""


def is_openai(base_url: str | None) -> bool:
    return urlsplit(base_url or "")[:2] == ("https", "api.openai.com")


def key_variable(rewriter: Rewriter) -> str | None:
    """The variable whose value may be sent: OPENAI_API_KEY goes elsewhere only on request."""
    if rewriter.base_url is None:
        return None
    return rewriter.api_key_env or ("OPENAI_API_KEY" if is_openai(rewriter.base_url) else None)


def _do_not_retry_quota(response: Any) -> None:
    # An exhausted quota is a 429 too, but no wait ends it.
    if response.status_code == 429 and QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"


class Chat:
    def __init__(self, rewriter: Rewriter, base_url: str, model: str) -> None:
        self.base_url, self.model = base_url, model
        self.variable = key_variable(rewriter)
        self.key = os.environ.get(self.variable, "").strip() if self.variable else ""
        if self.variable and not self.key:
            raise UserError(f"{base_url} needs a key. Set {self.variable} in the environment.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise UserError(f"{self.variable} holds an invisible or accented character. Reset it.")
        self.local = local = rewriter.base_url is None
        self.client = openai.OpenAI(
            base_url=base_url,
            api_key=self.key or "none",
            max_retries=0 if local else rewriter.retries,
            timeout=None if local else rewriter.timeout,
            # A proxy from the environment must not catch requests for our own server.
            http_client=openai.DefaultHttpxClient(
                event_hooks={"response": [_do_not_retry_quota]}, trust_env=not local
            ),
        )
        if not is_openai(base_url):
            self.client.organization = self.client.project = None

    def ask(self, request: Request, style: str) -> Reply:
        options = {k: request[k] for k in ("temperature", "top_p") if request[k] is not None}
        # OpenAI's newer models take only the first name, and Ollama only the second.
        limit = "max_completion_tokens" if is_openai(self.base_url) else "max_tokens"
        options[limit] = request["max_tokens"]
        if self.local:
            options["extra_body"] = {"generation_config": '{"do_sample": true}'}
            if options.get("temperature") == 0:  # which the batching server would ignore
                options |= {"temperature": 1, "top_p": 1e-9}
        try:
            response = self.client.chat.completions.create(
                model=self.model, messages=request["messages"], seed=request["seed"], **options
            )
        except openai.APIError as error:
            limited = isinstance(error, openai.RateLimitError) and QUOTA not in str(error.body)
            kind = ServerBusyError if limited else UserError
            raise kind(self._quoting(self._advice(error), error.body or error)) from None
        except ValueError as error:
            raise UserError(self._quoting(_NOT_CHAT, error)) from None
        if not getattr(response, "choices", None) or not response.choices[0].message:
            raise UserError(self._quoting(_NOT_CHAT, getattr(response, "error", response)))
        choice, usage = response.choices[0], response.usage
        raw: Any = choice.message.content or choice.message.refusal or ""
        if isinstance(raw, list):  # some servers send the content in parts
            raw = "".join(part.get("text", "") for part in raw)
        return Reply(
            request=request,
            raw=raw,
            text=clean(raw, style),
            finish_reason="refusal" if choice.message.refusal else choice.finish_reason,
            served_model=response.model or self.model,
            prompt_tokens=usage.prompt_tokens if usage else None,
            completion_tokens=usage.completion_tokens if usage else None,
            received=datetime.now(UTC).isoformat(timespec="seconds"),
        )

    def _quoting(self, advice: str, said: object) -> str:
        detail = str(said).replace(self.key, "[key]") if self.key else str(said)
        return f"{advice}\n  {self.base_url}: {detail[:400]}"

    def _advice(self, error: openai.APIError) -> str:
        said = f"{error} {error.body}".lower()
        if QUOTA in said:
            return "The account's quota is exhausted. Add credit, then run the same command."
        if isinstance(error, openai.APITimeoutError):
            return "The server did not answer in time. Raise rewriter.timeout or rewriter.retries."
        if not isinstance(error, openai.APIStatusError):
            return "The server cannot be reached. Start it, or correct rewriter.base_url."
        if error.status_code == 429 or error.status_code >= 500:
            return "The server kept failing. Run again later, or lower rewriter.concurrency."
        about_model = ("model_not_found", "pinned to", "deprecated", "not exist", "invalid model")
        if error.status_code in (404, 410) or any(hint in said for hint in about_model):
            return (
                f"The model {self.model!r} is unknown or retired there. "
                "Change rewriter.model (or rewriter.base_url, which usually ends in /v1)."
            )
        if error.status_code in (401, 403):
            if self.variable:
                return f"The server refused the key. Check {self.variable}."
            return "The server wants a key. Name its variable in rewriter.api_key_env."
        return "The server refused the request. Check rewriter.model and the sampling settings."
