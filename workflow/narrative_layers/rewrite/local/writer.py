"""A chat model that takes requests at any time, and advances them all by a step when told to."""

import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from jinja2 import TemplateError

from narrative_layers.errors import UserError, first_line
from narrative_layers.models.devices import CPU, Device, check_placed
from narrative_layers.models.loading import loading_model
from narrative_layers.models.packing import best_layer, pack_linear_layers
from narrative_layers.rewrite.local.batch import Draft, OneAtATime, SharedBatch
from narrative_layers.rewrite.local.messages import Order, Written
from narrative_layers.rewrite.local.sampling import Sampler
from narrative_layers.rewrite.local.shared import share_prompts

SAMPLE = "It was the best of times."


def _load(folder: Path, device: Device) -> tuple[Any, Any]:
    with loading_model(folder, "rewriter.model"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is no chat model")
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        # The class that saved the model, since one that also reads images is no "causal LM".
        saved_as = (config.architectures or ["AutoModelForCausalLM"])[0]
        model = getattr(transformers, saved_as).from_pretrained(
            folder, dtype="auto", **device.placement()
        )
    check_placed(model)
    if device == CPU and (packed := best_layer(model.dtype)):
        pack_linear_layers(model, packed)
    return tokenizer, model


class Writer:
    def __init__(self, folder: Path, device: Device = CPU) -> None:
        self.tokenizer, self.model = _load(folder, device)
        with torch.inference_mode():
            shares = share_prompts(self.model, self.tokenizer(SAMPLE)["input_ids"])
        self.batch = SharedBatch(self.model) if shares else OneAtATime(self.model)
        self.drafts: dict[int, Draft] = {}
        ends = self.model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id}

    def _prompt(self, order: Order) -> list[int]:
        options = {"enable_thinking": False, "add_generation_prompt": True} | order["template"]
        try:
            chat = self.tokenizer.apply_chat_template(order["messages"], **options)
        except TemplateError as error:
            advice = " If it takes no system message, set rewriter.system_prompt: null."
            raise UserError(
                f"The model's chat template refused the messages ({first_line(error)})."
                + advice * (len(order["messages"]) > 1)
            ) from None
        return list(chat["input_ids"])

    def add(self, order: Order) -> bool:
        """False if the prompt leaves the model no room for a reply."""
        prompt, limit = self._prompt(order), order["limit"]
        if context := getattr(self.model.config.get_text_config(), "max_position_embeddings", 0):
            limit = min(limit, context - len(prompt))
        seed = secrets.randbits(32) if order["seed"] is None else order["seed"]
        try:
            sampler = Sampler(self.model, order["sampling"], len(prompt), seed)
        except (TypeError, ValueError, RuntimeError) as error:
            raise UserError(f"rewriter.parameters: {first_line(error)}") from None
        if limit > 0:
            self.drafts[order["number"]] = Draft(order["number"], prompt, limit, sampler)
        return limit > 0

    def _text(self, draft: Draft, ended: bool) -> str:
        # Some models set their reasoning apart with special tokens, which decoding would drop.
        if getattr(self.tokenizer, "response_template", None):
            parts = self.tokenizer.parse_response(draft.written, prefix=draft.prompt)
            return str(parts.get("content", ""))
        tokens = draft.written[:-1] if ended else draft.written
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    @torch.inference_mode()
    def step(self) -> Iterator[Written]:
        """The replies that this step has finished."""
        for draft, logits in self.batch.step(list(self.drafts.values())).items():
            draft.written.append(draft.sampler.draw(draft.prompt + draft.written, logits))
            ended = draft.written[-1] in self.ends
            if ended or len(draft.written) == draft.limit:
                del self.drafts[draft.number]
                yield Written(
                    number=draft.number,
                    text=self._text(draft, ended),
                    finish_reason="stop" if ended else "length",
                    prompt_tokens=len(draft.prompt),
                    completion_tokens=len(draft.written),
                )
