"""What the workflow must know of an encoder before any job: its layers, kind and revision."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from narrative_layers.errors import UserError, first_line
from narrative_layers.files import atomic, digest, file_digest, read_json, write_json
from narrative_layers.hub import split_revision, unavailable


@dataclass(frozen=True)
class Encoder:
    name: str  # as configured
    source: str  # a folder, or NAME@COMMIT
    revision: str  # the hub's commit, or a hash of the folder's files
    layers: int  # including the embedding layer
    causal: bool


def slug(name: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9._-]", "_", name.replace("/", "--")).strip("._-")
    return safe if 0 < len(safe) <= 100 else f"{safe[-80:].lstrip('._-')}{digest(name)[:12]}"


def resolve_encoders(names: list[str], poolings: list[str], pins: Path) -> dict[str, Encoder]:
    """The encoders by folder name."""
    encoders: dict[str, Encoder] = {}
    for name in names:
        if slug(name).casefold() in map(str.casefold, encoders):
            raise UserError(f"encoders: two would share the folder {slug(name)!r}. Rename one.")
        encoder = encoders[slug(name)] = _resolve(name, pins)
        if encoder.causal and "cls" in poolings:
            raise UserError(
                f"poolings: {name} reads left to right, so `cls` would see only the first token. "
                "Use poolings: [mean, last]."
            )
    return encoders


def _resolve(name: str, pins: Path) -> Encoder:
    """Remembered, so that later runs are quick, work offline and keep the same revision."""
    folder = Path(name).expanduser()
    files = sorted(p for p in folder.iterdir() if p.is_file()) if folder.is_dir() else []
    state = [(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files]
    pin = pins / f"{slug(name)}.{digest([name, state])[:12]}.json"
    if not pin.exists():
        if folder.is_dir():
            source, revision = name, digest({p.name: file_digest(p) for p in files})
        else:
            folder = _hub_config(name).parent
            source, revision = f"{split_revision(name)[0]}@{folder.name}", folder.name
        encoder = Encoder(name, source, revision, *_architecture(name, folder))
        with atomic(pin) as scratch:
            write_json(scratch, vars(encoder))
    try:
        return Encoder(**read_json(pin))
    except (ValueError, TypeError):
        raise UserError(f"{pin} is damaged. Delete it and run again.") from None


def _hub_config(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    repository, revision = split_revision(name)
    try:
        with disable_progress_bars():
            return Path(hf_hub_download(repository, "config.json", revision=revision))
    except Exception as error:  # the hub's errors share no base class
        raise unavailable(name, "encoders", error) from None


def _architecture(name: str, folder: Path) -> tuple[int, bool]:
    from transformers import AutoConfig
    from transformers.models.auto import modeling_auto as auto

    try:
        config: Any = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        text = config if config.is_encoder_decoder else config.get_text_config()
        layers = int(text.num_hidden_layers) + 1
    except (OSError, ValueError, AttributeError, json.JSONDecodeError) as error:
        cause = first_line(error)
        raise UserError(
            f"encoders: {name} is not a text model that transformers loads without remote code "
            f"({cause}). Choose another."
        ) from None
    decoder_only = (
        config.model_type in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and config.model_type not in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
        and not getattr(text, "use_bidirectional_attention", False)
    )
    causal = not config.is_encoder_decoder and (decoder_only or getattr(text, "is_decoder", False))
    return layers, bool(causal)
