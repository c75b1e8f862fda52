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
from narrative_layers.models.packing import fastest_linear, pack_linear_layers
from narrative_layers.rewrite.local.attention import use_shared_attention
from narrative_layers.rewrite.local.batching import OneAtATime, Sequence, SharedBatch
from narrative_layers.rewrite.local.protocol import Completion, GenerationRequest
from narrative_layers.rewrite.local.sampling import Sampler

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
    if device == CPU and (packed := fastest_linear(model.dtype)):
        pack_linear_layers(model, packed)
    return tokenizer, model


class Generator:
    def __init__(self, folder: Path, device: Device = CPU) -> None:
        self.tokenizer, self.model = _load(folder, device)
        with torch.inference_mode():
            shares = use_shared_attention(self.model, self.tokenizer(SAMPLE)["input_ids"])
        self.batch = SharedBatch(self.model) if shares else OneAtATime(self.model)
        self.sequences: dict[int, Sequence] = {}
        ends = self.model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id}

    def _prompt(self, request: GenerationRequest) -> list[int]:
        options = {"enable_thinking": False, "add_generation_prompt": True} | request["template"]
        try:
            chat = self.tokenizer.apply_chat_template(request["messages"], **options)
        except TemplateError as error:
            advice = " If it takes no system message, set rewriter.system_prompt: null."
            raise UserError(
                f"The model's chat template refused the messages ({first_line(error)})."
                + advice * (len(request["messages"]) > 1)
            ) from None
        return list(chat["input_ids"])

    def add(self, request: GenerationRequest) -> bool:
        """False if the prompt leaves the model no room for a reply."""
        prompt, limit = self._prompt(request), request["limit"]
        if context := getattr(self.model.config.get_text_config(), "max_position_embeddings", 0):
            limit = min(limit, context - len(prompt))
        seed = secrets.randbits(32) if request["seed"] is None else request["seed"]
        try:
            sampler = Sampler(self.model, request["sampling"], len(prompt), seed)
        except (TypeError, ValueError, RuntimeError) as error:
            raise UserError(f"rewriter.parameters: {first_line(error)}") from None
        if limit > 0:
            self.sequences[request["number"]] = Sequence(request["number"], prompt, limit, sampler)
        return limit > 0

    def _text(self, sequence: Sequence, ended: bool) -> str:
        # Some models set their reasoning apart with special tokens, which decoding would drop.
        if getattr(self.tokenizer, "response_template", None):
            parts = self.tokenizer.parse_response(sequence.output, prefix=sequence.prompt)
            return str(parts.get("content", ""))
        tokens = sequence.output[:-1] if ended else sequence.output
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    @torch.inference_mode()
    def step(self) -> Iterator[Completion]:
        """The replies that this step has finished."""
        for sequence, logits in self.batch.step(list(self.sequences.values())).items():
            sequence.output.append(sequence.sampler.draw(sequence.prompt + sequence.output, logits))
            ended = sequence.output[-1] in self.ends
            if ended or len(sequence.output) == sequence.limit:
                del self.sequences[sequence.number]
                yield Completion(
                    number=sequence.number,
                    text=self._text(sequence, ended),
                    finish_reason="stop" if ended else "length",
                    prompt_tokens=len(sequence.prompt),
                    completion_tokens=len(sequence.output),
                )
