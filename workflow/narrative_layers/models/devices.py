"""Where a model runs, and what to tell the user when it cannot run there."""

import os
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from narrative_layers.errors import UserError, first_line

ROOM_FOR_WEIGHTS = 0.85  # of each GPU's free memory; the activations need the rest
_GIVEN_GPUS = ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "SLURM_JOB_GPUS")
_NO_DEVICE = ("", "-1", "NoDevFiles")
# Only torch's own allocator raises OutOfMemoryError. The other errors are known by their words.
_OUT_OF_MEMORY = re.compile(
    r"out of memory"  # the driver, and MPS
    r"|_ALLOC(ATION)?_FAILED"  # cuBLAS, cuDNN and their AMD counterparts
    r"|Invalid buffer size"  # MPS, for a single tensor
    r"|`offload_folder`"  # transformers, for weights that no GPU had room for
)


@dataclass(frozen=True)
class Device:
    kind: str = "cpu"  # or cuda, or mps
    count: int = 1
    # Tests and benchmarks lower this, to split a model that would fit on the first GPU.
    bytes_on_first: int | None = None

    def placement(self) -> dict[str, Any]:
        """Arguments of `from_pretrained` that load each weight straight to where it is used."""
        if self.count == 1:
            return {} if self.kind == "cpu" else {"device_map": self.kind}
        free = (torch.cuda.mem_get_info(number)[0] for number in range(self.count))
        room = {number: int(ROOM_FOR_WEIGHTS * size) for number, size in enumerate(free)}
        room[0] = self.bytes_on_first or room[0]
        # One GPU is filled before the next, since some small models cannot be split between layers.
        return {"device_map": "sequential", "max_memory": room}


CPU = Device()


def _why_cuda_fails() -> str | None:
    if not (torch.version.cuda or torch.version.hip):
        return f"torch {torch.__version__} was built without GPU support"
    try:
        (torch.ones(1, device="cuda") + 1).item()  # a card can be found, and still be too old
    except RuntimeError as error:
        return f"torch {torch.__version__} says: {first_line(error)}"
    return None


def choose_device(gpus: int) -> Device:
    """Up to this many GPUs, or else the CPU."""
    if not gpus:
        return CPU
    if torch.backends.mps.is_available():
        return Device("mps")
    if not (cause := _why_cuda_fails()):
        return Device("cuda", min(gpus, torch.cuda.device_count()))
    # A shell's start-up file may set these variables on a machine that has no GPU at all.
    has_driver = shutil.which("nvidia-smi") or shutil.which("rocm-smi")
    if has_driver and any(os.getenv(name, "") not in _NO_DEVICE for name in _GIVEN_GPUS):
        remedy = (
            "Another program has filled it. Wait for that to end"
            if _OUT_OF_MEMORY.search(cause)
            else "PyPI's torch needs a driver for CUDA 13, and a card newer than the V100. "
            "Install a torch that suits yours (docs/install.md)"
        )
        raise UserError(
            f"This job was given a GPU and cannot use it ({cause}). {remedy}, or set gpu: false "
            "to run on the CPU."
        )
    if has_driver and os.getenv("CUDA_VISIBLE_DEVICES") is None:
        warnings.warn(f"No GPU can be used ({cause}), so the CPU runs the model.", stacklevel=1)
    return CPU


def check_placed(model: Any) -> None:
    """transformers leaves on the disk what the GPUs cannot hold, which would take days to run."""
    if {"cpu", "disk"} & set((getattr(model, "hf_device_map", None) or {}).values()):
        raise torch.OutOfMemoryError


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))


@contextmanager
def explaining_memory(model: str, device: Device, *remedies: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        if not is_out_of_memory(error):
            raise
        held = "the GPU" if device.count == 1 else f"{device.count} GPUs"
        more = [f"gpu: {device.count + 1} to spread it over more"] if device.kind == "cuda" else []
        advice = ", ".join([*remedies, *more, "or gpu: false"]).removeprefix("or ")
        raise UserError(f"{model} does not fit {held}. Set {advice}.") from None
