"""`transformers serve`, sampling with any model, faster on a CPU, and ending with its input.

The server runs its model in a spawned process that imports this module again, which is why
the adjustments are installed on import.
"""

import os
import sys
import threading
from typing import Any

import numpy as np
import torch
from transformers import AttentionInterface, ContinuousMixin
from transformers.generation.continuous_batching.cb_logits_processors import (
    ContinuousBatchingTopPLogitsWarper,
)
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from narrative_layers.models.onednn import pack_linear_layers


def attend_per_request(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **kwargs: Any,
) -> tuple[torch.Tensor, None]:
    """Skip the masked products between different requests, which grow with the batch squared."""
    if query.device.type != "cpu" or attention_mask is None or "cu_seq_lens_q" not in kwargs:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **kwargs)
    queries, keys = kwargs["cu_seq_lens_q"].tolist(), kwargs["cu_seq_lens_k"].tolist()
    parts = [
        sdpa_attention_forward(
            module,
            query[:, :, q_start:q_end],
            key[:, :, k_start:k_end],
            value[:, :, k_start:k_end],
            attention_mask[..., q_start:q_end, k_start:k_end],
            **kwargs,
        )[0]
        for q_start, q_end, k_start, k_end in zip(
            queries, queries[1:], keys, keys[1:], strict=False
        )
    ]
    return torch.cat(parts, dim=1), None


def keep_nucleus(_: object, scores: torch.Tensor, tensor_arg: torch.Tensor) -> torch.Tensor:
    """Top-p filtering on NumPy's vectorised sort; torch's takes a sixth of the generation time."""
    top_p = tensor_arg[: len(scores)].view(torch.float32)[:, None]
    ascending = torch.from_numpy(np.sort(scores.float().numpy()))
    dropped = (ascending.softmax(-1).cumsum(-1)[:, :-1] <= 1 - top_p).sum(-1, keepdim=True)
    return scores.masked_fill(scores < ascending.gather(-1, dropped), -torch.inf)


_init_continuous_batching = ContinuousMixin.init_continuous_batching


def _tune_then_init(model: Any, **kwargs: Any) -> Any:
    # The server samples, and heeds a request's temperature and top_p, only where the model's own
    # config does. Without sampling, every repeat would be the same text.
    sampling = model.generation_config
    sampling.do_sample = True
    for name in ("temperature", "top_p"):
        if getattr(sampling, name) in (None, 1):
            setattr(sampling, name, 1 - 1e-6)
    if model.device.type == "cpu":
        pack_linear_layers(model, model.dtype)
        ContinuousBatchingTopPLogitsWarper.__call__ = keep_nucleus  # type: ignore[method-assign, assignment]
    return _init_continuous_batching(model, **kwargs)


def _exit_with_parent() -> None:
    # The pipe closes however the workflow ends, `kill -9` included.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


AttentionInterface.register("sdpa", attend_per_request)
ContinuousMixin.init_continuous_batching = _tune_then_init  # type: ignore[method-assign, assignment]

if __name__ == "__main__":
    from transformers.cli.transformers import main

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    main()
