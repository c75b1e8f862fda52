"""The store's cache of each text's vectors at every layer, so that no text is embedded twice. A key
identifies a text, and a shard is one HDF5 file with the vectors of many texts."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from narrative_layers.errors import UserError
from narrative_layers.formats.layers import create, open_checked


class TokenCounts(NamedTuple):
    """What the tokenizer made of one text, not counting the tokens that it adds to every text."""

    truncated: bool
    unknown_tokens: int
    tokens: int


class VectorCache:
    """A folder of HDF5 shards that are written once, so that studies can share it at any time."""

    def __init__(self, folder: Path, wanted: Collection[str]) -> None:
        """Find the wanted texts. Those in a damaged shard count as missing."""
        self.folder = folder
        self.rows: dict[str, tuple[Path, int]] = {}  # each text's shard, and its row there
        self.counts: dict[str, TokenCounts] = {}
        for shard in sorted(folder.glob("*.h5")):
            try:
                self._check_and_index(shard, set(wanted) - self.rows.keys())
            except UserError:
                print(f"{shard} is damaged and is not used. You can delete it.")

    def _check_and_index(self, shard: Path, missing: set[str]) -> None:
        with open_checked(shard) as file:
            keys = file["key"][:].astype(str).tolist()
            if missing.isdisjoint(keys):
                return
            counts = [TokenCounts(bool(cut), *rest) for cut, *rest in file["reading"][:].tolist()]
            # What was never written is read as zeros, which pass HDF5's checksum.
            written = all(layer.any(axis=1).all() for layer in file["vectors"])
            if not (written and all(each.tokens for each in counts)):
                raise OSError("part of it was never written")
        self._index(shard, keys, counts)

    def _index(self, shard: Path, keys: list[str], counts: list[TokenCounts]) -> None:
        self.rows |= {key: (shard, row) for row, key in enumerate(keys)}
        self.counts |= zip(keys, counts, strict=True)

    def add(self, keys: list[str], counts: list[TokenCounts], vectors: NDArray[np.float32]) -> None:
        shard = self.folder / f"{uuid.uuid4().hex}.h5"
        with create(shard) as file:
            file.create_dataset("key", data=np.array(keys, dtype="S"), fletcher32=True)
            file.create_dataset("reading", data=np.array(counts), fletcher32=True)
            one_layer = (1, *vectors.shape[1:])
            file.create_dataset("vectors", data=vectors, chunks=one_layer, fletcher32=True)
        self._index(shard, keys, counts)

    def layer(self, keys: Sequence[str], layer: int) -> NDArray[np.float32]:
        wanted = defaultdict(list)
        for position, key in enumerate(keys):
            shard, row = self.rows[key]
            wanted[shard].append((position, row))
        positions, parts = [], []
        for shard, pairs in wanted.items():
            with open_checked(shard) as file:
                parts.append(file["vectors"][layer][[row for _, row in pairs]])
            positions += [position for position, _ in pairs]
        return np.concatenate(parts)[np.argsort(positions)]
