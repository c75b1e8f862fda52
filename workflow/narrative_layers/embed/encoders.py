"""Describe each encoder without loading its weights, since Snakemake must know the layers to plan
its jobs. The description is saved in a small file, the pin, which also fixes the revision."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from narrative_layers.errors import UserError, first_line
from narrative_layers.files import atomic, digest, file_digest, read_json, slug, write_json
from narrative_layers.formats.keys import is_vector_file
from narrative_layers.models.hub import split_revision, unavailable

# These state their depth and direction plainly in config.json. Asking transformers instead would
# import torch, which takes seconds.
_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "electra", "mpnet", "deberta-v2", "modernbert")


@dataclass(frozen=True)
class Encoder:
    name: str  # as configured
    source: str  # a folder, a .npy file, or NAME@COMMIT
    revision: str  # the hub's commit, or a hash of the folder's files
    layers: int  # including the embedding layer
    causal: bool  # whether its config says that it reads left to right, as GPT does


def cls_refused(name: str) -> UserError:
    return UserError(
        f"poolings: {name} reads left to right, so `cls` would see only the first token. "
        "Use poolings: [mean, last]."
    )


def resolve_encoders(names: list[str], poolings: Sequence[str], pins: Path) -> dict[str, Encoder]:
    """The encoders by folder name."""
    encoders: dict[str, Encoder] = {}
    for name in names:
        if slug(name).casefold() in map(str.casefold, encoders):
            raise UserError(f"encoders: two would share the folder {slug(name)!r}. Rename one.")
        encoder = encoders[slug(name)] = _resolve(name, pins)
        if encoder.causal and "cls" in poolings:
            raise cls_refused(name)
    return encoders


def _files_in(folder: Path) -> list[Path]:
    if folder.is_file():  # of vectors
        return [folder]
    return sorted(p for p in folder.iterdir() if p.is_file()) if folder.is_dir() else []


def pin_name(name: str) -> str:
    """The name of an encoder's pin: the file that keeps its description from run to run. A model in
    a folder gets a new pin whenever its files change."""
    files = _files_in(Path(name).expanduser())
    # `cp -p` and rsync can keep a file's size and time of modification, but not its time of change.
    state = [(p.name, p.stat().st_size, p.stat().st_mtime_ns, p.stat().st_ctime_ns) for p in files]
    return f"{slug(name)}.{digest([name, state])[:12]}.json"


def _resolve(name: str, pins: Path) -> Encoder:
    """With the pin, later runs are quick, work offline and keep the same revision."""
    folder, pin = Path(name).expanduser(), pins / pin_name(name)
    if not pin.exists():
        encoder = _describe(name, folder)
        with atomic(pin) as scratch:
            write_json(scratch, vars(encoder))
    try:
        return Encoder(**read_json(pin))
    except ValueError, TypeError:
        raise UserError(f"{pin} is damaged. Delete it and run again.") from None


def _describe(name: str, path: Path) -> Encoder:
    if is_vector_file(name):
        from narrative_layers.embed.npy import open_vectors  # planning otherwise needs no numpy

        layers = len(open_vectors(name))
        return Encoder(name, name, file_digest(path), layers, causal=False)
    if path.is_dir():
        source, revision = name, digest({p.name: file_digest(p) for p in _files_in(path)})
    else:
        path = _hub_config(name).parent
        source, revision = f"{split_revision(name)[0]}@{path.name}", path.name
    return Encoder(name, source, revision, *_architecture(name, path))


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
    """The number of hidden states, and whether the model is causal."""
    with suppress(OSError, ValueError, LookupError, TypeError):  # transformers explains these below
        plain = read_json(folder / "config.json")
        if plain["model_type"] in _BERT_FAMILY:
            return int(plain["num_hidden_layers"]) + 1, bool(plain.get("is_decoder"))

    from transformers import AutoConfig
    from transformers.models.auto import modeling_auto as auto

    try:
        config: Any = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        text = config if config.is_encoder_decoder else config.get_text_config()
        layers = int(text.num_hidden_layers) + 1
    except (OSError, ValueError, AttributeError) as error:
        cause = first_line(error)
        raise UserError(
            f"encoders: {name} is not a text model that transformers loads without remote code "
            f"({cause}). Choose another."
        ) from None
    # A multimodal model such as LLaVA is of its own kind, and holds a language model of another.
    kinds = {config.model_type, text.model_type}
    generates = (
        auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES | auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    )
    decoder_only = (
        not kinds.isdisjoint(generates)
        and kinds.isdisjoint(auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES)
        and not getattr(text, "use_bidirectional_attention", False)
        and getattr(text, "is_causal", None) is not False
        and getattr(text, "attn_type", None) != "bi"  # XLNet
    )
    causal = not config.is_encoder_decoder and (decoder_only or getattr(text, "is_decoder", False))
    return layers, bool(causal)
