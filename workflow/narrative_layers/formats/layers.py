"""layer_NN.h5: the embeddings of every text at one layer."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from narrative_layers.errors import UserError
from narrative_layers.files import atomic

FORMAT_VERSION = 1


@contextmanager
def open_checked(path: Path) -> Iterator[h5py.File]:
    """Open one of our HDF5 files. A truncated file or a failed checksum becomes a message."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            if file.attrs["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"{path} was written by a newer Narrative Layers. Upgrade this one."
                )
            yield file
    except (OSError, KeyError, RuntimeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is damaged ({error}). Delete it and run again.") from None


@contextmanager
def create(path: Path) -> Iterator[h5py.File]:
    """Build an HDF5 file in memory, then write it whole.

    h5py ignores some failed writes, and what it failed to write is later read as zeros.
    """
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.attrs["format_version"] = FORMAT_VERSION
        yield file
    with atomic(path) as scratch:
        scratch.write_bytes(buffer.getbuffer())


def write_layer(
    path: Path, embeddings: NDArray[np.float32], ids: Sequence[str], provenance: Mapping[str, Any]
) -> None:
    with create(path) as file:
        file.create_dataset("embeddings", data=embeddings, fletcher32=True)
        file.create_dataset("id", data=ids, dtype=h5py.string_dtype())
        file.attrs.update(provenance)


def read_layer(
    path: Path, expected_ids: Sequence[str] | None = None
) -> tuple[list[str], NDArray[np.float32]]:
    with open_checked(path) as file:
        ids, embeddings = list(file["id"].asstr()[:]), file["embeddings"][:]
    if expected_ids is not None and ids != list(expected_ids):
        raise UserError(f"{path} belongs to another corpus. Delete it and run again.")
    return ids, embeddings


def layer_number(path: Path) -> int:
    return int(path.stem.removeprefix("layer_"))
