"""provenance.json: what a study's results were made from."""

import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from narrative_layers import __version__
from narrative_layers.files import file_digest, read_json, write_json

_PACKAGES = (
    *("snakemake", "torch", "transformers", "tokenizers", "openai", "h5py"),
    *("numpy", "scipy", "scikit-learn", "matplotlib", "plotly"),
)


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def record_provenance(
    corpus: Path,
    origins: Path,
    embedded: list[Path],
    provenance: Path,
    *,
    config: dict[str, Any],
    inputs: dict[str, str],
) -> None:
    origin = read_json(origins)
    encoders = [read_json(path) for path in embedded]
    usage = ("served_models", "prompt_tokens", "completion_tokens")
    record = {
        "format_version": 1,
        "config": config,
        "input_sha256": inputs,
        "corpus_sha256": file_digest(corpus),
        "model_written_stand_ins": [n["name"] for n in config["narratives"] if n["stand_in"]],
        "rewriter": None if config["corpus"] else {key: origin[key] for key in usage},
        "encoders": [summary | {"truncated": len(summary["truncated"])} for summary in encoders],
        "versions": {
            "narrative-layers": __version__,
            "python": platform.python_version(),
            **{package: _version(package) for package in _PACKAGES},
        },
    }
    write_json(provenance, record, indent=1)
