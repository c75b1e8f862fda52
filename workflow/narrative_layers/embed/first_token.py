"""When only `cls` is wanted, spare the final linear layers every token but the first."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from narrative_layers.models.onednn import PackedLinear

_ROUNDING = {torch.float32: 2e-6, torch.bfloat16: 4e-3}


def skip_unused_tokens(model: nn.Module, first_tokens: Callable[[], np.ndarray]) -> None:
    """Restrict layers, from the last backwards, while a sample's `first_tokens` stay the same.

    Trying it out needs no knowledge of the architecture.
    """
    called: list[nn.Module] = []
    layers = [module for module in model.modules() if isinstance(module, PackedLinear)]
    hooks = [layer.register_forward_pre_hook(lambda m, _: called.append(m)) for layer in layers]
    expected = first_tokens()
    size = np.linalg.norm(expected, axis=-1)
    for hook in hooks:
        hook.remove()
    for layer in reversed(called):
        assert isinstance(layer, PackedLinear)
        layer.first_token_only = True
        try:
            change = np.linalg.norm(first_tokens() - expected, axis=-1)
            unchanged = (change <= _ROUNDING[layer.packed.dtype] * size).all()
        except RuntimeError:  # the model reshapes this layer's output in its own way
            unchanged = False
        if not unchanged:
            layer.first_token_only = False
            return
