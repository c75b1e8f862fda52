"""Write many replies at once, a token at each step. A new request joins at the next step."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from narrative_layers.rewrite.local.sampling import Sampler
from narrative_layers.rewrite.local.shared import PROMPT, Feed, Memory, read_together

PROMPT_TOKENS_A_STEP = 512
REPLIES_A_GROUP = 16  # each also multiplies with the others' keys, before they are masked
HELD_BYTES = 6 * 10**9  # of keys and values, if every reply ran to its limit
IDLE_PROMPTS = 4  # kept for retries, and for the same excerpt in the next style


@dataclass(eq=False)
class Draft:
    """A reply that is being written."""

    number: int
    prompt: list[int]
    limit: int
    sampler: Sampler
    written: list[int] = field(default_factory=list)


@dataclass(eq=False)
class _Group:
    """The replies to one prompt. Each of them starts by reading the prompt's last token."""

    prompt: list[int]
    memory: Memory
    drafts: list[Draft] = field(default_factory=list)
    joined: int = 0

    @property
    def unread(self) -> list[int]:
        return self.prompt[len(self.memory.prompt) : -1]

    def reserved(self) -> int:
        to_write = sum(draft.limit - len(draft.written) for draft in self.drafts)
        return len(self.memory.owners) + len(self.unread) + to_write

    def feed(self) -> tuple[Feed, list[Draft]]:
        reading, start = self.unread[:PROMPT_TOKENS_A_STEP], len(self.memory.prompt)
        writing = self.drafts if reading == self.unread else []
        tokens = reading + [(draft.written or draft.prompt)[-1] for draft in writing]
        owners = [PROMPT] * len(reading) + [draft.number for draft in writing]
        positions = list(range(start, start + len(reading)))
        positions += [len(draft.prompt) - 1 + len(draft.written) for draft in writing]
        return Feed(self.memory, tokens, owners, positions), writing


class SharedBatch:
    """Reads each prompt once, and all replies' tokens in one forward pass."""

    nearly_free = 6  # tokens: a step for this many waits for the weights, as one for a single does

    def __init__(self, model: Any) -> None:
        self.model = model
        self.room = HELD_BYTES
        if model.device.type == "cuda":
            self.room = min(self.room, torch.cuda.mem_get_info(model.device)[0] // 2)
        self.bytes_a_token = 0  # until the first step has shown it
        self.groups: list[_Group] = []
        self.idle: list[Memory] = []
        self.work_done = 0  # in tokens

    def step(self, drafts: list[Draft]) -> dict[Draft, Tensor]:
        """The logits for the next token of those drafts that have had their turn."""
        for group in list(self.groups):
            group.drafts = [draft for draft in group.drafts if draft in drafts]
            if not group.drafts:
                self.groups.remove(group)
                prompt = group.memory.first(len(group.memory.prompt))
                self.idle = [prompt, *self.idle][:IDLE_PROMPTS]
        started = {draft for group in self.groups for draft in group.drafts}
        for draft in drafts:
            if draft not in started:
                self._admit(draft)
        feeds, writing = zip(*(group.feed() for group in self.groups), strict=True)
        self.work_done += sum(len(feed.tokens) for feed in feeds)
        logits = read_together(self.model, feeds)
        self.bytes_a_token = feeds[0].memory.bytes_a_token()
        return dict(zip((draft for each in writing for draft in each), logits, strict=True))

    def _admit(self, draft: Draft) -> None:
        groups = (g for g in self.groups if g.prompt == draft.prompt)
        group = next((g for g in groups if g.joined < REPLIES_A_GROUP), None)
        held = sum(g.reserved() for g in self.groups) + sum(len(m.prompt) for m in self.idle)
        needed = draft.limit + (0 if group else len(draft.prompt))
        if self.groups and (held + needed) * self.bytes_a_token > self.room:
            return
        if group is None:
            # Prompts are read one after another, so that each can copy its start from the last.
            if any(g.unread for g in self.groups):
                return
            known = [Memory(), *self.idle, *(g.memory for g in self.groups)]
            nearest = max(known, key=lambda memory: memory.shared_with(draft.prompt))
            group = _Group(draft.prompt, nearest.first(nearest.shared_with(draft.prompt[:-1])))
            self.groups.append(group)
        group.drafts.append(draft)
        group.joined += 1


class OneAtATime:
    """For the architectures that cannot share a prompt. It uses the model's own cache."""

    nearly_free = 1

    def __init__(self, model: Any) -> None:
        self.model = model
        self.draft: Draft | None = None
        self.cache: Any = None
        self.work_done = 0  # in steps, so that one long prompt does not skew the pace

    def step(self, drafts: list[Draft]) -> dict[Draft, Tensor]:
        if self.draft is None or self.draft not in drafts:
            self.draft, self.cache = drafts[0], None
        tokens = (
            self.draft.written[-1:]
            if self.cache is not None
            else self.draft.prompt + self.draft.written
        )
        self.work_done += 1
        ids = torch.tensor([tokens], device=self.model.device)
        output = self.model(input_ids=ids, cache=self.cache, use_cache=True)
        self.cache = output.get("cache")
        return {self.draft: output.logits[0, -1].float().cpu()}
