"""Names that YAML and --config read as numbers: `study=2027_01` arrives as 202701."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel
from snakemake.utils import update_config

from narrative_layers.config import Config
from narrative_layers.errors import UserError
from narrative_layers.validation import validate

# Stored replies are found by what these hold, so another spelling would ask for them all again.
_PART_OF_REQUESTS = ("narratives", "authors", "rewriter", "rewriters")


def _as_written(files: Iterable[Path], arguments: Iterable[str]) -> dict[str, Any]:
    """The config with every value as the text that the user typed."""
    written: dict[str, Any] = {}
    for file in files:
        text = file.read_text(encoding="utf-8").expandtabs()  # JSON may have tabs; YAML may not
        update_config(written, yaml.load(text, yaml.BaseLoader) or {})
    # Snakemake makes numbers of top-level values only: within [...] and {...}, all stays text.
    pairs = (argument.split("=", 1) for argument in arguments)
    return written | {key: value for key, value in pairs if not value.startswith(("[", "{"))}


def _respell(raw: Any, used: Any, written: Any, path: tuple[str, ...]) -> Any:
    """Walk the config as Snakemake read it, as validated and as written, side by side."""
    if isinstance(raw, dict) and isinstance(used, BaseModel) and isinstance(written, dict):
        return {
            k: _respell(v, getattr(used, k), written.get(k), (*path, k)) for k, v in raw.items()
        }
    if (
        isinstance(raw, list)
        and isinstance(written, list)
        and len(raw) == len(written) == len(used)
    ):
        return [_respell(*item, path) for item in zip(raw, used, written, strict=True)]
    is_number_as_text = isinstance(raw, int | float) and isinstance(used, str)
    if not (is_number_as_text and _reads_as(written, raw)) or written == used:
        return raw
    if path[0] in _PART_OF_REQUESTS:
        raise UserError(
            f"{'.'.join(path)}: {written} is read as the number {used}. Write '{written}' in "
            f"quotes, or write {used} to keep the replies that are stored under that name."
        )
    return written


def _reads_as(written: Any, number: float) -> bool:
    """False where a workflow that uses this one as a module has set the value itself."""
    try:
        return bool(yaml.safe_load(written) == number or float(written) == number)
    except ValueError, AttributeError, yaml.YAMLError:
        return False


def _with_typed_parameters(raw: dict[str, Any], arguments: Iterable[str]) -> dict[str, Any]:
    """Within `--config rewriter={...}`, Snakemake makes text of every value. A server needs
    `top_k: 5` as a number and `user: "5"` as text, so the parameters are read again."""
    raw = copy.deepcopy(raw)
    for argument in arguments:
        key, _, value = argument.partition("=")
        if key == "rewriter" and value.startswith("{"):
            pairs = [(raw[key], yaml.safe_load(value))]
        elif key == "rewriters" and value.startswith("["):
            pairs = list(zip(raw[key], yaml.safe_load(value), strict=False))
        else:
            continue
        for rewriter, given in pairs:
            if isinstance(given, dict) and isinstance(given.get("parameters"), dict):
                update_config(rewriter, {"parameters": given["parameters"]})
    return raw


def validate_as_written(raw: dict[str, Any], files: list[Path], arguments: list[str]) -> Config:
    used = validate(raw := _with_typed_parameters(raw, arguments))
    return validate(_respell(raw, used, _as_written(files, arguments), ()))
