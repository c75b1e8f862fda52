"""Messages on the cost of rewriting: an estimate before the requests, and the usage after them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import factorial, prod

from narrative_layers.config import Rewriter
from narrative_layers.rewrite.cleaning import MARKER_INSTRUCTION
from narrative_layers.rewrite.store import Reply
from narrative_layers.rewrite.tasks import Task, by_rewriter

BYTES_PER_TOKEN = 4
REPLY_TO_EXCERPT = 1.3  # a reply's expected length, as a multiple of its excerpt's
LOCAL_SECONDS_PER_TOKEN = 0.045  # SmolLM3-3B, on two cores without bfloat16 arithmetic


def _tokens_and_cost(sent: int, received: int, rewriter: Rewriter) -> str:
    text = f"{sent:,} input and {received:,} output tokens"
    if prices := rewriter.prices:
        text += f", costing {(sent * prices.input + received * prices.output) / 1e6:,.2f}"
        text += " at your prices"
    return text


def expected_reply_tokens(missing: Sequence[Task]) -> int:
    size = sum(len(task.excerpt.encode()) for task in missing)
    return round(size * REPLY_TO_EXCERPT / BYTES_PER_TOKEN)


def _may_reason(rewriter: Rewriter) -> bool:
    turned_off = rewriter.parameters.get("reasoning_effort") == "none"
    return not (turned_off or rewriter.model.startswith("gpt-4"))


def describe_plan(missing: Sequence[Task]) -> str:
    return "\n".join(map(_plan_of_one_rewriter, by_rewriter(missing))) or "0 requests are needed."


def _plan_of_one_rewriter(missing: Sequence[Task]) -> str:
    rewriter, name = missing[0].rewriter, missing[0].group
    prompts = [m["content"] for task in missing for m in task.request(0)["messages"]]
    size = sum(len(prompt.encode()) for prompt in prompts) + len(missing) * len(MARKER_INSTRUCTION)
    tokens = _tokens_and_cost(size // BYTES_PER_TOKEN, expected_reply_tokens(missing), rewriter)
    where = f"at {rewriter.base_url}" if rewriter.base_url else "on this machine"
    plan = (
        f"{name and f'{name}: '}{len(missing):,} requests are needed, to {rewriter.model} "
        f"{where}: about {tokens}. "
        "Each unusable reply adds one."
    )
    if rewriter.base_url is None:
        minutes = 1 + round(expected_reply_tokens(missing) * LOCAL_SECONDS_PER_TOKEN / 60)
        plan += (
            "\nThe model is downloaded if it is not cached. At the default model's size (6.2 GB), "
            f"generating takes up to about {minutes} min on two CPU cores."
        )
    elif _may_reason(rewriter):
        plan += (
            "\nWarning: this leaves out reasoning tokens. If the model reasons, they are billed "
            "as output and count against rewriter.max_tokens. Many servers turn reasoning off "
            "with `parameters: {reasoning_effort: none}` under `rewriter:`."
        )
    return plan


def warn_of_small_design(tasks: Iterable[Task], style_factor: str, level: float) -> str:
    """Empty unless the tests of style cannot pass, whatever the texts say."""
    cells = {(task.narrative, task.author) for task in tasks}
    narratives_of = defaultdict(set)
    for narrative, author in cells:
        narratives_of[author].add(narrative)
    # The tests shuffle authors within each narrative. With n distinct results, p is at least 1/n.
    shuffles = prod(map(factorial, Counter(narrative for narrative, _ in cells).values()))
    # Authors who have the same narratives can trade names without changing any result.
    renamings = prod(map(factorial, Counter(map(frozenset, narratives_of.values())).values()))
    labelings = shuffles // renamings
    if not cells or 1 / labelings < level:
        return ""
    return (
        f"Warning: the design is too small for any test of style to pass. No p-value can fall "
        f"below 1/{labelings}, and one must be under {level}. "
        f"Add narratives or {style_factor}s; repeats do not help."
    )


def describe_usage(replies: Sequence[Reply], rewriter: Rewriter) -> str:
    sent = sum(reply.prompt_tokens or 0 for reply in replies)
    received = sum(reply.completion_tokens or 0 for reply in replies)
    usage = f"Stored {len(replies):,} new replies: {_tokens_and_cost(sent, received, rewriter)}."
    if uncounted := sum(reply.prompt_tokens is None for reply in replies):
        usage += f" The server gave no token counts for {uncounted:,} of them."
    return usage
