"""For the report's explorer: each text's nearest neighbours, and arrays packed as base64."""

import base64

import numpy as np

from narrative_layers.geometry.arrays import Floats, Ints, centre, distances, encode, row_blocks

NEIGHBOURS = 5


def nearest_neighbours(embeddings: np.ndarray) -> Ints:
    """The rows nearest to each text. Identical vectors count as one neighbour.

    If there are too few different vectors, the list is padded with the text's own row.
    """
    x = centre(embeddings)
    vector_id = encode([row.tobytes() for row in x])
    first = np.unique(vector_id, return_index=True)[1]
    x = x[first]
    norms = np.einsum("ij,ij->i", x, x)
    count = min(NEIGHBOURS, len(x) - 1)
    nearest = np.empty((len(x), count), dtype=np.intp)
    for rows in row_blocks(len(x), len(x)):
        block = distances(x[rows], x, norms)
        np.fill_diagonal(block[:, rows], np.inf)
        for rank in range(count):
            nearest[rows, rank] = block.argmin(axis=1)
            block[np.arange(len(block)), nearest[rows, rank]] = np.inf
    padding = np.tile(np.arange(len(vector_id))[:, None], NEIGHBOURS - count)
    return np.hstack([first[nearest][vector_id], padding])


def pack(arrays: list[Floats] | list[Ints], dtype: str) -> str:
    return base64.b64encode(np.array(arrays, dtype=dtype).tobytes()).decode()
