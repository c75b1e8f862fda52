"""Get a model's files, and note where they are and how large."""

from pathlib import Path

from narrative_layers.files import read_json, write_json
from narrative_layers.models.hub import download, weights_in


def run(weights: Path, *, source: dict[str, str]) -> None:
    folder = download(source["model"], source["setting"])
    size = sum(path.stat().st_size for path in weights_in(folder))
    config = read_json(folder / "config.json")
    dtype = config.get("dtype") or config.get("torch_dtype") or "float32"
    write_json(weights, {"folder": str(folder), "megabytes": size // 10**6, "dtype": dtype})
