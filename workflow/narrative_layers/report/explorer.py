"""The explorer's numbers for one encoder and pooling: aligned projections and neighbours."""

import base64

import numpy as np

from narrative_layers.geometry.arrays import Floats, Ints, centre, distances, row_blocks

NEIGHBOURS = 5


def align(layers: list[Floats]) -> list[Floats]:
    """Rotate or reflect each layer onto the one before (orthogonal Procrustes)."""
    aligned: list[Floats] = []
    for points in layers:
        if aligned and aligned[-1].any():
            left, _, right = np.linalg.svd(points.T @ aligned[-1])
            points = points @ left @ right
        aligned.append(points)
    return aligned


def nearest_neighbours(embeddings: np.ndarray) -> Ints:
    x = centre(embeddings)
    count = min(NEIGHBOURS, len(x) - 1)
    norms = np.einsum("ij,ij->i", x, x)
    nearest = np.empty((len(x), count), dtype=np.intp)
    for rows in row_blocks(len(x), len(x)):
        block = distances(x[rows], x, norms)
        own = np.arange(len(block))
        block[own, own + rows.start] = np.inf
        for rank in range(count):
            nearest[rows, rank] = block.argmin(axis=1)
            block[own, nearest[rows, rank]] = np.inf
    return nearest


def pack(arrays: list[Floats] | list[Ints], dtype: str) -> str:
    return base64.b64encode(np.array(arrays, dtype=dtype).tobytes()).decode()
