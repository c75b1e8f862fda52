"""The checks and settings for loading any model, whether an encoder or the rewriter."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers
from transformers.utils.import_utils import is_kernels_available

from narrative_layers.errors import UserError, first_line
from narrative_layers.files import read_json
from narrative_layers.models.devices import is_out_of_memory


def _forbid_hub_kernels() -> None:
    """On a GPU, transformers would download kernels from the hub and run them.

    Its own switch misses the kernels that a model's config, architecture or quantisation asks for.
    So the package that fetches them is also hidden, and transformers uses torch's code instead.
    """
    os.environ["USE_HUB_KERNELS"] = "0"
    sys.modules["kernels"] = None  # type: ignore[assignment]
    is_kernels_available.cache_clear()


def _check_no_custom_parts(folder: Path) -> None:
    """In both of these cases, transformers would silently run another model than was published."""
    if (folder / "adapter_config.json").exists():
        raise ValueError(
            "its adapter would be ignored. Merge it into the weights with peft's "
            "merge_and_unload(), and save the result to a new folder"
        )
    config = read_json(folder / "config.json")
    # Phi-3 and others still name the code that transformers has since taken in unchanged.
    adopted = f"modeling_{config.get('model_type')}"
    for role, code in config.get("auto_map", {}).items():
        module, _, name = str(code).rpartition("--")[2].rpartition(".")
        if role.startswith("AutoModel") and not (module == adopted and hasattr(transformers, name)):
            raise ValueError(f"it needs code of its own ({code}), and remote code is never run")


@contextmanager
def loading_model(folder: Path, setting: str) -> Iterator[None]:
    """Prepare the libraries, and turn a failure to load into a message that names the setting."""
    _forbid_hub_kernels()
    # cuDNN's attention makes a new plan for every shape, and our shapes hardly ever repeat.
    torch.backends.cuda.enable_cudnn_sdp(False)
    transformers.logging.disable_progress_bar()
    try:
        _check_no_custom_parts(folder)
        yield
    except Exception as error:  # safetensors' and tokenizers' errors share no base class
        if is_out_of_memory(error):
            raise
        cause = first_line(error)
        if "`kernels`" in cause:  # transformers' advice, to install that package, would mislead
            cause = "it asks for a kernel from the hub, and remote code is never run"
        raise UserError(f"{setting}: the model in {folder} cannot be loaded: {cause}") from None
