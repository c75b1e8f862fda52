"""Texts that are filed twice, and would be recognised in place of their author or narrative."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from narrative_layers.corpus.overlap import words
from narrative_layers.geometry.arrays import Ints, encode, row_blocks

RUN_WORDS = 4
NEAR_COPY_OVERLAP = 0.5  # of the shorter text's runs, the share that the other has too
# A few shared runs are a formula and no copy, unless they are nearly all of both texts.
_FEWEST_RUNS, _NEARLY_ALL = 20, 0.8


def exact_copies(texts: Sequence[str]) -> Ints:
    """One number for the texts that have the same words."""
    return encode([tuple(words(text)) or text for text in texts])


def near_copies(texts: Sequence[str]) -> Ints:
    """One number for a text and its copies, even if they are edited or shortened."""
    numbers: dict[tuple[str, ...], int] = {}
    runs = []
    for text in texts:
        tokens = words(text) or [text]
        starts = range(max(1, len(tokens) - RUN_WORDS + 1))
        own = {tuple(tokens[start : start + RUN_WORDS]) for start in starts}
        runs.append([numbers.setdefault(run, len(numbers)) for run in own])
    sizes = np.array([len(own) for own in runs])
    ones = np.ones(sizes.sum(), dtype=np.int32)
    holds = csr_array((ones, np.concatenate(runs), np.append(0, sizes.cumsum())))
    held_by, links = holds.T.tocsr(), []
    for rows in row_blocks(len(texts), len(texts)):
        shared = (holds[rows] @ held_by).tocoo()
        shorter, longer = np.sort([sizes[rows][shared.row], sizes[shared.col]], axis=0)
        fewest = np.minimum(_FEWEST_RUNS, _NEARLY_ALL * longer)
        shared.data = shared.data >= np.maximum(NEAR_COPY_OVERLAP * shorter, fewest)
        shared.eliminate_zeros()
        links.append(shared)
    groups: Ints = connected_components(vstack(links), directed=False)[1]
    return groups
