"""Faster linear layers for CPUs. Their weights are packed once into the layout that the matrix
library multiplies in, which torch's own layers do at every call."""

import ctypes
import mmap
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_LARGE_WEIGHTS = 2**22  # only matrices of this size, larger than BERT's, are worth paging out
_MADV_PAGEOUT = 21


class PackedLinear(nn.Module):
    """Stands in for an `nn.Linear` that is never trained."""

    dtype: torch.dtype  # of the arithmetic


class OneDnnLinear(PackedLinear):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 128)
        self.bias, self.dtype = bias, weight.dtype

    @cached_property
    def weight(self) -> Tensor:
        """Unpacked only for the architectures that read it, such as T5."""
        plain: Tensor = self.packed.to_dense()
        return plain

    def forward(self, x: Tensor) -> Tensor:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(
            x.to(self.dtype), self.packed, self.bias, "none", [], ""
        )
        return product


class FbgemmLinear(PackedLinear):
    """Keeps its weights in 16 bits, and computes in float32.

    On a processor without 16-bit arithmetic, torch's own layer is eight times slower. The weights
    are held as float16, which changes a bfloat16 weight by 3e-8 at most.
    """

    dtype = torch.float32

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.bias = None if bias is None else bias.float()
        self.packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), self.bias)

    @cached_property
    def weight(self) -> Tensor:
        plain: Tensor = torch.ops.quantized.linear_unpack_fp16(self.packed)[0].float()
        return plain

    def forward(self, x: Tensor) -> Tensor:
        product: Tensor = torch.ops.quantized.linear_dynamic_fp16(x.float(), self.packed)
        return product


def fastest_linear(dtype: torch.dtype) -> type[OneDnnLinear | FbgemmLinear] | None:
    """Decided by the processor, not by a timing, so that a machine always gives the same bits."""
    has_onednn = torch.backends.mkldnn.is_available()
    if dtype == torch.float32:
        has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
        return OneDnnLinear if has_onednn and has_avx512 else None
    if dtype == torch.bfloat16 and has_onednn and torch.cpu.get_capabilities().get("avx512_bf16"):
        return OneDnnLinear
    return FbgemmLinear if "fbgemm" in torch.backends.quantized.supported_engines else None


def _release_pages(weight: Tensor) -> None:
    """Weights are mapped from their file, and would count as our memory beside their packed copy.

    This only advises Linux. The values can still be read.
    """
    # A weight that was converted at loading has memory of its own, which would go to the swap.
    is_mapped = not weight.untyped_storage().resizable()
    if sys.platform == "linux" and is_mapped and weight.numel() >= _LARGE_WEIGHTS:
        start = weight.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
        ctypes.CDLL(None).madvise(
            ctypes.c_void_p(start), ctypes.c_size_t(weight.nbytes), _MADV_PAGEOUT
        )


def pack_linear_layers(model: nn.Module, packed: type[OneDnnLinear | FbgemmLinear]) -> None:
    """Replace the linear layers of a model on the CPU, in place."""

    def replace(parent: nn.Module, name: str) -> None:
        layer = getattr(parent, name)
        weight, bias = (None if p is None else p.detach() for p in (layer.weight, layer.bias))
        assert weight is not None
        setattr(parent, name, packed(weight.T if isinstance(layer, Conv1D) else weight, bias))
        _release_pages(weight)

    places = [
        (parent, name)
        for parent in model.modules()
        for name, child in parent.named_children()
        if type(child) in (nn.Linear, Conv1D)
    ]
    with ThreadPoolExecutor(min(8, torch.get_num_threads())) as pool:
        list(pool.map(lambda place: replace(*place), places))
    # glibc keeps the gaps that the temporary copies leave: a gigabyte, for a 3B model.
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
    if packed is FbgemmLinear:
        upcast(model, matrices=True)


def upcast(model: nn.Module, *, matrices: bool) -> None:
    """Convert a 16-bit model's parameters to float32, so that rounding does not pile up from layer
    to layer. Without `matrices`, the weight matrices of its layers stay in 16 bits.

    The token embeddings are large and only looked up, so their rows are converted as they are read.
    """
    tables = [module for module in model.modules() if isinstance(module, nn.Embedding)]
    tokens = max(tables, key=lambda table: table.weight.numel(), default=None)
    for module in model.modules():
        if module is tokens:
            module.register_forward_hook(lambda _table, _ids, rows: rows.float())
            continue
        for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            if tensor.is_floating_point() and (matrices or tensor.ndim < 2 or module in tables):
                tensor.data = tensor.data.float()
