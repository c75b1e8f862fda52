"""What passes between the workflow and the model's process, as lines of JSON: [kind, content]."""

from typing import Any, TypedDict


class Order(TypedDict):
    number: int
    messages: list[dict[str, str]]
    limit: int
    seed: int | None
    sampling: dict[str, Any]  # settings of transformers' GenerationConfig
    template: dict[str, Any]  # arguments of the chat template


class Written(TypedDict):
    number: int
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int


class Step(TypedDict):
    seconds: float
    tokens: int  # that went through the model, of prompts and of replies
    nearly_free: int  # the tokens that a step takes in about the time of one
    lengths: list[tuple[int, int]]  # each unfinished reply's number, and its tokens so far
