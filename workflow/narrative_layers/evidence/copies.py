"""Texts that are filed twice, and would be recognised in place of their author or narrative."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from narrative_layers.geometry.arrays import Ints, encode, row_blocks
from narrative_layers.overlap import words

RUN_WORDS = 4
NEAR_COPY_OVERLAP = 0.7  # of all the runs in either text, the share that is in both


def exact_copies(texts: Sequence[str]) -> Ints:
    """One number for the texts that have the same words."""
    return encode([tuple(words(text)) or text for text in texts])


def near_copies(texts: Sequence[str]) -> Ints:
    """One number for the texts that share most of their wording, as two editions do."""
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
        either = sizes[rows][shared.row] + sizes[shared.col] - shared.data
        shared.data = shared.data >= NEAR_COPY_OVERLAP * either
        shared.eliminate_zeros()
        links.append(shared)
    groups: Ints = connected_components(vstack(links), directed=False)[1]
    return groups
