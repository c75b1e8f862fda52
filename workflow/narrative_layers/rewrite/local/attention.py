"""Attention for many replies to one prompt, whose keys and values are cached once.

The model gets the new tokens of all prompts and replies as one row. This module plugs into
transformers' `AttentionInterface`. It keeps one KV cache for each prompt, in which every token has
an owner: the prompt, or one of its replies. A token attends to the prompt and to its own reply.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from narrative_layers.models.devices import is_out_of_memory

NAME = "shared_prompts"
PROMPT = -1  # the owner of the tokens that every reply sees
_SPARE_TOKENS = 256


class KVCache:
    """The keys and values of one prompt and its replies, in the order in which they were read."""

    def __init__(self) -> None:
        self.prompt: list[int] = []  # as much of it as the model has processed
        self.owners = self.positions = torch.zeros(0, dtype=torch.long)
        self.layers: dict[int, Tensor] = {}  # each is (keys, values) x heads x tokens x width

    def common_prefix_length(self, prompt: list[int]) -> int:
        same = [own == other for own, other in zip(self.prompt, prompt, strict=False)]
        return [*same, False].index(False)

    def bytes_per_token(self) -> int:
        return sum(cached[:, :, 0].nbytes for cached in self.layers.values())

    def prefix(self, count: int) -> KVCache:
        """A copy of the prompt's start, for another prompt that starts in the same way."""
        start = KVCache()
        start.prompt = self.prompt[:count]
        start.owners, start.positions = self.owners[:count], self.positions[:count]
        start.layers = {n: cached[:, :, :count].clone() for n, cached in self.layers.items()}
        return start

    def store(self, layer: int, new: Tensor) -> Tensor:
        """Add this step's keys and values in place, and return them all."""
        end = len(self.owners)
        start, cached = end - new.shape[2], self.layers.get(layer)
        if cached is None or cached.shape[2] < end:
            larger = new.new_empty(*new.shape[:2], end + _SPARE_TOKENS, new.shape[3])
            if cached is not None:
                larger[:, :, :start] = cached[:, :, :start]
            cached = self.layers[layer] = larger
        cached[:, :, start:end] = new
        return cached[:, :, :end]


@dataclass
class Chunk:
    """The tokens that one KV cache gains in one step."""

    cache: KVCache
    tokens: list[int]
    owners: list[int]  # PROMPT, or a reply's number
    positions: list[int]
    masks: dict[tuple[Any, ...], Tensor] = field(default_factory=dict)

    def mask(self, window: int | None, heads: int, like: Tensor) -> Tensor:
        """Added to the attention scores: new tokens x all tokens, repeated for each head."""
        if (key := (window, heads, like.device)) not in self.masks:
            owners, positions, new = self.cache.owners, self.cache.positions, len(self.tokens)
            back = positions[-new:, None] - positions
            seen = ((owners == PROMPT) | (owners == owners[-new:, None])) & (back >= 0)
            if window:
                seen &= back < window
            self.masks[key] = torch.where(seen, 0, -torch.inf).repeat(heads, 1).to(like)
        return self.masks[key]


@dataclass
class _Step:
    chunks: Sequence[Chunk]
    layer: int = 0  # counts the calls of attention in this forward pass


def _attention(rows: Tensor, keys: Tensor, values: Tensor, mask: Tensor, options: Any) -> Tensor:
    scale = options.get("scaling") or rows.shape[-1] ** -0.5
    cap, sinks = options.get("softcap"), options.get("s_aux")
    if cap is None and sinks is None:
        return scaled_dot_product_attention(rows, keys, values, mask, scale=scale)
    # torch's kernel knows neither Gemma 2's cap on the scores nor gpt-oss's sinks, which are
    # learned scores that take a share of the attention from the tokens.
    scores = (rows @ keys.mT).float() * scale
    scores = mask + (scores if cap is None else cap * (scores / cap).tanh())
    total = scores.logsumexp(-1, keepdim=True)
    if sinks is not None:
        each_row = sinks.float().repeat_interleave(total.numel() // len(sinks))
        total = total.logaddexp(each_row.view_as(total))
    weights: Tensor = (scores - total).exp()
    return weights.to(values.dtype) @ values


def _shared_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    step: _Step,
    **options: Any,
) -> tuple[Tensor, None]:
    if options.get("position_bias") is not None:
        raise NotImplementedError("another kind of attention")
    step.layer += 1
    # On AMD processors, torch's attention is far slower in 16 bits.
    dtype = torch.float32 if query.device.type == "cpu" else query.dtype
    sizes = [len(chunk.tokens) for chunk in step.chunks]
    heads, width = query.shape[1], query.shape[3]
    queries, pairs = query.to(dtype).split(sizes, 2), torch.cat([key, value]).to(dtype)
    parts = []
    for chunk, own, new in zip(step.chunks, queries, pairs.split(sizes, 2), strict=True):
        cached = chunk.cache.store(step.layer, new)
        # Grouped-query heads are stacked as rows of one head, so that their keys are read once.
        rows = own.reshape(1, key.shape[1], -1, width)
        mask = chunk.mask(options.get("sliding_window"), heads // key.shape[1], rows)
        output = _attention(rows, cached[:1], cached[1:], mask, options)
        parts.append(output.reshape(1, heads, -1, width))
    return torch.cat(parts, 2).transpose(1, 2).to(value.dtype).contiguous(), None


def forward_chunks(model: Any, chunks: Sequence[Chunk]) -> Tensor:
    """One forward pass. Returns the logits that follow each reply's token."""
    for chunk in chunks:
        cache = chunk.cache
        cache.prompt += [t for t, o in zip(chunk.tokens, chunk.owners, strict=True) if o == PROMPT]
        cache.owners = torch.cat([cache.owners, torch.tensor(chunk.owners)])
        cache.positions = torch.cat([cache.positions, torch.tensor(chunk.positions)])
    tokens, owners, positions = (
        torch.tensor([x for chunk in chunks for x in getattr(chunk, name)], device=model.device)
        for name in ("tokens", "owners", "positions")
    )
    # A list, unlike a tensor, indexes on any GPU. Some kernels fail if it is empty.
    wanted = (owners != PROMPT).nonzero()[:, 0].tolist()
    logits: Tensor = model(
        input_ids=tokens[None],
        position_ids=positions[None],
        use_cache=False,
        logits_to_keep=wanted or [0],
        step=_Step(chunks),
    ).logits
    return logits[0, : len(wanted)].float().cpu()


def use_shared_attention(model: Any, sample: list[int]) -> bool:
    """Switch the model to this attention, if it then gives what its own attention does.

    Models with recurrent or convolutional layers do not.
    """
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ())
    if not model.is_backend_compatible() or kinds - {"full_attention", "sliding_attention"}:
        return False
    has_window = getattr(config, "sliding_window", None) and kinds != {"full_attention"}
    expected = model(torch.tensor([sample], device=model.device)).logits[0, -1].float().cpu()
    own, cache, last = model.config._attn_implementation, KVCache(), len(sample) - 1
    prompt = Chunk(cache, sample[:-1], [PROMPT] * last, list(range(last)))
    AttentionInterface.register(NAME, _shared_attention)
    try:
        model.set_attn_implementation(NAME)
        forward_chunks(model, [prompt])
        # Two replies at once: the second ends the sample, and must not be disturbed by the first.
        _, found = forward_chunks(
            model, [Chunk(cache, [sample[0], sample[-1]], [0, 1], [last] * 2)]
        )
        rounding = 1e-4 if model.dtype == torch.float32 else 5e-2
        # Some models apply their window through their own mask, which a short sample cannot show.
        hides_window = has_window and not any(window for window, *_ in prompt.masks)
        # A shift of all logits changes no probability, and in 16 bits it is most of the rounding.
        found, expected = found - found.mean(), expected - expected.mean()
        change = float((found - expected).norm() / expected.norm())
        if not hides_window and change <= rounding:
            return True
        cause = "it applies its own window" if hides_window else f"its logits moved by {change:.1%}"
        print(f"The model cannot share prompts: {cause}")
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        if is_out_of_memory(error):
            raise
        print(f"The model cannot share prompts: {error!r}")
    model.set_attn_implementation(own)
    return False
