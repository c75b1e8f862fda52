"""Tells a real change in vectors from rounding, for the trials that are run on a new encoder."""

import numpy as np
from numpy.typing import NDArray


def is_close(one: NDArray[np.float32], other: NDArray[np.float32], share: float) -> bool:
    """Whether every vector has moved by at most this share of its length."""
    change, size = (np.linalg.norm(x, axis=-1) for x in (one - other, one))
    return bool((change <= share * size).all())
