"""Where the encoder runs, and what to do when it cannot run there."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from narrative_layers.errors import UserError, first_line


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def explaining_failures(precision: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError("The encoder does not fit the GPU. Set gpu: false.") from None
    except RuntimeError as error:
        if precision == "float32":
            raise
        cause = first_line(error)
        raise UserError(
            f"The encoder failed in {precision} ({cause}). Use precision: float32."
        ) from None
