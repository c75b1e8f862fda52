"""What passes between the workflow and the model's process, as lines of JSON: [kind, content].

To the model go ["request", GenerationRequest] and ["cancel", number]. Back come ["completion",
Completion], ["step", Step], ["overflow", number], ["warning", text] and ["error", text].
"""

from typing import Any, TypedDict


class GenerationRequest(TypedDict):
    number: int
    messages: list[dict[str, str]]
    limit: int
    seed: int | None
    sampling: dict[str, Any]  # settings of transformers' GenerationConfig
    template: dict[str, Any]  # arguments of the chat template


class Completion(TypedDict):
    number: int
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int


class Step(TypedDict):
    free_batch_size: int  # a step takes about as long for this many replies as for one
    lengths: list[tuple[int, int]]  # each unfinished reply's number, and its tokens so far
