"""Float32 for the states of a model whose weights have 16 bits."""

from torch import nn


def widen(model: nn.Module, *, matrices: bool) -> None:
    """The states that pass from layer to layer are then summed in float32, so that their rounding
    does not pile up in a deep model.

    The table of tokens is large and only looked up, so its rows are widened as they are read.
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
