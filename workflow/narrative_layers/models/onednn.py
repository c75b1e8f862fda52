"""Linear layers on oneDNN with weights packed once, for the processors where that is faster."""

from functools import cached_property

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D


class PackedLinear(nn.Module):
    """An inference-only `nn.Linear` whose weight is already in oneDNN's blocked layout."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), 128)
        self.bias = None if bias is None else bias.detach()
        self.first_token_only = False

    @cached_property
    def weight(self) -> torch.Tensor:
        """Unpacked only for the architectures that read it, such as T5."""
        plain: torch.Tensor = self.packed.to_dense()
        return plain

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.first_token_only and x.ndim == 3:
            return self._apply_to(x[:, :1].contiguous()).expand(-1, x.shape[1], -1)
        return self._apply_to(x)

    def _apply_to(self, x: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            x.to(self.packed.dtype), self.packed, self.bias, "none", [], ""
        )
        return product


def is_faster(dtype: torch.dtype) -> bool:
    """Decided by the processor, not by a timing, so that a machine always gives the same bits."""
    if not torch.backends.mkldnn.is_available():
        return False
    if dtype == torch.bfloat16:
        return bool(torch.cpu._is_avx512_bf16_supported())
    return dtype == torch.float32 and torch.backends.cpu.get_cpu_capability() == "AVX512"


def pack_linear_layers(model: nn.Module, dtype: torch.dtype) -> None:
    """Replace the linear layers of a model on the CPU, in place, where that gains speed."""
    if not is_faster(dtype):
        return
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) in (nn.Linear, Conv1D):
                assert isinstance(child, nn.Linear | Conv1D)
                weight = child.weight.T if isinstance(child, Conv1D) else child.weight
                bias = None if child.bias is None else child.bias.to(dtype)
                setattr(parent, name, PackedLinear(weight.to(dtype), bias))
