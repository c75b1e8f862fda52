"""Model files from the Hugging Face hub or from a folder."""

import sys
from pathlib import Path

from narrative_layers.errors import UserError, first_line
from narrative_layers.files import write_json

_SUPPORT_FILES = (".json", ".txt", ".model", ".spm", ".jinja", ".tiktoken", ".codes")


def split_revision(model: str) -> tuple[str, str | None]:
    name, _, revision = model.partition("@")
    return name, revision or None


def unavailable(model: str, setting: str, error: Exception) -> UserError:
    cause = first_line(error)
    return UserError(
        f"{setting}: {model!r} is no folder, and the Hugging Face hub did not give it ({cause}). "
        f"Correct {setting}, or check the connection."
    )


def _weights(names: list[str]) -> list[str]:
    return [n for n in names if n.startswith("model") and n.endswith(".safetensors")] or [
        n for n in names if n.startswith("pytorch_model") and n.endswith(".bin")
    ]


def _weights_in(folder: Path) -> list[str]:
    return _weights([path.name for path in folder.iterdir()])


def download(model: str, setting: str) -> Path:
    """The model's folder, with only the files that transformers loads; offline, from the cache."""
    if Path(model).expanduser().is_dir():
        return Path(model).expanduser()
    from huggingface_hub import HfApi, constants, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    name, revision = split_revision(model)
    cached = None
    try:
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        info = HfApi().model_info(name, revision=revision, files_metadata=True)
        sizes = {f.rfilename: f.size or 0 for f in info.siblings or [] if "/" not in f.rfilename}
        wanted = _weights(list(sizes)) + [n for n in sizes if n.endswith(_SUPPORT_FILES)]
        if missing := [n for n in wanted if not try_to_load_from_cache(name, n, revision=info.sha)]:
            size = sum(sizes[n] for n in missing)
            amount = f" ({size / 1e9:.2f} GB)" if size else ""
            print(f"Downloading {name}{amount} to {constants.HF_HUB_CACHE}", file=sys.stderr)
        else:
            disable_progress_bars()
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    except Exception as error:  # the hub's errors share no base class
        if isinstance(cached, str) and _weights_in(Path(cached).parent):
            return Path(cached).parent
        raise unavailable(model, setting, error) from None


def fetch_weights(weights: Path, *, model: str, setting: str) -> None:
    """The job that gets a model while there is a network: compute nodes may have none."""
    folder = download(model, setting)
    size = sum((folder / name).stat().st_size for name in _weights_in(folder))
    write_json(weights, {"folder": str(folder), "megabytes": size // 10**6})
