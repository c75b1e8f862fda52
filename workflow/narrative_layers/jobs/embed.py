"""Forward passes for the new texts, then one HDF5 file for each pooling and layer."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from tqdm import tqdm

from narrative_layers.embed.cache import TokenCounts, VectorCache
from narrative_layers.embed.encoders import Encoder, cls_refused
from narrative_layers.embed.unknown_tokens import check_unknown_tokens
from narrative_layers.errors import UserError, first_line
from narrative_layers.files import digest, file_digest, read_json, write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.layers import layer_number, write_layer
from narrative_layers.formats.origins import Embedded
from narrative_layers.models.devices import Device, choose_device, explaining_memory
from narrative_layers.models.hub import download, weights_in

if TYPE_CHECKING:
    from narrative_layers.embed.model import Embedder, Tokens

SHARD_TEXTS = 500  # an interruption loses the vectors of about this many at most


@contextmanager
def explaining_failures(encoder: str, device: Device, precision: str) -> Iterator[None]:
    remedies = ["precision: bfloat16 to halve it"] if precision == "float32" else []
    try:
        with explaining_memory(encoder, device, *remedies):
            yield
    except RuntimeError as error:
        if precision == "float32":
            raise
        cause = first_line(error)
        raise UserError(
            f"The encoder failed in {precision} ({cause}). Use precision: float32."
        ) from None


def _load(
    model: Encoder, folder: Path, device: Device, poolings: list[str], **options: Any
) -> Embedder:
    # transformers takes longer to import than a job without new texts takes to run.
    from narrative_layers.embed.model import Embedder

    if not weights_in(folder):  # the hub's cache was cleared since the download
        folder = download(model.source, "encoders")
    embedder = Embedder(folder, device, cls_only=poolings == ["cls"], **options)
    if embedder.layers != model.layers:
        raise UserError(
            f"encoders: {model.name} gives {embedder.layers} hidden states, where its "
            f"config implies {model.layers}, so they cannot be numbered. Choose another."
        )
    if embedder.causal and "cls" in poolings:
        raise cls_refused(model.name)
    return embedder


def _embed_into(
    caches: dict[str, VectorCache],
    embedder: Embedder,
    keys: list[str],
    tokens: list[Tokens],
    counts: dict[str, TokenCounts],
) -> None:
    unsaved, batches, left = list[str](), [], len(keys)
    total, interval = sum(map(len, tokens)), 0.5 if sys.stderr.isatty() else 20
    with tqdm(total=total, desc="Embedding", unit="token", mininterval=interval) as progress:
        for positions, pooled in embedder.embed(tokens, list(caches)):
            unsaved += [keys[i] for i in positions]
            batches.append(pooled)
            left -= len(positions)
            progress.update(sum(len(tokens[i]) for i in positions))
            if len(unsaved) >= SHARD_TEXTS or not left:
                for pooling, cache in caches.items():
                    vectors = np.concatenate([batch[pooling] for batch in batches], axis=1)
                    cache.add(unsaved, [counts[key] for key in unsaved], vectors)
                unsaved, batches = [], []


def run(
    corpus: Path,
    weights: Path,
    layers: list[Path],
    summary: Path,
    *,
    encoder: dict[str, Any],
    poolings: list[str],
    precision: str,
    max_length: int | None,
    prefix: str | None,
    random_seed: int | None,
    store: str,
    gpu: int,
    code: str,
) -> None:
    model, device = Encoder(**encoder), choose_device(gpu)
    options = {"precision": precision, "max_length": max_length, "random_seed": random_seed}
    # All that can change a text's vectors. It names their folder in the store.
    settings = {
        "revision": model.revision,
        **options,
        "prefix": prefix,
        "device": device.kind,
        "torch": str(torch.__version__),
        "transformers": version("transformers"),
        "tokenizers": version("tokenizers"),
        "code": code,
    }
    texts = read_corpus(corpus)
    # A vector's key is the very string that the encoder reads, so all prefixes share one folder.
    inputs = [(prefix or "") + text.text for text in texts]
    keys = [digest(string)[:32] for string in inputs]
    folder = Path(store).expanduser() / "embeddings" / digest(settings | {"prefix": None})[:24]
    caches = {pooling: VectorCache(folder / pooling, keys) for pooling in poolings}
    counts = dict(caches[poolings[0]].counts)
    new = {
        key: string
        for key, string in zip(keys, inputs, strict=True)
        if any(key not in cache.rows for cache in caches.values())
    }
    with explaining_failures(model.name, device, precision):
        if new:
            embedder = _load(model, Path(read_json(weights)["folder"]), device, poolings, **options)
            tokens, new_counts = embedder.tokenize(list(new.values()))
            counts |= zip(new, new_counts, strict=True)
        check_unknown_tokens(model.name, texts, [counts[key] for key in keys])
        if new:
            _embed_into(caches, embedder, list(new), tokens, counts)

    by_id = {text.id: counts[key] for text, key in zip(texts, keys, strict=True)}
    embedded: Embedded = {
        "encoder": model.name,
        "revision": model.revision,
        "precision": precision,
        "device": device.kind,
        "layers": model.layers,
        "truncated": [text_id for text_id, own in by_id.items() if own.truncated],
        "unknown_tokens": {
            text_id: (own.unknown_tokens, own.tokens)
            for text_id, own in by_id.items()
            if own.unknown_tokens
        },
    }
    provenance = {name: value for name, value in settings.items() if value is not None}
    provenance |= {"encoder": model.name, "corpus_sha256": file_digest(corpus)}
    for path in layers:
        pooling, layer = path.parent.name, layer_number(path)
        own = {"pooling": pooling, "layer": layer, "truncated": len(embedded["truncated"])}
        write_layer(path, caches[pooling].layer(keys, layer), list(by_id), provenance | own)
    write_json(summary, provenance | embedded, indent=1)
    print(
        f"{model.name} on {device.kind}: {len(new):,} forward passes for {len(texts):,} texts; "
        f"{len(embedded['truncated']):,} truncated."
    )
