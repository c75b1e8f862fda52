"""An encoder's weights, in the precision that was asked for and on their device."""

from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import PreTrainedModel

from narrative_layers.files import read_json
from narrative_layers.models.devices import Device, check_placed
from narrative_layers.models.loading import loading_model

UNSTATED_MAX_LENGTH = 512


def _model(folder: Path, device: Device, dtype: torch.dtype, random_seed: int | None) -> Any:
    options: dict[str, Any] = {"trust_remote_code": False, "dtype": dtype}
    if random_seed is None:
        model, info = transformers.AutoModel.from_pretrained(
            folder, output_loading_info=True, **options, **device.placement()
        )
        missing = sorted(info["missing_keys"])
        if used := [key for key in missing if not key.startswith(("pooler.", "decoder."))]:
            raise ValueError(f"it has no weights for {used[0]}, which would be random")
    else:
        # They are drawn on the CPU, so that a seed gives the same weights on every device.
        torch.manual_seed(random_seed)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model = transformers.AutoModel.from_config(config, **options)
        if placement := device.placement():
            model = type(model).from_pretrained(
                None, config=config, state_dict=model.state_dict(), dtype=dtype, **placement
            )
    check_placed(model)
    # A checkpoint of T5's encoder alone still loads with a decoder.
    halves = (getattr(model, name, None) for name in ("encoder", "decoder"))
    if model.config.is_encoder_decoder or all(isinstance(half, PreTrainedModel) for half in halves):
        model = model.get_encoder()
    if hasattr(model, "text_model") and hasattr(model, "logit_scale"):
        model = model.text_model  # CLIP and its kin have one model for texts and one for pictures
    model.config.use_cache = False
    return model.eval().requires_grad_(False)


def load(
    folder: Path, device: Device, dtype: torch.dtype, random_seed: int | None
) -> tuple[Any, Any]:
    """The tokenizer and the model."""
    transformers.logging.set_verbosity_error()
    with loading_model(folder, "encoders"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, truncation_side="right"
        )
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer files")
        return tokenizer, _model(folder, device, dtype, random_seed)


def longest_trained_on(folder: Path) -> int | None:
    """A sentence-transformers model states a limit of its own, often below its architecture's."""
    settings = folder / "sentence_bert_config.json"
    return read_json(settings).get("max_seq_length") if settings.exists() else None


def longest_input(tokenizer: Any, model: Any) -> int:
    limits = [tokenizer.model_max_length]
    if positions := getattr(model.config.get_text_config(), "max_position_embeddings", None):
        # RoBERTa's positions start after its padding index.
        table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
        padding = getattr(table, "padding_idx", None)
        limits.append(positions - (0 if padding is None else padding + 1))
    return min((limit for limit in limits if 0 < limit < 10**9), default=UNSTATED_MAX_LENGTH)
