"""When only `cls` is wanted, spare the final linear layers every token but the first."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from narrative_layers.embed.rounding import is_close
from narrative_layers.models.packing import PackedLinear

_ROUNDING = {torch.float32: 2e-6, torch.bfloat16: 4e-3}


def _on_first_token(forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    if x.ndim != 3:
        return forward(x)
    return forward(x[:, :1].contiguous()).expand(-1, x.shape[1], -1)


def skip_unused_tokens(
    model: nn.Module, dtype: torch.dtype, first_tokens: Callable[[], np.ndarray]
) -> None:
    """Restrict layers, from the last backwards, while a sample's `first_tokens` stay the same.

    Trying it out needs no knowledge of the architecture.
    """
    called: list[nn.Module] = []
    layers = [module for module in model.modules() if isinstance(module, PackedLinear | nn.Linear)]
    hooks = [layer.register_forward_pre_hook(lambda m, _: called.append(m)) for layer in layers]
    expected = first_tokens()
    for hook in hooks:
        hook.remove()
    for layer in reversed(called):
        whole = layer.forward
        layer.forward = partial(_on_first_token, whole)
        try:
            unchanged = is_close(expected, first_tokens(), _ROUNDING[dtype])
        except RuntimeError:  # the model reshapes this layer's output in its own way
            unchanged = False
        if not unchanged:
            layer.forward = whole
            return
