"""bfloat16 attention on oneDNN. On AMD processors, torch's fused kernel is far slower."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "onednn"
MAX_TOKENS = 1024  # the scores' memory grows with the square
_UNSEEN = -1e30


def attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    **options: Any,
) -> tuple[Tensor, None]:
    """Plain, masked and causal attention. Any other kind goes to transformers."""
    tokens, width = query.shape[2:]
    if (
        (attention_mask is not None and attention_mask.dtype != torch.bool)
        or any(options.get(name) is not None for name in ("position_bias", "softcap"))
        or query.shape != key.shape
        or tokens > MAX_TOKENS
    ):
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    scaled = query * (options.get("scaling") or width**-0.5)
    scores = scaled.contiguous() @ key.contiguous().mT
    causal = options.get("is_causal")
    if attention_mask is not None:
        # A finite value: a padding token in a sliding window may see nothing at all.
        scores += torch.where(attention_mask, 0, _UNSEEN).to(scores.dtype)
    elif getattr(module, "is_causal", True) if causal is None else causal:
        scores += scores.new_full((tokens, tokens), _UNSEEN).triu(1)
    weights = scores.to_mkldnn().softmax(-1).to_dense()
    return (weights @ value).transpose(1, 2).contiguous(), None


def use_onednn_attention(model: Any) -> None:
    on_amd = "AMD" in torch.cpu.get_capabilities()["cpu_name"]
    if on_amd and model.config._attn_implementation == "sdpa":
        AttentionInterface.register(NAME, attend)
        AttentionMaskInterface.register(NAME, sdpa_mask)
        model.set_attn_implementation(NAME)
