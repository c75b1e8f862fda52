"""One forward pass for every architecture, pooled at every layer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from narrative_layers.embed.attention import use_onednn_attention
from narrative_layers.embed.batching import large_batches_in_turn, small_batches_in_parallel
from narrative_layers.embed.first_token import skip_unused_tokens
from narrative_layers.errors import UserError, first_line
from narrative_layers.models.onednn import is_faster, pack_linear_layers

Tokens = list[int]
Pooled = dict[str, NDArray[np.float32]]  # by pooling: layers x texts x dimensions
Batch = tuple[list[int], Pooled]  # positions among the texts given, and their vectors

UNSTATED_MAX_LENGTH = 512
ROUNDING = 1e-5
SAMPLE = "It was the best of times, it was the worst of times."


def _load(folder: Path, random_seed: int | None) -> Any:
    options: dict[str, Any] = {"trust_remote_code": False, "dtype": torch.float32}
    missing: list[str] = []
    if random_seed is None:
        model, info = transformers.AutoModel.from_pretrained(
            folder, output_loading_info=True, **options
        )
        missing = sorted(info["missing_keys"])
    else:
        torch.manual_seed(random_seed)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model = transformers.AutoModel.from_config(config, **options)
    if used := [key for key in missing if not key.startswith(("pooler.", "decoder."))]:
        raise ValueError(f"it has no weights for {used[0]}, which would be random")
    # A checkpoint of T5's encoder alone still loads with a decoder.
    if model.config.is_encoder_decoder or (hasattr(model, "encoder") and hasattr(model, "decoder")):
        model = model.get_encoder()
    model.config.use_cache = False
    return model.eval()


def _longest_input(tokenizer: Any, model: Any) -> int:
    limits = [tokenizer.model_max_length]
    if positions := getattr(model.config.get_text_config(), "max_position_embeddings", None):
        # RoBERTa's positions start after its padding index.
        table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
        padding = getattr(table, "padding_idx", None)
        limits.append(positions - (0 if padding is None else padding + 1))
    return min((limit for limit in limits if 0 < limit < 10**9), default=UNSTATED_MAX_LENGTH)


class Embedder:
    def __init__(
        self,
        folder: Path,
        device: str = "cpu",
        precision: str = "float32",
        max_length: int | None = None,
        random_seed: int | None = None,
        cls_only: bool = False,
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False, truncation_side="right"
            )
            if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
                raise ValueError("it has no tokenizer files")
            self.model = _load(folder, random_seed)
        except Exception as error:  # safetensors' and tokenizers' errors share no base class
            cause = first_line(error)
            raise UserError(f"encoders: the model in {folder} cannot be loaded: {cause}") from None
        self._added_tokens = self.tokenizer("")["input_ids"]
        longest = _longest_input(self.tokenizer, self.model)
        self.max_length = min(longest, max_length or longest)
        self.device, self.dtype = device, torch.float32  # bfloat16's rounding would blur the trial
        self.model.to(device)
        self.causal = self._reads_left_to_right()
        self.may_pad = self._ignores_padding()
        self.dtype = getattr(torch, precision)
        if device == "cpu":
            self._tune_for_cpu(cls_only)

    def _reads_left_to_right(self) -> bool:
        """Whether the first token's vector stays the same when later tokens change."""
        [ids], _ = self.tokenize([SAMPLE])
        self.causal = False
        one, other = (
            self.forward([tokens], ["cls"])["cls"][-1, 0]
            for tokens in (ids, [ids[0], *[ids[1]] * (len(ids) - 1)])
        )
        return bool(np.linalg.norm(one - other) <= ROUNDING * np.linalg.norm(one))

    def _ignores_padding(self) -> bool:
        """Convolutions and Fourier transforms (ConvBERT, MobileBERT, FNet) reach past the mask."""
        [short, long], _ = self.tokenize([SAMPLE[:10], SAMPLE])
        try:
            alone = self.forward([short], ["mean"])["mean"][:, 0]
            padded = self.forward([short, long], ["mean"])["mean"][:, 0]
        except UserError:  # it may still serve for another pooling
            return False
        change, size = (np.linalg.norm(x, axis=-1) for x in (padded - alone, alone))
        return len(short) < len(long) and bool((change <= ROUNDING * size).all())

    def _tune_for_cpu(self, cls_only: bool) -> None:
        if not is_faster(self.dtype):
            return
        pack_linear_layers(self.model, self.dtype)
        if self.dtype == torch.bfloat16:
            use_onednn_attention(self.model)
        if cls_only:
            # Two different texts, since some models (Longformer) put the tokens on the first axis.
            [ids], _ = self.tokenize([SAMPLE])
            sample = [ids, [ids[0], *ids[-2:0:-1], ids[-1]]]
            skip_unused_tokens(self.model, lambda: self.forward(sample, ["cls"])["cls"])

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
        schedule = small_batches_in_parallel if self.device == "cpu" else large_batches_in_turn
        return schedule(
            lambda batch: self.forward([tokens[i] for i in batch], poolings),
            [len(ids) for ids in tokens],
            self.may_pad,
        )

    @torch.inference_mode()
    def forward(self, batch: Sequence[Tokens], poolings: Sequence[str]) -> Pooled:
        # Padding goes on the right, where it shifts no position.
        width, pad = max(map(len, batch)), self.tokenizer.pad_token_id or 0
        ids = torch.tensor([t + [pad] * (width - len(t)) for t in batch], device=self.device)
        lengths = torch.tensor([len(t) for t in batch], device=self.device)
        mask = torch.arange(width, device=self.device) < lengths[:, None]
        with torch.autocast(self.device, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            output = self.model(
                input_ids=ids, attention_mask=mask.long(), output_hidden_states=True
            )
        if self.causal:
            # Such a model parks a huge activation on its first position. In a mean, that would
            # measure 1 / length. A text of one token has nothing else to give.
            mask[:, 0] = lengths == 1
        pooled = {}
        for pooling in poolings:
            if pooling != "cls" and any(s.shape[1] < width for s in output.hidden_states):
                raise UserError("poolings: this model merges tokens in later layers. Use [cls].")
            layers = [_pool(pooling, s.float(), mask, lengths) for s in output.hidden_states]
            if len({layer.shape for layer in layers}) > 1:
                raise UserError("encoders: this model's layers differ in width. Choose another.")
            pooled[pooling] = torch.stack(layers).cpu().numpy()
            if not np.isfinite(pooled[pooling]).all():
                raise UserError("The encoder gave NaN or infinity. Use precision: float32.")
        return pooled


def _pool(
    pooling: str, states: torch.Tensor, mask: torch.Tensor, lengths: torch.Tensor
) -> torch.Tensor:
    if pooling == "cls":
        return states[:, 0]
    if pooling == "last":
        return states[torch.arange(len(states), device=states.device), lengths - 1]
    return states.masked_fill(~mask[..., None], 0).sum(1) / mask.sum(1, keepdim=True)
