"""Run the encoder on the texts that the caches lack, saving as it goes."""

import sys
from collections.abc import Mapping, Sequence

import numpy as np
from tqdm import tqdm

from narrative_layers.embed.cache import Reading, VectorCache
from narrative_layers.embed.model import Embedder, Pooled, Tokens

SHARD_TEXTS = 500


def read_texts(
    embedder: Embedder, texts: Mapping[str, str]
) -> tuple[list[Tokens], dict[str, Reading]]:
    tokens, truncated = embedder.tokenize(list(texts.values()))
    each = zip(texts, tokens, truncated, strict=True)
    return tokens, {key: Reading(cut, *embedder.count_unknown(ids)) for key, ids, cut in each}


def fill(
    caches: Mapping[str, VectorCache],
    embedder: Embedder,
    tokens: Sequence[Tokens],
    readings: Mapping[str, Reading],
) -> None:
    keys = list(readings)
    held: list[str] = []
    batches: list[Pooled] = []

    def save() -> None:
        for pooling, cache in caches.items():
            vectors = np.concatenate([batch[pooling] for batch in batches], axis=1)
            cache.add(held, [readings[key] for key in held], vectors)
        held.clear()
        batches.clear()

    interval = 0.5 if sys.stderr.isatty() else 20
    total = sum(map(len, tokens))
    with tqdm(total=total, desc="Embedding", unit="token", mininterval=interval) as progress:
        for positions, pooled in embedder.embed(tokens, list(caches)):
            held.extend(keys[i] for i in positions)
            batches.append(pooled)
            progress.update(sum(len(tokens[i]) for i in positions))
            if len(held) >= SHARD_TEXTS:
                save()
    if held:
        save()
