"""Learn how an encoder behaves by running it on a sample, which needs no list of architectures:
whether it reads left to right, whether padding changes its vectors, and what work it can skip."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from narrative_layers.errors import UserError
from narrative_layers.models.packing import PackedLinear

Tokens = list[int]
Vectors = NDArray[np.float32]  # layers x texts x dimensions

# How far rounding alone can move a vector, as a share of its length. The first is for a batch of
# another shape, and the second for `skip_unused_tokens`, which changes only the last layers.
_ROUNDING = {torch.float32: 1e-5, torch.bfloat16: 3e-2}
_LAST_ROUNDING = {torch.float32: 2e-6, torch.bfloat16: 4e-3}


def _is_close(one: Vectors, other: Vectors, share: float) -> bool:
    """Whether every vector has moved by at most this share of its length."""
    change, size = (np.linalg.norm(x, axis=-1) for x in (one - other, one))
    return bool((change <= share * size).all())


def is_causal(first_tokens: Callable[[list[Tokens]], Vectors], sample: Tokens) -> bool:
    """Whether the first token's vector stays the same when later tokens change."""
    texts = [sample, [sample[0], *[sample[1]] * (len(sample) - 1)]]
    # The same batch in another order is rounded alike, so the test is sharp in bfloat16 too.
    one, other = (first_tokens(batch)[-1, 0] for batch in (texts, texts[::-1]))
    return _is_close(one, other, _ROUNDING[torch.float32])


def ignores_padding(
    means: Callable[[list[Tokens], int | None], Vectors],
    short: Tokens,
    long: Tokens,
    dtype: torch.dtype,
) -> bool:
    """Convolutions and Fourier transforms (ConvBERT, MobileBERT, FNet) reach past the mask.

    `means` takes a batch, and a token to pad it with in place of the usual one.
    """
    try:
        alone = means([short], None)[:, 0]
        padded, padded_otherwise = (means([short, long], pad)[:, 0] for pad in (None, long[1]))
    except UserError:  # the model has no mean, but may still serve for another pooling
        return False
    # Batches of one shape are rounded alike, so the second test is sharp in bfloat16 too.
    return (
        len(short) < len(long)
        and _is_close(alone, padded, _ROUNDING[dtype])
        and _is_close(padded, padded_otherwise, _ROUNDING[torch.float32])
    )


def _on_first_token(forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    if x.ndim != 3:
        return forward(x)
    return forward(x[:, :1].contiguous()).expand(-1, x.shape[1], -1)


def skip_unused_tokens(
    model: nn.Module,
    first_tokens: Callable[[list[Tokens]], Vectors],
    sample: Tokens,
    dtype: torch.dtype,
) -> None:
    """For `cls` pooling, make the final linear layers compute the first token alone. They are
    changed from the last backwards, for as long as that token's vectors stay the same."""
    # Two different texts, since some models (Longformer) put the tokens on the first axis.
    batch = [sample, [sample[0], *sample[-2:0:-1], sample[-1]]]
    called: list[nn.Module] = []
    layers = [module for module in model.modules() if isinstance(module, PackedLinear | nn.Linear)]
    hooks = [layer.register_forward_pre_hook(lambda m, _: called.append(m)) for layer in layers]
    expected = first_tokens(batch)
    for hook in hooks:
        hook.remove()
    for layer in reversed(called):
        whole = layer.forward
        layer.forward = partial(_on_first_token, whole)
        try:
            unchanged = _is_close(expected, first_tokens(batch), _LAST_ROUNDING[dtype])
        except RuntimeError:  # the model reshapes this layer's output in its own way
            unchanged = False
        if not unchanged:
            layer.forward = whole
            return
