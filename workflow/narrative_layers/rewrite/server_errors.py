"""Turn a server's error into a message that gives its cause and the setting to change."""

import re

import openai
import yaml

from narrative_layers.config import Rewriter
from narrative_layers.errors import UserError
from narrative_layers.rewrite.tasks import LIMIT_FIELDS, Request

NO_CREDIT = re.compile("insufficient_quota|credit balance is too low")
_PROMPT_CAUSES = {
    "moderation|flagged": "the server's moderation flagged the prompt",
    "content_filter|content_policy": "the server's content filter blocked the prompt",
    "context[ _](length|size|window)": "the prompt and the token limit overflow the context",
}
_ABOUT_MODEL = "model_not_found|pinned to|deprecated|not exist|invalid model|not a valid model"
_ABOUT_SYSTEM_ROLE = (
    r"system\W+(role|message|prompt|instruction)|support\W+system|developer instruction"
    "|roles must alternate"
)
_ADD = "Put this line under `rewriter:` in the config:\n "


class ServerBusyError(UserError):
    """A rate limit that outlasted the client's retries."""


class PromptRefusedError(UserError):
    """The server turned down this prompt, and may well answer the others."""


def _refused_field(error: openai.APIError, said: str, body: Request) -> str | None:
    fields = [name for name in body if name not in ("model", "messages")]
    if error.param in fields:
        return error.param
    # The first field that the message names is the refused one. It may go on to quote them all.
    named = re.search(rf"\b({'|'.join(map(re.escape, fields))})\b", said) if fields else None
    return named[1] if named else None


def _advice_on_field(field: str, said: str, body: Request, rewriter: Rewriter) -> str:
    parameters = rewriter.parameters | {field: None}
    if field in LIMIT_FIELDS:
        if re.search("too large|less than|at most|exceed", said):
            setting = f"parameters.{field}" if field in rewriter.parameters else "max_tokens"
            return f"The server refused the token limit. Lower rewriter.{setting}."
        (other,) = set(LIMIT_FIELDS) - {field}
        parameters.setdefault(other, body[field])
    line = yaml.safe_dump(parameters, default_flow_style=True, sort_keys=False, width=10_000)
    return f"The server refused the field {field}. {_ADD} parameters: {line.strip()}"


def _advice_on_status(
    error: openai.APIStatusError, said: str, body: Request, rewriter: Rewriter, variable: str | None
) -> str:
    status = error.status_code
    if len(body["messages"]) > 1 and re.search(_ABOUT_SYSTEM_ROLE, said):
        return f"The model takes no system message. {_ADD} system_prompt: null"
    if status >= 500:
        return "The server kept failing. Run again later, or lower rewriter.concurrency."
    if status in (400, 422) and (field := _refused_field(error, said, body)):
        return _advice_on_field(field, said, body, rewriter)
    if status in (404, 410) or re.search(_ABOUT_MODEL, said):
        return (
            f"The model {rewriter.model!r} is unknown or retired there. "
            "Change rewriter.model (or rewriter.base_url, which usually ends in /v1)."
        )
    if status in (401, 403) or re.search("api.key", said):
        if variable:
            return f"The server refused the key. Check {variable}."
        return "The server wants a key. Name its variable in rewriter.api_key_env."
    return "The server refused the request. Check rewriter.model and rewriter.parameters."


def diagnose(
    error: openai.APIError, body: Request, rewriter: Rewriter, key_variable: str | None
) -> UserError:
    if isinstance(error, openai.APITimeoutError):
        return UserError("The server did not answer in time. Raise rewriter.timeout.")
    if not isinstance(error, openai.APIStatusError):
        return UserError("The server cannot be reached. Start it, or correct rewriter.base_url.")
    said = str(error.body or error).lower()
    if error.status_code == 402 or NO_CREDIT.search(said):
        return UserError(
            "The account has no credit, or its quota is exhausted. "
            "Add credit, then run the same command."
        )
    if error.status_code == 429:
        return ServerBusyError(
            "The rate limit did not lift. Run again later, or lower rewriter.concurrency."
        )
    for pattern, cause in _PROMPT_CAUSES.items():
        if error.status_code < 500 and re.search(pattern, said):
            return PromptRefusedError(cause)
    return UserError(_advice_on_status(error, said, body, rewriter, key_variable))
