"""The first two principal components."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from narrative_layers.geometry.arrays import centre
from narrative_layers.geometry.projected import Fit, Projected

# A component this much weaker than the first is rounding noise, which the GDV would blow up.
_NOISE_VARIANCE = 1e-10


def pca(points: ArrayLike) -> Projected:
    x = centre(points)
    scores = np.zeros((len(x), 2))
    if not x.any():
        return Projected(scores, Fit(variance_explained=0.0))
    wide = x.shape[1] > len(x)
    gram = x @ x.T if wide else x.T @ x
    values, vectors = eigh(gram, subset_by_index=(max(0, len(gram) - 2), len(gram) - 1))
    for k, (value, vector) in enumerate(zip(values[::-1], vectors.T[::-1], strict=True)):
        if value > _NOISE_VARIANCE * values[-1]:
            component = x @ (x.T @ vector / np.sqrt(value) if wide else vector)
            scores[:, k] = component * np.sign(component[np.abs(component).argmax()])
    return Projected(scores, Fit(variance_explained=float((scores**2).sum() / np.trace(gram))))
