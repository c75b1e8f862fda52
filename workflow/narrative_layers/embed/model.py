"""One forward pass for every architecture, pooled at every layer."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from narrative_layers.embed.attention import use_onednn_attention
from narrative_layers.embed.batching import large_batches_in_turn, small_batches_in_parallel
from narrative_layers.embed.first_token import skip_unused_tokens
from narrative_layers.embed.loading import load, longest_input, longest_trained_on
from narrative_layers.embed.rounding import is_close
from narrative_layers.embed.taps import Taps
from narrative_layers.errors import UserError, first_line
from narrative_layers.models.devices import CPU, Device
from narrative_layers.models.packing import WideningLinear, best_layer, pack_linear_layers
from narrative_layers.models.widening import widen

Tokens = list[int]
Pooled = dict[str, NDArray[np.float32]]  # by pooling: layers x texts x dimensions
Batch = tuple[list[int], Pooled]  # positions among the texts given, and their vectors

# How far rounding can move a vector, as a share of its length.
ROUNDING = {torch.float32: 1e-5, torch.bfloat16: 3e-2}
SAMPLE = "It was the best of times, it was the worst of times."


class Embedder:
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
        self._added_tokens = self.tokenizer("")["input_ids"]
        longest = longest_input(self.tokenizer, self.model)
        self.max_length = min(longest, max_length or longest_trained_on(folder) or longest)

        packed = best_layer(stored) if device == CPU else None
        self.dtype = torch.float32 if packed is WideningLinear else stored  # of the products
        if packed:
            pack_linear_layers(self.model, packed)
            if self.dtype == torch.bfloat16:
                use_onednn_attention(self.model)
        if self.dtype == torch.bfloat16:
            widen(self.model, matrices=False)

        [ids], _ = self.tokenize([SAMPLE])
        try:
            self.taps = Taps(self.model, partial(self._run, *self._padded([ids], None)))
        except (AttributeError, TypeError, ValueError) as error:
            raise UserError(
                f"encoders: the model in {folder} does not run on text alone "
                f"({first_line(error)}). Choose another."
            ) from None
        self.causal = False  # until the trial, which pools, has shown otherwise
        self.layers = len(self.forward([ids], ["cls"])["cls"])
        self.causal = self._reads_left_to_right(ids)
        self.may_pad = self._ignores_padding(ids)
        if device == CPU and cls_only:
            # Two different texts, since some models (Longformer) put the tokens on the first axis.
            sample = [ids, [ids[0], *ids[-2:0:-1], ids[-1]]]
            skip_unused_tokens(self.model, self.dtype, lambda: self.forward(sample, ["cls"])["cls"])

    def _reads_left_to_right(self, ids: Tokens) -> bool:
        """Whether the first token's vector stays the same when later tokens change."""
        texts = [ids, [ids[0], *[ids[1]] * (len(ids) - 1)]]
        # The same batch in another order is rounded alike, so the test is sharp in bfloat16 too.
        one, other = (self.forward(batch, ["cls"])["cls"][-1, 0] for batch in (texts, texts[::-1]))
        return is_close(one, other, ROUNDING[torch.float32])

    def _ignores_padding(self, long: Tokens) -> bool:
        """Convolutions and Fourier transforms (ConvBERT, MobileBERT, FNet) reach past the mask."""
        [short], _ = self.tokenize([SAMPLE[:10]])
        try:
            alone, padded, padded_otherwise = (
                self.forward(batch, ["mean"], pad)["mean"][:, 0]
                for batch, pad in (([short], None), ([short, long], None), ([short, long], long[1]))
            )
        except UserError:  # it may still serve for another pooling
            return False
        # Batches of one shape are rounded alike, so the second test is sharp in bfloat16 too.
        return (
            len(short) < len(long)
            and is_close(alone, padded, ROUNDING[self.dtype])
            and is_close(padded, padded_otherwise, ROUNDING[torch.float32])
        )

    def tokenize(self, texts: Sequence[str]) -> tuple[list[Tokens], list[bool]]:
        """Each text's tokens, and whether it was truncated."""
        tokens: list[Tokens] = self.tokenizer(list(texts))["input_ids"]
        truncated = [len(ids) > self.max_length for ids in tokens]
        for i in np.flatnonzero(truncated).tolist():
            cut = self.tokenizer(texts[i], truncation=True, max_length=self.max_length)
            tokens[i] = cut["input_ids"]
        return tokens, truncated

    def count_unknown(self, tokens: Tokens) -> tuple[int, int]:
        """How many of a text's own tokens are unknown to the encoder, and how many it has."""
        added, unknown = self._added_tokens, self.tokenizer.unk_token_id
        # In some models, the start token that is added to every text is the unknown token.
        return max(0, tokens.count(unknown) - added.count(unknown)), max(
            1, len(tokens) - len(added)
        )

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
            # Such a model parks a huge activation on its first position. In a mean, that would
            # measure 1 / length. A text of one token has nothing else to give.
            averaged[:, 0] = lengths == 1

        def pool(states: Tensor) -> Tensor:
            each = [_pool(pooling, states, averaged, lengths) for pooling in poolings]
            return torch.stack(each).to(ids.device)

        layers = self.taps.each_layer(partial(self._run, ids, mask), pool)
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
