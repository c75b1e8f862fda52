"""Run an encoder on texts, and pool its tokens into one vector for each text at every layer."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from narrative_layers.embed.batching import large_batches_in_turn, small_batches_in_parallel
from narrative_layers.embed.cache import TokenCounts
from narrative_layers.embed.hooks import LayerHooks
from narrative_layers.embed.loading import load, longest_input, longest_trained_on
from narrative_layers.embed.trials import Tokens as Tokens
from narrative_layers.embed.trials import Vectors, ignores_padding, is_causal, skip_unused_tokens
from narrative_layers.errors import UserError, first_line
from narrative_layers.models.devices import CPU, Device
from narrative_layers.models.packing import FbgemmLinear, fastest_linear, pack_linear_layers, upcast

Pooled = dict[str, Vectors]  # by pooling
Batch = tuple[list[int], Pooled]  # positions among the texts given, and their vectors

SAMPLE = "It was the best of times, it was the worst of times."


class Embedder:
    """An encoder, loaded and ready to turn tokens into one vector for each text and layer."""

    def __init__(
        self,
        folder: Path,
        device: Device = CPU,
        precision: str = "float32",
        max_length: int | None = None,
        random_seed: int | None = None,
        cls_only: bool = False,
    ) -> None:
        self.device, stored = device, getattr(torch, precision)
        self.tokenizer, self.model = load(folder, device, stored, random_seed)
        longest = longest_input(self.tokenizer, self.model)
        self.max_length = min(longest, max_length or longest_trained_on(folder) or longest)

        # On a CPU, linear layers are swapped for faster ones. Fbgemm's always compute in float32.
        packed = fastest_linear(stored) if device == CPU else None
        self.dtype = torch.float32 if packed is FbgemmLinear else stored  # of the products
        if packed:
            pack_linear_layers(self.model, packed)
        if self.dtype == torch.bfloat16:
            upcast(self.model, matrices=False)

        [ids, short], _ = self.tokenize([SAMPLE, SAMPLE[:10]])
        try:
            self.hooks = LayerHooks(self.model, partial(self._run, *self._padded([ids], None)))
        except (AttributeError, TypeError, ValueError) as error:
            raise UserError(
                f"encoders: the model in {folder} does not run on text alone "
                f"({first_line(error)}). Choose another."
            ) from None

        def first_tokens(batch: list[Tokens]) -> Vectors:
            return self.forward(batch, ["cls"])["cls"]

        def means(batch: list[Tokens], pad: int | None) -> Vectors:
            return self.forward(batch, ["mean"], pad)["mean"]

        # Trial runs show whether the model reads left to right, and whether padding disturbs it.
        self.causal = False  # needs a value already, because `is_causal` calls `forward`
        self.causal = is_causal(first_tokens, ids)
        self.layers = len(first_tokens([ids]))
        self.may_pad = ignores_padding(means, short, ids, self.dtype)
        if device == CPU and cls_only:
            skip_unused_tokens(self.model, first_tokens, ids, self.dtype)

    def tokenize(self, texts: Sequence[str]) -> tuple[list[Tokens], list[TokenCounts]]:
        tokens: list[Tokens] = self.tokenizer(list(texts))["input_ids"]
        # In some models, the start token that is added to every text is the unknown token.
        added, unknown = self.tokenizer("")["input_ids"], self.tokenizer.unk_token_id
        counts = []
        for i, text in enumerate(texts):
            if truncated := len(tokens[i]) > self.max_length:
                cut = self.tokenizer(text, truncation=True, max_length=self.max_length)
                tokens[i] = cut["input_ids"]
            unknowns = max(0, tokens[i].count(unknown) - added.count(unknown))
            counts.append(TokenCounts(truncated, unknowns, max(1, len(tokens[i]) - len(added))))
        return tokens, counts

    def embed(self, tokens: Sequence[Tokens], poolings: Sequence[str]) -> Iterator[Batch]:
        """Batches, longest first."""
        schedule = small_batches_in_parallel if self.device == CPU else large_batches_in_turn
        return schedule(
            lambda batch: self.forward([tokens[i] for i in batch], poolings),
            [len(ids) for ids in tokens],
            self.may_pad,
        )

    def _padded(self, batch: Sequence[Tokens], pad: int | None) -> tuple[Tensor, Tensor]:
        """The tokens and their mask. Padding goes on the right, where it shifts no position."""
        width = max(map(len, batch))
        pad = (self.tokenizer.pad_token_id or 0) if pad is None else pad
        ids = torch.tensor([t + [pad] * (width - len(t)) for t in batch])
        mask = torch.arange(width) < torch.tensor([len(t) for t in batch])[:, None]
        return ids.to(self.model.device), mask.to(self.model.device)

    @torch.inference_mode()
    def _run(self, ids: Tensor, mask: Tensor, keep_states: bool) -> Any:
        with torch.autocast(self.device.kind, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            return self.model(
                input_ids=ids, attention_mask=mask.long(), output_hidden_states=keep_states
            )

    @torch.inference_mode()
    def forward(
        self, batch: Sequence[Tokens], poolings: Sequence[str], pad: int | None = None
    ) -> Pooled:
        ids, mask = self._padded(batch, pad)
        lengths, averaged = mask.sum(1), mask.clone()
        if self.causal:
            # A causal model has a huge activation at its first position, which would make the mean
            # measure 1 / length. So that position is left out, unless it is the only one.
            averaged[:, 0] = lengths == 1

        def pool(states: Tensor) -> Tensor:
            each = [_pool(pooling, states, averaged, lengths) for pooling in poolings]
            return torch.stack(each).to(ids.device)

        layers = self.hooks.each_layer(partial(self._run, ids, mask), pool)
        if len({layer.shape for layer in layers}) > 1:
            raise UserError("encoders: this model's layers differ in width. Choose another.")
        pooled = torch.stack(list(layers), dim=1).cpu().numpy()
        if not np.isfinite(pooled).all():
            raise UserError("The encoder gave NaN or infinity. Use precision: float32.")
        return dict(zip(poolings, pooled, strict=True))


def _pool(pooling: str, states: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
    if pooling == "cls":
        return states[:, 0].float()
    if states.shape[1] < mask.shape[1]:
        raise UserError("poolings: this model merges tokens in later layers. Use [cls].")
    # A model that is spread over several GPUs has its later layers on another than the mask.
    mask, lengths = mask.to(states.device), lengths.to(states.device)
    if pooling == "last":
        return states[torch.arange(len(states), device=states.device), lengths - 1].float()
    own = states[:, : mask.shape[1]].float()  # some models add padding of their own
    return own.masked_fill(~mask[..., None], 0).sum(1) / mask.sum(1, keepdim=True)
