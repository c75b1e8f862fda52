"""Model files from the Hugging Face hub or from a folder."""

import sys
from contextlib import nullcontext
from pathlib import Path

from narrative_layers.errors import UserError, first_line, is_full_disk
from narrative_layers.files import read_json

_SUPPORT_FILES = (".json", ".txt", ".model", ".spm", ".jinja", ".tiktoken", ".codes")


def split_revision(model: str) -> tuple[str, str | None]:
    name, _, revision = model.partition("@")
    return name, revision or None


def unavailable(model: str, setting: str, error: Exception) -> UserError:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError):
        return UserError(
            f"{setting}: {model!r} is gated. Accept its terms on its Hugging Face page, and log in "
            "with `hf auth login` or set HF_TOKEN."
        )
    cause = first_line(error)
    return UserError(
        f"{setting}: {model!r} is no folder, and the Hugging Face hub did not give it ({cause}). "
        f"Correct {setting}, or check the connection."
    )


def _weights(names: list[str]) -> list[str]:
    return [n for n in names if n.startswith("model") and n.endswith(".safetensors")] or [
        n for n in names if n.startswith("pytorch_model") and n.endswith(".bin")
    ]


def weights_in(folder: Path) -> list[Path]:
    """A model's weight files; none unless all are there, for a download may have been cut short."""
    names = {path.name for path in folder.glob("*") if path.exists()}
    weights = _weights(sorted(names))
    needed = set(weights)
    if any("-of-" in name for name in weights):  # as in model-00001-of-00003.safetensors
        indexes = [n for n in names if n.endswith(f"{Path(weights[0]).suffix}.index.json")]
        needed = {shard for n in indexes for shard in read_json(folder / n)["weight_map"].values()}
    return [folder / name for name in sorted(needed)] if needed <= names else []


def download(model: str, setting: str) -> Path:
    """The folder of a model whose weights are all there."""
    folder = _folder_of(model, setting)
    if not weights_in(folder):
        raise UserError(
            f"{setting}: the weights of {model!r} are missing or incomplete in {folder}. Run again "
            "to download the rest; a folder of your own needs all its .safetensors or .bin files."
        )
    return folder


def _folder_of(model: str, setting: str) -> Path:
    """Download only the files that transformers loads. Offline, use the cache."""
    if Path(model).expanduser().is_dir():
        return Path(model).expanduser()
    from huggingface_hub import HfApi, constants, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    name, revision = split_revision(model)
    cached = None
    try:
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        info = HfApi().model_info(name, revision=revision, files_metadata=True)
        sizes = {f.rfilename: f.size or 0 for f in info.siblings or [] if "/" not in f.rfilename}
        weights = _weights(list(sizes))
        # The weights come last, so that whole weights in the cache mean a whole model.
        wanted = [n for n in sizes if n.endswith(_SUPPORT_FILES)] + weights
        if missing := [n for n in wanted if not try_to_load_from_cache(name, n, revision=info.sha)]:
            size = sum(sizes[n] for n in missing)
            amount = f" ({size / 1e9:.2f} GB)" if size else ""
            print(f"Downloading {name}{amount} to {constants.HF_HUB_CACHE}", file=sys.stderr)
        for file in missing:
            with nullcontext() if file in weights else disable_progress_bars():
                hf_hub_download(name, file, revision=info.sha)
        # Asking by the branch's name makes the cache note its commit, which offline runs need.
        folder = Path(hf_hub_download(name, "config.json", revision=revision)).parent
    except Exception as error:  # the hub's errors share no base class
        if (
            not isinstance(cached, str)
            or is_full_disk(error)
            or not weights_in(Path(cached).parent)
        ):
            raise unavailable(model, setting, error) from None
        folder = Path(cached).parent
    return folder
