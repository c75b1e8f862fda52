"""The embedding job: forward passes for the new texts, then one HDF5 file a layer and pooling."""

import sys
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from tqdm import tqdm

from narrative_layers.code_hash import code_hash
from narrative_layers.embed.cache import VectorCache
from narrative_layers.embed.device import best_device, explaining_failures
from narrative_layers.errors import UserError
from narrative_layers.files import digest, file_digest, read_json, write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.layers import write_layer
from narrative_layers.hub import download

if TYPE_CHECKING:
    from narrative_layers.embed.model import Embedder, Pooled

SHARD_TEXTS = 500


def _fill(
    caches: dict[str, VectorCache], texts: dict[str, str], embedder: "Embedder", layers: int
) -> None:
    keys = list(texts)
    tokens, truncated = embedder.tokenize(list(texts.values()))
    held: list[int] = []
    batches: list[Pooled] = []

    def save() -> None:
        for pooling, cache in caches.items():
            vectors = np.concatenate([batch[pooling] for batch in batches], axis=1)
            if len(vectors) != layers:
                raise UserError(f"encoders: the model gave {len(vectors)} layers, not {layers}.")
            cache.add([keys[i] for i in held], [truncated[i] for i in held], vectors)
        held.clear()
        batches.clear()

    interval = 0.5 if sys.stderr.isatty() else 20
    total = sum(map(len, tokens))
    with tqdm(total=total, desc="Embedding", unit="token", mininterval=interval) as progress:
        for positions, pooled in embedder.embed(tokens, list(caches)):
            held.extend(positions)
            batches.append(pooled)
            progress.update(sum(len(tokens[i]) for i in positions))
            if len(held) >= SHARD_TEXTS:
                save()
    if held:
        save()


def embed(
    corpus: Path,
    weights: Path,
    layers: list[Path],
    summary: Path,
    *,
    encoder: dict[str, Any],
    poolings: list[str],
    precision: str,
    max_length: int | None,
    random_seed: int | None,
    store: str,
    gpu: bool,
) -> str:
    """`layers` lists every layer of the first pooling, then of the next."""
    device = best_device() if gpu else "cpu"
    determinants = {
        "revision": encoder["revision"],
        "precision": precision,
        "max_length": max_length,
        "random_seed": random_seed,
        "device": device,
        "torch": str(torch.__version__),
        "transformers": version("transformers"),
        "code": code_hash("embed.model"),
    }
    folder = Path(store).expanduser() / "embeddings" / digest(determinants)[:24]
    caches = {pooling: VectorCache(folder / pooling) for pooling in poolings}
    texts = read_corpus(corpus)
    keys = [digest(text.text)[:32] for text in texts]
    new = {
        key: text.text
        for key, text in zip(keys, texts, strict=True)
        if any(key not in cache.places for cache in caches.values())
    }
    if new:
        # transformers takes longer to import than a job without new texts takes to run.
        from narrative_layers.embed.model import Embedder

        model = Path(read_json(weights)["folder"])
        if not model.is_dir():  # the hub cache was cleared since
            model = download(encoder["source"], "encoders")
        cls_only = poolings == ["cls"]
        with explaining_failures(precision):
            embedder = Embedder(model, device, precision, max_length, random_seed, cls_only)
            _fill(caches, new, embedder, encoder["layers"])

    ids = [text.id for text in texts]
    truncated = [
        i for i, key in zip(ids, keys, strict=True) if key in caches[poolings[0]].truncated
    ]
    provenance = {name: value for name, value in determinants.items() if value is not None}
    provenance |= {"encoder": encoder["name"], "corpus_sha256": file_digest(corpus)}
    for position, path in enumerate(layers):
        index, layer = divmod(position, encoder["layers"])
        attributes = {"pooling": poolings[index], "layer": layer, "truncated": len(truncated)}
        write_layer(path, caches[poolings[index]].layer(keys, layer), ids, provenance | attributes)
    write_json(
        summary, provenance | {"layers": encoder["layers"], "truncated": truncated}, indent=1
    )
    return (
        f"{encoder['name']} on {device}: {len(new):,} forward passes for {len(texts):,} texts; "
        f"{len(truncated):,} truncated."
    )
