"""What the missing replies will take, and what the received ones took."""

from collections.abc import Sequence

from narrative_layers.config import Rewriter
from narrative_layers.rewrite.store import Reply
from narrative_layers.rewrite.tasks import Task

CHARACTERS_PER_TOKEN = 4
REPLY_TO_EXCERPT = 1.3
LOCAL_SECONDS_PER_TOKEN = 0.02  # SmolLM3-3B on two cores


def _tokens_and_cost(sent: int, received: int, rewriter: Rewriter) -> str:
    text = f"{sent:,} input and {received:,} output tokens"
    if prices := rewriter.prices:
        text += f", costing {(sent * prices.input + received * prices.output) / 1e6:,.2f}"
        text += " at your prices"
    return text


def expected_reply_tokens(missing: Sequence[Task]) -> int:
    return round(sum(len(t.excerpt) for t in missing) * REPLY_TO_EXCERPT / CHARACTERS_PER_TOKEN)


def local_minutes(missing: Sequence[Task]) -> int:
    return 1 + round(expected_reply_tokens(missing) * LOCAL_SECONDS_PER_TOKEN / 60)


def describe_plan(missing: Sequence[Task], rewriter: Rewriter) -> str:
    if not missing:
        return "0 requests are needed."
    characters = sum(len(m["content"]) for task in missing for m in task.request(0)["messages"])
    tokens = _tokens_and_cost(
        characters // CHARACTERS_PER_TOKEN, expected_reply_tokens(missing), rewriter
    )
    plan = (
        f"{len(missing):,} requests are needed, to {rewriter.model} "
        f"at {rewriter.base_url or 'a local server'}: about {tokens}. "
        "Each unusable reply adds one."
    )
    if rewriter.base_url is None:
        plan += (
            "\nThe model is downloaded if it is not cached. At the default model's size (6.2 GB), "
            f"generating takes about {local_minutes(missing)} min on two CPU cores."
        )
    return plan


def describe_usage(replies: Sequence[Reply], rewriter: Rewriter) -> str:
    sent = sum(reply.prompt_tokens or 0 for reply in replies)
    received = sum(reply.completion_tokens or 0 for reply in replies)
    usage = f"Stored {len(replies):,} new replies: {_tokens_and_cost(sent, received, rewriter)}."
    if uncounted := sum(reply.prompt_tokens is None for reply in replies):
        usage += f" The server gave no token counts for {uncounted:,} of them."
    return usage
