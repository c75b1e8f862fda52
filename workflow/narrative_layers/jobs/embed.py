"""Forward passes for the new texts, then one HDF5 file for each pooling and layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from narrative_layers.embed.cache import VectorCache
from narrative_layers.embed.encoders import Encoder, cls_refused
from narrative_layers.embed.legibility import check_legible
from narrative_layers.errors import UserError, first_line
from narrative_layers.files import digest, file_digest, read_json, write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.layers import layer_number, write_layer
from narrative_layers.formats.origins import Embedded
from narrative_layers.models.devices import Device, choose_device, explaining_memory
from narrative_layers.models.hub import download, weights_in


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
    determinants = {
        "revision": model.revision,
        "precision": precision,
        "max_length": max_length,
        "prefix": prefix,
        "random_seed": random_seed,
        "device": device.kind,
        "torch": str(torch.__version__),
        "transformers": version("transformers"),
        "tokenizers": version("tokenizers"),
        "code": code,
    }
    texts = read_corpus(corpus)
    keys = [digest(text.text)[:32] for text in texts]
    folder = Path(store).expanduser() / "embeddings" / digest(determinants)[:24]
    caches = {pooling: VectorCache(folder / pooling, keys) for pooling in poolings}
    readings = dict(caches[poolings[0]].readings)
    new = {
        key: (prefix or "") + text.text
        for key, text in zip(keys, texts, strict=True)
        if any(key not in cache.places for cache in caches.values())
    }
    if new:
        # transformers takes longer to import than a job without new texts takes to run.
        from narrative_layers.embed.filling import fill, read_texts
        from narrative_layers.embed.model import Embedder

        source = Path(read_json(weights)["folder"])
        if not weights_in(source):  # the hub's cache was cleared since the download
            source = download(model.source, "encoders")
        with explaining_failures(model.name, device, precision):
            cls_only = poolings == ["cls"]
            embedder = Embedder(source, device, precision, max_length, random_seed, cls_only)
            if embedder.layers != model.layers:
                raise UserError(
                    f"encoders: {model.name} gives {embedder.layers} hidden states, where its "
                    f"config implies {model.layers}, so they cannot be numbered. Choose another."
                )
            if embedder.causal and "cls" in poolings:
                raise cls_refused(model.name)
            tokens, new_readings = read_texts(embedder, new)
            readings |= new_readings
            check_legible(model.name, texts, [readings[key] for key in keys])
            fill(caches, embedder, tokens, new_readings)
    else:
        check_legible(model.name, texts, [readings[key] for key in keys])

    by_id = {text.id: readings[key] for text, key in zip(texts, keys, strict=True)}
    embedded: Embedded = {
        "encoder": model.name,
        "revision": model.revision,
        "precision": precision,
        "device": device.kind,
        "layers": model.layers,
        "truncated": [text_id for text_id, reading in by_id.items() if reading.truncated],
        "unknown_tokens": {
            text_id: (reading.unknown_tokens, reading.tokens)
            for text_id, reading in by_id.items()
            if reading.unknown_tokens
        },
    }
    provenance = {name: value for name, value in determinants.items() if value is not None}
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
