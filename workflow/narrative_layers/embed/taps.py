"""Read each layer's states as they are produced, so that a pass never holds them all."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

Run = Callable[[bool], Any]  # a forward pass; the argument is its `output_hidden_states`
Place = tuple[nn.Module, int, str]  # a module, the number of its call, and "input" or "output"


def _tensors_at(
    module: nn.Module, inputs: Any, output: Any, calls: Counter[nn.Module]
) -> Iterator[tuple[Place, Tensor]]:
    calls[module] += 1  # ALBERT calls one module for all its layers
    for side, value in (("input", inputs), ("output", output)):
        first = value[0] if isinstance(value, tuple) and value else value
        if isinstance(first, Tensor) and first.ndim == 3:
            yield (module, calls[module], side), first


def _from_the_input(places: list[Place], seen: dict[Place, Tensor]) -> list[Place]:
    """Layer 0 must be what enters the first block. Mamba and RWKV give what leaves it instead, and
    make up the number by giving the last block's output both before and after the final norm."""
    (below, *_), (last, *_) = places[-2:]
    if below is not last or any(last.children()):
        return places
    outputs = (p for p in seen if p[2] == "output" and torch.equal(seen[p], seen[places[0]]))
    *_, (first_block, call, _) = outputs
    return [(first_block, call, "input"), *places[:-2], places[-1]]


def _find_places(model: nn.Module, sample: Run) -> list[Place]:
    """Where each of transformers' hidden states appears. Trying it out needs no knowledge of the
    architecture. The list is empty if one of them passes through no module as it is."""
    seen: dict[Place, Tensor] = {}
    calls: Counter[nn.Module] = Counter()

    def note(module: nn.Module, inputs: Any, output: Any) -> None:
        for place, tensor in _tensors_at(module, inputs, output, calls):
            seen[place] = tensor.to("cpu", torch.float32, copy=True)

    hooks = [module.register_forward_hook(note) for module in model.modules()]
    try:
        states = [state.float().cpu() for state in sample(True).hidden_states]
    finally:
        for hook in hooks:
            hook.remove()
    # The last match is the outermost module, which is called in the same way for every text.
    places = [[p for p in seen if torch.equal(seen[p], state)][-1:] for state in states]
    return _from_the_input([place for [place] in places], seen) if all(places) else []


class _Reading[T](threading.local):
    """The pass that this thread is running."""

    reduce: Callable[[Tensor], T] | None = None
    calls: Counter[nn.Module]
    found: dict[Place, T]


class Taps:
    def __init__(self, model: nn.Module, sample: Run) -> None:
        self.places = _find_places(model, sample)
        self._reading: _Reading[Any] = _Reading()
        for module in {module for module, *_ in self.places}:
            module.register_forward_hook(self._read)

    def _read(self, module: nn.Module, inputs: Any, output: Any) -> None:
        if reduce := self._reading.reduce:
            for place, states in _tensors_at(module, inputs, output, self._reading.calls):
                if place in self.places:
                    self._reading.found[place] = reduce(states)

    def each_layer[T](self, run: Run, reduce: Callable[[Tensor], T]) -> Sequence[T]:
        if not self.places:
            return [reduce(states) for states in run(True).hidden_states]
        reading = self._reading
        reading.reduce, reading.calls, reading.found = reduce, Counter(), {}
        try:
            run(False)
            return [reading.found[place] for place in self.places]
        finally:
            reading.reduce, reading.found = None, {}
