"""Layer files from a .npy file, like those that an encoder's job writes."""

from pathlib import Path

import numpy as np

from narrative_layers.embed.npy import open_vectors
from narrative_layers.errors import UserError
from narrative_layers.files import file_digest, write_json
from narrative_layers.formats.corpus import read_corpus
from narrative_layers.formats.keys import GIVEN
from narrative_layers.formats.layers import write_layer
from narrative_layers.formats.origins import Embedded


def run(corpus: Path, layers: list[Path], summary: Path, *, name: str, revision: str) -> None:
    ids, vectors = [text.id for text in read_corpus(corpus)], open_vectors(name)
    if vectors.shape[1] != len(ids):
        is_swapped = len(ids) in vectors.shape
        raise UserError(
            f"encoders: {name} has vectors for {vectors.shape[1]:,} texts, but the study has "
            f"{len(ids):,}. "
            + (
                "Put the axes in the order layers, texts, dimensions."
                if is_swapped
                else f"Give one for each line of {corpus}, in that order."
            )
        )
    provenance = {"encoder": name, "revision": revision, "corpus_sha256": file_digest(corpus)}
    for layer, path in enumerate(layers):
        with np.errstate(over="ignore"):
            embeddings = vectors[layer].astype(np.float32)
        if len(bad := np.flatnonzero(~np.isfinite(embeddings).all(axis=1))):
            raise UserError(
                f"encoders: {name} has NaN or infinity for {len(bad):,} of the texts in layer "
                f"{layer}, first at index {bad[0]} ({ids[bad[0]]}). Mend or leave out those texts."
            )
        write_layer(path, embeddings, ids, provenance | {"pooling": GIVEN, "layer": layer})
    embedded: Embedded = {
        "encoder": name,
        "revision": revision,
        "precision": "float32",
        "device": "",
        "layers": len(layers),
        "truncated": [],
        "unknown_tokens": {},
    }
    write_json(summary, provenance | embedded, indent=1)
