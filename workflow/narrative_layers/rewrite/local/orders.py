"""A chat request, in the terms of the local model."""

import json
from typing import Any

from openai.types.chat.completion_create_params import CompletionCreateParamsBase

from narrative_layers.errors import UserError
from narrative_layers.rewrite.local.messages import Order
from narrative_layers.rewrite.tasks import LIMIT_FIELDS, Request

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


def as_order(number: int, body: Request, usual_limit: int) -> Order:
    try:
        sampling: dict[str, Any] = json.loads(body.get("generation_config", "{}"))
        sampling |= {name: body[name] for name in SAMPLING if name in body}
        return Order(
            number=number,
            messages=body["messages"],
            limit=next((int(body[name]) for name in LIMIT_FIELDS if name in body), usual_limit),
            seed=int(body["seed"]) if "seed" in body else None,
            sampling={k: float(v) if k in _REAL else v for k, v in sampling.items()},
            template=dict(body.get("chat_template_kwargs", {})),
        )
    except (TypeError, ValueError) as error:
        raise UserError(f"rewriter.parameters has a value of the wrong kind: {error}") from None
