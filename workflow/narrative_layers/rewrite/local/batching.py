"""Schedule the local rewriter's replies by continuous batching: each step adds a token to every
reply, and new requests join at once. To prefill a prompt is to read it into the KV cache."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from narrative_layers.rewrite.local.attention import PROMPT, Chunk, KVCache, forward_chunks
from narrative_layers.rewrite.local.sampling import Sampler

PREFILL_TOKENS_PER_STEP = 512
MAX_GROUP_SIZE = 16  # a reply is scored against all its group's keys, though most are then masked
MAX_CACHE_BYTES = 6 * 10**9  # of keys and values, if every reply ran to its limit
IDLE_PROMPTS = 4  # finished prompts stay cached, for retries and for the excerpt's next style


@dataclass(eq=False)
class Sequence:
    """A reply that is being generated."""

    number: int
    prompt: list[int]
    limit: int
    sampler: Sampler
    output: list[int] = field(default_factory=list)


@dataclass(eq=False)
class _Group:
    """The replies to one prompt, which share a KV cache. The prompt's last token is not shared:
    each reply processes it, to get the logits for its own first token."""

    prompt: list[int]
    cache: KVCache
    sequences: list[Sequence] = field(default_factory=list)
    joined: int = 0  # finished replies count too, since their keys stay in the cache

    @property
    def to_prefill(self) -> list[int]:
        return self.prompt[len(self.cache.prompt) : -1]

    def reserved(self) -> int:
        """The tokens that the cache would hold if every reply ran to its limit."""
        to_write = sum(sequence.limit - len(sequence.output) for sequence in self.sequences)
        return len(self.cache.owners) + len(self.to_prefill) + to_write

    def chunk(self) -> tuple[Chunk, list[Sequence]]:
        """This step's tokens, and the replies that advance: none until the prompt is read."""
        prefill, start = self.to_prefill[:PREFILL_TOKENS_PER_STEP], len(self.cache.prompt)
        decoding = self.sequences if prefill == self.to_prefill else []
        tokens = prefill + [(sequence.output or sequence.prompt)[-1] for sequence in decoding]
        owners = [PROMPT] * len(prefill) + [sequence.number for sequence in decoding]
        positions = list(range(start, start + len(prefill)))
        positions += [len(sequence.prompt) - 1 + len(sequence.output) for sequence in decoding]
        return Chunk(self.cache, tokens, owners, positions), decoding


class SharedBatch:
    """Reads each prompt once, and all replies' tokens in one forward pass."""

    # Most of a step goes to reading the weights, so this many replies cost about as much as one.
    free_batch_size = 6

    def __init__(self, model: Any) -> None:
        self.model = model
        self.room = MAX_CACHE_BYTES
        if model.device.type == "cuda":
            self.room = min(self.room, torch.cuda.mem_get_info(model.device)[0] // 2)
        self.bytes_per_token = 0  # until the first step has shown it
        self.groups: list[_Group] = []
        self.idle: list[KVCache] = []

    def step(self, sequences: list[Sequence]) -> dict[Sequence, Tensor]:
        """The logits for the next token of each sequence, except those that are still waiting."""
        for group in list(self.groups):
            group.sequences = [sequence for sequence in group.sequences if sequence in sequences]
            if not group.sequences:
                self.groups.remove(group)
                prompt = group.cache.prefix(len(group.cache.prompt))
                self.idle = [prompt, *self.idle][:IDLE_PROMPTS]
        started = {sequence for group in self.groups for sequence in group.sequences}
        for sequence in sequences:
            if sequence not in started:
                self._admit(sequence)
        chunks, decoding = zip(*(group.chunk() for group in self.groups), strict=True)
        logits = forward_chunks(self.model, chunks)
        self.bytes_per_token = chunks[0].cache.bytes_per_token()
        return dict(zip((sequence for each in decoding for sequence in each), logits, strict=True))

    def _admit(self, sequence: Sequence) -> None:
        """Put the sequence in a group, unless it has to wait for memory or for another prompt."""
        groups = (g for g in self.groups if g.prompt == sequence.prompt)
        group = next((g for g in groups if g.joined < MAX_GROUP_SIZE), None)
        held = sum(g.reserved() for g in self.groups) + sum(len(c.prompt) for c in self.idle)
        needed = sequence.limit + (0 if group else len(sequence.prompt))
        if self.groups and (held + needed) * self.bytes_per_token > self.room:
            return
        if group is None:
            # Prompts are read one after another, so that each can copy its start from the last.
            if any(g.to_prefill for g in self.groups):
                return
            known = [KVCache(), *self.idle, *(g.cache for g in self.groups)]
            nearest = max(known, key=lambda cache: cache.common_prefix_length(sequence.prompt))
            shared = nearest.common_prefix_length(sequence.prompt[:-1])
            group = _Group(sequence.prompt, nearest.prefix(shared))
            self.groups.append(group)
        group.sequences.append(sequence)
        group.joined += 1


class OneAtATime:
    """For the architectures that cannot share a prompt. It uses the model's own cache."""

    free_batch_size = 1

    def __init__(self, model: Any) -> None:
        self.model = model
        self.sequence: Sequence | None = None
        self.cache: Any = None

    def step(self, sequences: list[Sequence]) -> dict[Sequence, Tensor]:
        if self.sequence is None or self.sequence not in sequences:
            self.sequence, self.cache = sequences[0], None
        tokens = (
            self.sequence.output[-1:]
            if self.cache is not None
            else self.sequence.prompt + self.sequence.output
        )
        ids = torch.tensor([tokens], device=self.model.device)
        output = self.model(input_ids=ids, cache=self.cache, use_cache=True)
        self.cache = output.get("cache")
        return {self.sequence: output.logits[0, -1].float().cpu()}
