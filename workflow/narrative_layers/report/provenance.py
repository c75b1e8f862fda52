"""The provenance as a page may show it: with nothing unused, and no folder of this machine."""

from collections.abc import Mapping
from typing import Any

from narrative_layers.formats.keys import public_name, public_names
from narrative_layers.formats.origins import Provenance

_OF_REWRITING = {"narratives", "authors", "repeats", "exclude", "rewriter", "rewriters"}
_OF_REWRITING |= {"prompts", "model_written_stand_ins"}


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {_renamed(key, names): _renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value


def without_private_paths(provenance: Provenance) -> Provenance:
    config, usage = provenance["config"], provenance["rewriter"]
    models = [
        config["store"],
        config["rewriter"]["model"],
        *(rewriter["model"] for rewriter in config["rewriters"]),
        *(usage["served_models"] if usage else []),
    ]
    names = {name: public_name(name) for name in models}
    names |= public_names(list(provenance["input_sha256"])) | public_names(config["encoders"])
    shown: Provenance = _renamed(provenance, names)
    return shown


def without_unused(provenance: Provenance) -> dict[str, Any]:
    unused = set() if provenance["rewriter"] else _OF_REWRITING
    config = {key: value for key, value in provenance["config"].items() if key not in unused}
    return {key: v for key, v in provenance.items() if key not in unused} | {"config": config}
