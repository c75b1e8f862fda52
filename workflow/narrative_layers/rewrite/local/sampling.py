"""Drawing a reply's next token from the model's own distribution."""

import copy
from typing import Any

import torch
from torch import Tensor
from transformers import TopPLogitsWarper


def keep_nucleus(scores: Tensor, top_p: float) -> Tensor:
    """transformers' top-p filter for one row, without sorting the whole vocabulary."""
    probabilities = scores.softmax(-1)
    # The tokens below this bound hold less than 1 - top_p between them, so none is in the nucleus.
    likely = probabilities[probabilities >= (1 - top_p) / scores.numel()]
    descending = likely.sort(descending=True).values
    last = min(len(descending) - 1, int((descending.cumsum(0) < top_p).sum()))
    return scores.masked_fill(probabilities < descending[last], -torch.inf)


class Sampler:
    """Each reply has its own seed, so its draws do not depend on the other replies."""

    def __init__(self, model: Any, settings: dict[str, Any], prompt_length: int, seed: int) -> None:
        config = copy.deepcopy(model.generation_config)
        # Even a model that is greedy by default must sample, or all repeats would be one text.
        config.update(**{"do_sample": True} | settings)
        self.greedy = not config.do_sample or config.temperature == 0
        config.do_sample = not self.greedy
        model._prepare_special_tokens(config, True, "cpu")
        self.processors = model._get_logits_processor(config, prompt_length, device="cpu")
        self.random = torch.Generator().manual_seed(seed)

    def draw(self, tokens: list[int], logits: Tensor) -> int:
        before, scores = torch.tensor([tokens]), logits[None]
        for apply in self.processors:
            is_top_p = isinstance(apply, TopPLogitsWarper)
            scores = keep_nucleus(scores, apply.top_p) if is_top_p else apply(before, scores)
        if self.greedy:
            return int(scores.argmax())
        cumulative = scores[0].softmax(-1).cumsum(0, dtype=torch.float64)
        if not cumulative[-1] > 0:
            raise FloatingPointError("the model gave NaN")
        point = torch.rand(1, generator=self.random, dtype=torch.float64) * cumulative[-1]
        return int(torch.searchsorted(cumulative, point, right=True))
