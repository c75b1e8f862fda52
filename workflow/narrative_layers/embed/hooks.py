"""Pool each layer's hidden state as it is produced, so that a pass never holds them all in memory.

Architectures name their modules differently. So one sample pass finds each layer's site, the place
where its hidden state appears, and forward hooks are put there.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

Run = Callable[[bool], Any]  # a forward pass; the argument is its `output_hidden_states`
Site = tuple[nn.Module, int, str]  # a module, the number of its call, and "input" or "output"


def _tensors_at(
    module: nn.Module, inputs: Any, output: Any, calls: Counter[nn.Module]
) -> Iterator[tuple[Site, Tensor]]:
    calls[module] += 1  # ALBERT calls one module for all its layers
    for side, value in (("input", inputs), ("output", output)):
        first = value[0] if isinstance(value, tuple) and value else value
        if isinstance(first, Tensor) and first.ndim == 3:
            yield (module, calls[module], side), first


def _starting_at_the_input(sites: list[Site], seen: dict[Site, Tensor]) -> list[Site]:
    """Layer 0 must be what enters the first block. Mamba and RWKV leave that out, and instead give
    the last block's output twice, before and after the final norm. This corrects their list."""
    (below, *_), (last, *_) = sites[-2:]
    if below is not last or any(last.children()):
        return sites
    outputs = (p for p in seen if p[2] == "output" and torch.equal(seen[p], seen[sites[0]]))
    *_, (first_block, call, _) = outputs
    return [(first_block, call, "input"), *sites[:-2], sites[-1]]


def _find_sites(model: nn.Module, sample: Run) -> list[Site]:
    """Where each of transformers' hidden states appears, found by comparing it with what enters and
    leaves every module. The list is empty if one of them appears nowhere."""
    seen: dict[Site, Tensor] = {}
    calls: Counter[nn.Module] = Counter()

    def note(module: nn.Module, inputs: Any, output: Any) -> None:
        for site, tensor in _tensors_at(module, inputs, output, calls):
            seen[site] = tensor.to("cpu", torch.float32, copy=True)

    hooks = [module.register_forward_hook(note) for module in model.modules()]
    try:
        states = [state.float().cpu() for state in sample(True).hidden_states]
    finally:
        for hook in hooks:
            hook.remove()
    # The last match is the outermost module, which is called in the same way for every text.
    sites = [[p for p in seen if torch.equal(seen[p], state)][-1:] for state in states]
    return _starting_at_the_input([site for [site] in sites], seen) if all(sites) else []


class _CurrentPass[T](threading.local):
    """The pass that this thread is running."""

    reduce: Callable[[Tensor], T] | None = None
    calls: Counter[nn.Module]
    found: dict[Site, T]


class LayerHooks:
    def __init__(self, model: nn.Module, sample: Run) -> None:
        self.sites = _find_sites(model, sample)
        self._current: _CurrentPass[Any] = _CurrentPass()
        for module in {module for module, *_ in self.sites}:
            module.register_forward_hook(self._hook)

    def _hook(self, module: nn.Module, inputs: Any, output: Any) -> None:
        if reduce := self._current.reduce:
            for site, states in _tensors_at(module, inputs, output, self._current.calls):
                if site in self.sites:
                    self._current.found[site] = reduce(states)

    def each_layer[T](self, run: Run, reduce: Callable[[Tensor], T]) -> Sequence[T]:
        """Run one forward pass, and return what `reduce` makes of each hidden state."""
        if not self.sites:
            return [reduce(states) for states in run(True).hidden_states]
        current = self._current
        current.reduce, current.calls, current.found = reduce, Counter(), {}
        try:
            run(False)
            return [current.found[site] for site in self.sites]
        finally:
            current.reduce, current.found = None, {}
