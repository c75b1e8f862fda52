"""`nl.measure`: the jobs' evidence for anyone's vectors, with the input checked."""

from collections.abc import Hashable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from narrative_layers.evidence.adjustment import adjust
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.measure import measure_layer
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import DEFAULTS, Settings
from narrative_layers.evidence.text_statistics import text_statistics
from narrative_layers.geometry.arrays import Ints, encode
from narrative_layers.geometry.checks import checked_column, checked_vectors
from narrative_layers.limits import MAX_CELLS, MAX_TEXTS


def _layers(vectors: Any) -> tuple[list[NDArray[np.floating]], bool]:
    """The layers, and whether they came as a stack. Those in a list may differ in width."""
    is_list = isinstance(vectors, list | tuple) and len(vectors) > 0
    if (np.ndim(vectors[0]) + 1 if is_list else np.ndim(vectors)) != 3:
        return [checked_vectors("vectors", vectors)], False
    layers = [checked_vectors(f"vectors[{i}]", layer) for i, layer in enumerate(vectors)]
    if len(rows := {len(layer) for layer in layers}) != 1:
        raise ValueError(f"every layer needs one row for each text, but they have {sorted(rows)}")
    return layers, True


def _identical_rows(layers: list[NDArray[np.floating]]) -> Ints:
    """Without the texts, their copies show as rows that are equal at every layer."""
    by_layer = [encode([row.tobytes() for row in layer]) for layer in layers]
    copies = encode(list(zip(*by_layer, strict=True)))
    return copies if copies.any() else np.arange(len(copies))  # a constant layer tells nothing


def measure(
    vectors: ArrayLike,
    *,
    narrative: Iterable[Hashable],
    author: Iterable[Hashable],
    texts: Iterable[str] | None = None,
    original: Iterable[bool] | None = None,
    within: Iterable[Hashable] | None = None,
    permutations: int = DEFAULTS.permutations,
    confidence: float = DEFAULTS.confidence,
    folds: int = DEFAULTS.folds,
    seed: int = DEFAULTS.seed,
) -> pd.DataFrame:
    """The statistics of evidence.csv, with a row for each factor.

    `vectors` is texts x dimensions. It may also be layers x texts x dimensions, or a list of
    layers; each layer then gets its rows, and the p-values are adjusted across the layers.
    `narrative` and `author` have one label for each text. `texts` adds the statistics on
    length and punctuation, and `original` the GDV without the texts that it marks. With
    `within`, such as each text's genre, authors are compared only inside each of its values.
    """
    settings = Settings(permutations=permutations, confidence=confidence, folds=folds, seed=seed)
    layers, stacked = _layers(vectors)
    count = len(layers[0])
    factors = checked_column("narrative", narrative, count), checked_column("author", author, count)
    peers = None if within is None else checked_column("within", within, count)
    design = Design(*factors, peers)
    if peers and not np.array_equal(design.within[design.cell], encode(peers)):
        raise ValueError("within must be the same for all texts of one narrative by one author")
    if count > MAX_TEXTS or len(design.cell_sizes) > MAX_CELLS:
        raise ValueError(f"the limits are {MAX_TEXTS:,} texts in {MAX_CELLS:,} cells; use a sample")
    marks = [False] * count if original is None else checked_column("original", original, count)
    if not set(marks) <= {True, False}:
        raise ValueError("original must hold True or False for each text")
    if texts is None:
        copies = dict.fromkeys(OTHER, _identical_rows(layers))
        sample = Sample(design, np.array(marks, dtype=bool), copies)
    else:
        wording = checked_column("texts", texts, count)
        if not all(isinstance(text, str) for text in wording):
            raise ValueError("texts must hold the text of each row, as a string")
        sample = Sample.with_statistics(design, marks, text_statistics(wording))

    measured = []
    for number, layer in enumerate(layers):
        for each in measure_layer(layer, sample, settings):
            each.row.layer = number
            measured.append(each)
    adjust(measured)
    table = pd.DataFrame([asdict(each.row) for each in measured])
    table = table.astype({column: float for column in table if table[column].isna().any()})
    return table if stacked else table.drop(columns="layer")
