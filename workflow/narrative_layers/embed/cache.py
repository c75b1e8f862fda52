"""Vectors by text, kept outside results/, so that no text is embedded twice."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from narrative_layers.files import atomic
from narrative_layers.formats.layers import FORMAT_VERSION, open_checked


class VectorCache:
    """A folder of HDF5 shards that are written once, so that studies can share it at any time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.places: dict[str, tuple[Path, int]] = {}
        self.truncated: set[str] = set()
        for shard in sorted(folder.glob("*.h5")):
            self._index(shard)

    def _index(self, shard: Path) -> None:
        with open_checked(shard) as file:
            keys, truncated = file["key"][:].astype(str), file["truncated"][:]
        self.places |= {key: (shard, row) for row, key in enumerate(keys.tolist())}
        self.truncated.update(keys[truncated].tolist())

    def add(self, keys: list[str], truncated: list[bool], vectors: NDArray[np.float32]) -> None:
        shard = self.folder / f"{uuid.uuid4().hex}.h5"
        with atomic(shard) as scratch, h5py.File(scratch, "w", locking=False) as file:
            file.attrs["format_version"] = FORMAT_VERSION
            file.create_dataset("key", data=np.array(keys, dtype="S"), fletcher32=True)
            file.create_dataset("truncated", data=np.array(truncated), fletcher32=True)
            one_layer = (1, *vectors.shape[1:])
            file.create_dataset("vectors", data=vectors, chunks=one_layer, fletcher32=True)
        self._index(shard)

    def layer(self, keys: Sequence[str], layer: int) -> NDArray[np.float32]:
        wanted = defaultdict(list)
        for position, key in enumerate(keys):
            shard, row = self.places[key]
            wanted[shard].append((position, row))
        positions, parts = [], []
        for shard, pairs in wanted.items():
            with open_checked(shard) as file:
                parts.append(file["vectors"][layer][[row for _, row in pairs]])
            positions += [position for position, _ in pairs]
        return np.concatenate(parts)[np.argsort(positions)]
