"""The first two principal components."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import svds

from narrative_layers.geometry.arrays import centre
from narrative_layers.geometry.projected import Fit, Projected

# A component this much weaker than the first is rounding noise, which the GDV would blow up.
_NOISE_VARIANCE = 1e-10
_FEW = 100  # points or dimensions, up to which finding every component is as quick as finding two


def pca(points: ArrayLike) -> Projected:
    x = centre(points)
    scores = np.zeros((len(x), 2))
    if not x.any():
        return Projected(scores, Fit(variance_explained=0.0))
    norm = np.linalg.norm(x)
    x /= norm  # or the iteration would take the errors of tiny vectors for convergence
    if min(x.shape) <= _FEW:
        _, sizes, axes = np.linalg.svd(x, full_matrices=False)
    else:
        _, sizes, axes = svds(x, 2, rng=0)
    for k, axis in enumerate(np.argsort(-sizes)[:2]):
        if sizes[axis] ** 2 > _NOISE_VARIANCE * sizes.max() ** 2:
            component = x @ axes[axis]
            scores[:, k] = component * np.sign(component[np.abs(component).argmax()])
    return Projected(scores * norm, Fit(variance_explained=float((scores**2).sum())))
